"""Carries out a conversation's turns, and records them in its transcript."""

import threading
from collections import Counter
from collections.abc import Sequence

from interpreter.agent import cards
from interpreter.agent.context import Cut
from interpreter.agent.loop import Question
from interpreter.agent.prompter import Prompter
from interpreter.agent.tokens import tokens_in
from interpreter.core.cards import StandInUse
from interpreter.core.events import CodeEvent, Events, NoticeEvent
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
        self._cuts_warned_of = Counter[Cut]()

    def ask(
        self,
        turn: Turn,
        model: Driver,
        cancel: threading.Event,
        uploads: Sequence[Upload] = (),
        *,
        run_code: bool | None = None,
    ) -> Events:
        transcript = self.transcript
        yield from (transcript.record(turn, notice) for notice in model.prepare(cancel))
        settings = self.settings if run_code is None else self.settings.changed(run_code=run_code)
        prompter = Prompter(model, settings, transcript, self._cuts_warned_of)
        prompter.check_room(turn)
        yield from transcript.recording(turn, self._get_ready(uploads, cancel, for_a_question=True))
        if uploads:
            prompter.check_room(turn)
        transcript.add(turn)
        yield from Question(turn, transcript, prompter, self.workspace, settings, cancel).answer()

    def execute(
        self,
        turn: Turn,
        cancel: threading.Event,
        uploads: Sequence[Upload] = (),
        timeout: float | None = None,
        stand_in: StandInUse = "never",
    ) -> Events:
        """Only its code is recorded. The model is told of it if the caller records the rest."""
        (step,) = turn.steps
        yield from self._get_ready(uploads, cancel)
        yield CodeEvent(code=step.code, language=step.language)
        self.transcript.add(turn)
        yield from self.workspace.execute(step, cancel, timeout, stand_in)

    def attach(self, turn: Turn, upload: Upload, cancel: threading.Event) -> Events:
        """The turn gets the file's card, unless it is cancelled."""
        yield from self.workspace.prepare(cancel)
        self.outline_old_steps(self.transcript, cancel)
        if card := (yield from self.workspace.attach(upload, cancel)):
            self.transcript.add(turn)
            with self.transcript.changing(turn):
                turn.card, turn.ending = card, "done"

    def context(self, question: Turn, model: Driver) -> tuple[int, int]:
        """The tokens in the model's window after this question, and the room for them."""
        prompt = Prompter(model, self.settings, self.transcript, Counter()).prompt(question)
        return tokens_in(prompt.messages), model.capabilities.longest_prompt

    def outline_old_steps(self, transcript: Transcript, cancel: threading.Event) -> None:
        """Once for each that an earlier release has stored."""
        for turn in [turn for turn in transcript.turns if not turn.superseded]:
            for step in [step for step in turn.finished_steps if step.statements is None]:
                if found := self.workspace.outline(step, cancel):
                    with transcript.changing(turn):
                        step.statements, step.completed = found.statements, found.completed

    def _get_ready(
        self, uploads: Sequence[Upload], cancel: threading.Event, for_a_question: bool = False
    ) -> Events:
        if not uploads:
            yield from self.workspace.prepare(cancel)
            self.outline_old_steps(self.transcript, cancel)
            yield from self._check_old_readings(cancel)
        for upload in uploads:
            yield from self.attach(turn := Turn(kind="file"), upload, cancel)
            yield from cards.notices(turn.card, for_a_question) if turn.card else ()

    def _check_old_readings(self, cancel: threading.Event) -> Events:
        """Once for each. The chat keeps its figures, and the card offers today's reading."""
        for turn in [turn for turn in self.transcript.turns if turn.has_an_old_reading]:
            assert turn.card
            doubt = yield from self.workspace.compare(card := turn.card, cancel)
            if cancel.is_set():
                return
            with self.transcript.changing(turn):
                turn.has_an_old_reading = False
                turn.card = card.with_doubt(doubt) if doubt else card
            if doubt:
                yield NoticeEvent(kind="warning", text=cards.warning(turn.card, doubt.text))
