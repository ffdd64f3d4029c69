"""Carries out a conversation's turns, and records them in its transcript."""

import threading
from collections.abc import Sequence

from interpreter.agent import cards
from interpreter.agent.context import tokens_in
from interpreter.agent.loop import Question
from interpreter.agent.prompter import Prompter
from interpreter.agent.strategies.guided.strategy import Guided
from interpreter.core.events import CodeEvent, Events
from interpreter.core.inputs import Upload
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Turn
from interpreter.library.runtime import Runtime
from interpreter.models.base import Driver
from interpreter.workspace.workspace import Workspace


class Session:
    """The first sandbox gets the files and variables of the turns that the transcript has."""

    def __init__(self, runtime: Runtime, transcript: Transcript) -> None:
        self.settings, self.transcript = runtime.settings, transcript
        self.workspace = Workspace(runtime.provider(), runtime.share, transcript)
        self._prompter = Prompter(Guided(self.settings), transcript)

    def ask(
        self, turn: Turn, model: Driver, cancel: threading.Event, uploads: Sequence[Upload] = ()
    ) -> Events:
        transcript = self.transcript
        yield from (transcript.record(turn, notice) for notice in model.prepare())
        self._prompter.check_room(turn, model)
        yield from transcript.recording(turn, self._get_ready(uploads, cancel))
        if uploads:
            self._prompter.check_room(turn, model)
        transcript.add(turn)
        question = Question(
            turn, transcript, self._prompter, model, self.workspace, self.settings, cancel
        )
        yield from question.answer()

    def execute(
        self,
        turn: Turn,
        cancel: threading.Event,
        uploads: Sequence[Upload] = (),
        timeout: float | None = None,
    ) -> Events:
        """Only its code is recorded. The model is told of it if the caller records the rest."""
        (step,) = turn.steps
        yield from self._get_ready(uploads, cancel)
        yield CodeEvent(code=step.code, language=step.language)
        self.transcript.add(turn)
        yield from self.workspace.execute(step, cancel, timeout)

    def attach(self, turn: Turn, upload: Upload, cancel: threading.Event) -> Events:
        """The turn gets the file's card, unless it is cancelled."""
        yield from self.workspace.prepare(cancel)
        if card := (yield from self.workspace.attach(upload, cancel)):
            self.transcript.add(turn)
            with self.transcript.changing(turn):
                turn.card, turn.ending = card, "done"

    def context(self, question: Turn, model: Driver) -> tuple[int, int]:
        """The tokens in the model's window after this question, and the room for them."""
        return tokens_in(self._prompter.prompt(question, model).messages), model.longest_prompt

    def _get_ready(self, uploads: Sequence[Upload], cancel: threading.Event) -> Events:
        if not uploads:
            yield from self.workspace.prepare(cancel)
        for upload in uploads:
            yield from self.attach(turn := Turn(kind="file"), upload, cancel)
            yield from cards.notices(turn.card) if turn.card else ()
