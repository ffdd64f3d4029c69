"""Takes a saved chat up again: the model remembers it, and the next sandbox gets its state."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from interpreter.agent import feedback
from interpreter.agent.context import tokens_in
from interpreter.core.failed_blocks import part_that_ran
from interpreter.core.results import Execution
from interpreter.core.text import fenced
from interpreter.core.transcript import Prose, SavedFile, Step, Turn
from interpreter.library.conversation import Conversation

Reader = Callable[[SavedFile], Iterator[bytes] | None]
"""It gives None for a file that is missing."""


class ResumedConversation(Conversation):
    def __init__(self, turns: Sequence[Turn], read: Reader, **settings: Any) -> None:
        super().__init__(**settings)
        self._resumed = self._analyst  # which the page still reads as the conversation closes
        self._read = read
        for turn in turns:
            if not turn.superseded:
                self._recall(turn)

    @property
    def file_names(self) -> set[str]:
        return self._resumed.workspace.file_names

    @property
    def context(self) -> tuple[int, int]:
        """The tokens in use, and the room for them. A question must have been asked."""
        return tokens_in(self._resumed.memory.history.messages), self._resumed.model.longest_prompt

    @property
    def model_name(self) -> str | None:
        """The model must have begun a reply."""
        return self._resumed.model.name

    def set_attempt(self, attempt: int) -> None:
        self._resumed.attempt = attempt

    def tell_model_of(self, users_block: Execution) -> None:
        self._resumed.memory.add_users_block(users_block)

    def _recall(self, turn: Turn) -> None:
        if turn.upload and turn.card:
            self._resumed.workspace.recall_attachment(turn.card, self._read(turn.upload))
            self._resumed.memory.add_attachment(turn.card)
        elif turn.kind == "code":
            for step in turn.steps:
                if done := self._recall_block(step):
                    self.tell_model_of(done)
        elif turn.answer or turn.executions:
            self._recall_question(turn)

    def _recall_question(self, turn: Turn) -> None:
        memory, preface, steps = self._resumed.memory, "", list[Execution]()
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
        if not (done := step.whole(self._read_whole)):
            return None
        lost = {file.name for file in step.files} - {file.name for file in done.files}
        self._resumed.workspace.recall_block(done, part_that_ran(done), step.removed, lost)
        return done

    def _read_whole(self, file: SavedFile) -> bytes | None:
        pieces = self._read(file)
        return None if pieces is None else b"".join(pieces)
