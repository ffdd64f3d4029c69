"""Takes a saved chat up again: the model remembers it, and the next sandbox gets its state."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cached_property
from typing import Any

from interpreter.api import Conversation
from interpreter.events import NoticeEvent
from interpreter.history.records import Prose, SavedFile, Step, Turn
from interpreter.history.remains import part_that_ran
from interpreter.loop import feedback
from interpreter.loop.context import tokens_in
from interpreter.loop.extract.fences import fenced
from interpreter.model import Chunk, Message, Model
from interpreter.results import Execution

Reader = Callable[[SavedFile], Iterator[bytes]]


class _Bolder:
    """Asked again in just the same way, a model would give the answer that was not wanted."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.attempt = 0

    def prepare(self) -> Iterator[NoticeEvent]:
        return self._model.prepare()

    @property
    def longest_prompt(self) -> int:
        return self._model.longest_prompt

    def reply(
        self, messages: Sequence[Message], cancel: threading.Event, retry: int = 0
    ) -> Generator[Chunk, None, None]:
        return self._model.reply(messages, cancel, retry + self.attempt)


class ResumedConversation(Conversation):
    def __init__(self, turns: Sequence[Turn], read: Reader, **settings: Any) -> None:
        super().__init__(**settings)
        self._read = read
        for turn in turns:
            if not turn.superseded:
                self._recall(turn)

    @property
    def file_names(self) -> set[str]:
        return self._workspace.file_names

    @property
    def context(self) -> tuple[int, int]:
        """The tokens in use, and the room for them. A question must have been asked."""
        return tokens_in(self._memory.history.messages), self._model.longest_prompt

    def set_attempt(self, attempt: int) -> None:
        self._model.attempt = attempt

    def tell_model_of(self, users_block: Execution) -> None:
        self._memory.add_users_block(users_block)

    @cached_property
    def _model(self) -> _Bolder:
        return _Bolder(super()._model)

    def _recall(self, turn: Turn) -> None:
        if turn.upload and turn.card:
            self._workspace.recall_attachment(turn.card, self._read(turn.upload))
            self._memory.add_attachment(turn.card)
        elif turn.kind == "code":
            for step in turn.steps:
                if done := self._recall_block(step):
                    self.tell_model_of(done)
        elif turn.answer or turn.executions:
            self._recall_question(turn)

    def _recall_question(self, turn: Turn) -> None:
        memory, preface, steps = self._memory, "", list[Execution]()
        memory.add_question(turn.prompt, limit=None)
        for part in turn.parts:
            if isinstance(part, Prose):
                preface = part.text
            elif isinstance(part, Step) and (done := self._recall_block(part)):
                steps.append(done)
                memory.evidence.add_step(done)
                reply = f"{preface.strip()}\n{fenced(done.code, done.language)}".strip()
                memory.history.add_step(reply, feedback.on_step(steps, memory.evidence.attachments))
                preface = ""
        memory.history.add_answer(turn.answer or "That was interrupted.")

    def _recall_block(self, step: Step) -> Execution | None:
        if done := step.whole(lambda file: b"".join(self._read(file))):
            self._workspace.recall_block(done, part_that_ran(done), step.removed)
        return done
