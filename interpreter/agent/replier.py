"""Gets the model's next reply: to the history as a rule, and to a word problem on its own."""

import threading
from collections.abc import Generator
from dataclasses import dataclass

from interpreter.agent.checks.review import Reviewer
from interpreter.agent.context import History, tokens_in
from interpreter.agent.parsing.reply import Reply, read_reply, saying, with_a_block
from interpreter.agent.strategies.guided import prompts
from interpreter.agent.strategies.guided.word_problems import (
    Recalculation,
    check_of,
    is_word_problem,
)
from interpreter.agent.tally import Tally
from interpreter.core.events import Event, NoticeEvent
from interpreter.models.base import Driver, Message, TooLongError

_MOST_REFITS = 3

Replying = Generator[Event, None, Reply]


@dataclass
class Replier:
    """It serves one question."""

    prompt: str
    instructions: str
    model: Driver
    history: History
    reviewer: Reviewer
    tally: Tally
    cancel: threading.Event
    attempt: int
    _check: Recalculation | None = None

    def next_reply(self, retry: int) -> Replying:
        if self.history.is_at_its_first_question and is_word_problem(self.prompt):
            return (yield from self._working())
        check, self._check = self._check, None
        if check and any(map(check.is_confirmed_by, self.tally.steps)):
            return (yield from saying(check.conclusion))
        return (yield from self._reply_to_the_history(retry))

    def _working(self) -> Replying:
        """The model's reasoning in words, and then its sums as a block."""
        reply = yield from self._reply_to(
            prompts.for_a_word_problem(self.prompt, self.instructions)
        )
        if reply.block is None and reply.flaw is None and not self.reviewer.wants_only_code:
            self._check = check_of(reply.prose, self.prompt)
        return (yield from with_a_block(reply, self._check.code)) if self._check else reply

    def _reply_to_the_history(self, retry: int, refits: int = 0) -> Replying:
        if dropped := self.history.fit(self.model.longest_prompt):
            yield NoticeEvent(kind="warning", text=dropped)
        try:
            return (yield from self._reply_to(self.history.messages, retry))
        except TooLongError:
            if refits == _MOST_REFITS:
                raise
            self.history.was_underestimated()
            return (yield from self._reply_to_the_history(retry, refits + 1))

    def _reply_to(self, messages: list[Message], retry: int = 0) -> Replying:
        chunks = self.model.reply(messages, self.cancel, retry + self.attempt)
        reply = yield from read_reply(chunks, self.reviewer.new_extractor, tokens_in(messages))
        self.tally.usages.append(reply.usage)
        return reply
