"""The loop: ask the model, run its block, show it the output, until it answers."""

import threading
import time
from collections.abc import Generator
from contextlib import closing

from interpreter.errors import ModelError
from interpreter.events import CodeEvent, DoneEvent, Event, ExecutionEvent, NoticeEvent, TextEvent
from interpreter.loop import feedback, prompts
from interpreter.loop.context import tokens_in
from interpreter.loop.memory import Memory
from interpreter.loop.reply import Reply, read_reply, saying, with_a_block
from interpreter.loop.review import Reviewer
from interpreter.loop.tally import Tally
from interpreter.loop.word_problems import Check, check_of, is_word_problem
from interpreter.model import Message, Model, TooLongError
from interpreter.results import StopReason
from interpreter.settings import Settings
from interpreter.workspace import Workspace

# How many useless replies in a row the model may follow with another try.
_SECOND_CHANCES = 2
_MOST_REFITS = 3
# The chance to correct an answer is a block and its repair, not all the remaining steps.
_FAILURES_IN_A_CORRECTION = 2


class Question:
    """One question's way to its answer."""

    def __init__(
        self,
        prompt: str,
        model: Model,
        workspace: Workspace,
        memory: Memory,
        settings: Settings,
        cancel: threading.Event,
    ) -> None:
        self._prompt = prompt
        self._model = model
        self._workspace = workspace
        self._memory, self._history = memory, memory.history
        self._settings = settings
        self._cancel = cancel
        self._tally = Tally()
        self._steps = self._tally.steps
        self._reviewer = Reviewer(prompt, self._steps, memory.evidence)
        self._check: Check | None = None

    def ask(self, before: Generator[Event, None, object]) -> Generator[Event, None, None]:
        """`before` is the work that gets the sandbox ready, whose warnings count too."""
        self._history.check_room(self._prompt, self._model.longest_prompt)
        yield from self._noting(before)
        self._memory.add_question(self._prompt, self._model.longest_prompt)
        try:
            yield from self._noting(self._conclude())
        finally:
            result = self._tally.result()
            if self._tally.stop_reason or self._steps:
                self._history.add_answer(result.answer)
            else:
                self._history.take_back_question()  # so that it can simply be asked again
        yield DoneEvent(result=result)

    def _conclude(self) -> Generator[Event, None, None]:
        """If the chance to correct an answer comes to nothing, that answer stands."""
        try:
            reason = yield from self._loop()
        except ModelError:
            if not self._reviewer.doubted:
                raise
            reason = "incomplete"
        if reason in ("incomplete", "repeated", "max_steps") and self._reviewer.doubted:
            yield NoticeEvent(kind="discard", text="No better answer came, so the first stands.")
            reason, self._tally.answer = "answered", self._reviewer.doubted
            yield TextEvent(text=self._tally.answer.text)
        if self._tally.answer:
            for warning in self._reviewer.doubts(self._tally.answer).warnings:
                yield NoticeEvent(kind="warning", text=warning)
        self._tally.stop_reason = reason

    def _loop(self) -> Generator[Event, None, StopReason]:
        useless = 0
        while not self._cancel.is_set():
            with self._workspace.expecting_a_block():
                reply = yield from self._next_reply(useless + self._tally.failures_in_a_row // 2)
            if self._cancel.is_set():
                break
            if objection := self._reviewer.objection(reply):
                useless += bool(objection.stop_reason)
                if objection.stop_reason and useless > _SECOND_CHANCES:
                    return objection.stop_reason
                yield NoticeEvent(kind="discard", text=objection.for_user)
                self._history.add_step(reply.text * objection.quotes_reply, objection.for_model)
                continue
            if not reply.block:
                self._tally.answer = reply
                return "answered"
            if len(self._steps) == self._settings.max_steps:
                return "max_steps"
            yield reply.block
            if self._settings.approve and not self._settings.approve(reply.block):
                return "declined"
            self._history.add_step(reply.text, (yield from self._run(reply.block, reply)))
            if (
                self._reviewer.doubted
                and self._tally.failures_in_a_row >= _FAILURES_IN_A_CORRECTION
            ):
                return "cancelled" if self._cancel.is_set() else "incomplete"
            useless = 0
        return "cancelled"

    def _next_reply(self, retry: int) -> Generator[Event, None, Reply]:
        if self._history.is_at_its_first_question and is_word_problem(self._prompt):
            return (yield from self._working())
        check, self._check = self._check, None
        if check and any(map(check.is_confirmed_by, self._steps)):
            return (yield from saying(check.conclusion))
        return (yield from self._reply_to_the_history(retry))

    def _working(self) -> Generator[Event, None, Reply]:
        """The model's reasoning in words, and then its sums as a block."""
        messages = prompts.for_a_word_problem(self._prompt, self._settings.instructions)
        reply = yield from self._reply_to(messages)
        if reply.block is None and reply.flaw is None and not self._reviewer.wants_only_code:
            self._check = check_of(reply.prose, self._prompt)
        return (yield from with_a_block(reply, self._check.code)) if self._check else reply

    def _reply_to_the_history(self, retry: int, refits: int = 0) -> Generator[Event, None, Reply]:
        if dropped := self._history.fit(self._model.longest_prompt):
            yield NoticeEvent(kind="warning", text=dropped)
        try:
            return (yield from self._reply_to(self._history.messages, retry))
        except TooLongError:
            if refits == _MOST_REFITS:
                raise
            self._history.was_underestimated()
            return (yield from self._reply_to_the_history(retry, refits + 1))

    def _reply_to(self, messages: list[Message], retry: int = 0) -> Generator[Event, None, Reply]:
        chunks = self._model.reply(messages, self._cancel, retry)
        reply = yield from read_reply(chunks, self._reviewer.new_extractor, tokens_in(messages))
        self._tally.usages.append(reply.usage)
        return reply

    def _run(self, block: CodeEvent, reply: Reply) -> Generator[Event, None, str]:
        """Run the block, and return what the model is to be told of it."""
        started, earlier = time.monotonic(), len(self._tally.warnings)
        yield from self._workspace.execute(block, self._cancel)
        self._tally.sandbox_seconds += time.monotonic() - started
        news = [*self._workspace.take_news(), *self._tally.warnings[earlier:]]
        if reply.asks_to_install:
            news.append(feedback.INSTALLED)
        report = feedback.on_step(self._steps, self._memory.evidence.attachments)
        return "\n".join([*dict.fromkeys(news), report])

    def _noting(self, events: Generator[Event, None, object]) -> Generator[Event, None, None]:
        with closing(events):
            for event in events:
                if isinstance(event, NoticeEvent) and event.kind == "warning":
                    self._tally.warnings.append(event.text)
                elif isinstance(event, ExecutionEvent):
                    self._steps.append(event.execution)
                    self._memory.evidence.add_step(event.execution)
                yield event
