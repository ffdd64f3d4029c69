"""Carries out a conversation's turns, and records them in its transcript."""

import threading
from collections import Counter
from collections.abc import Generator, Sequence
from functools import partial
from itertools import takewhile

from interpreter.agent import cards, variables
from interpreter.agent.attempts.tally import Tally
from interpreter.agent.attempts.tries import Tries
from interpreter.agent.context import Cut
from interpreter.agent.deadline import Deadline, seconds_for_a_question
from interpreter.agent.loop import Question
from interpreter.agent.prompter import Prompter
from interpreter.agent.tokens import tokens_in
from interpreter.chats import archive
from interpreter.core.cards import StandInUse
from interpreter.core.events import CodeEvent, Event, Events, NoticeEvent
from interpreter.core.inputs import Place, Upload
from interpreter.core.languages import Kernel
from interpreter.core.media import is_a_picture
from interpreter.core.output_type import OutputType
from interpreter.core.results import Package, Result
from interpreter.core.settings import Settings
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Step, Turn
from interpreter.library.runtime import Runtime
from interpreter.models.base import Driver
from interpreter.sandbox.package_merging import merged
from interpreter.sandbox.packages import Packages
from interpreter.workspace.inspector import Variables
from interpreter.workspace.workspace import Workspace


class Session:
    """The first sandbox gets the files and variables of the turns that the transcript has."""

    def __init__(self, runtime: Runtime, transcript: Transcript) -> None:
        self.settings, self.transcript = runtime.settings, transcript
        self._runtime = runtime
        self.workspace = Workspace(runtime.provider(), runtime.share, transcript)
        self.tries: dict[int, Result] = {}
        """If the last question had `attempts`, each try's own result, by its number."""
        self._cuts_warned_of = Counter[Cut]()

    def ask(
        self,
        turn: Turn,
        model: Driver,
        cancel: threading.Event,
        uploads: Sequence[Upload] = (),
        *,
        opening: Sequence[Step] = (),
        output_type: OutputType | None = None,
    ) -> Events:
        transcript = self.transcript
        turn.output_shape = output_type.shape if output_type else ""
        yield from (transcript.record(turn, notice) for notice in model.prepare(cancel))
        settings = self.settings
        prompter = Prompter(model, settings, transcript, self._cuts_warned_of)
        prompter.check_room(turn)
        yield from transcript.recording(turn, self._get_ready(turn, uploads, cancel))
        if uploads:
            prompter.check_room(turn)
        transcript.add(turn)
        self.tries = {}
        if settings.attempts > 1 and settings.run_code and not opening:
            tries = self._tries(turn, model, settings, cancel, output_type)
            yield from tries.answer(turn, settings.attempts)
            return
        if transcript.is_saved:  # only a chat has Retry
            self.workspace.begin_question()
        question = Question(
            turn, transcript, prompter, self.workspace, settings, cancel, opening, output_type
        )
        yield from question.answer(Deadline(seconds_for_a_question(settings), cancel), sums_up=True)

    def check(self, further: Turn, model: Driver, cancel: threading.Event) -> Events:
        """Make further tries at the last question, beginning with this one."""
        yield from (self.transcript.record(further, notice) for notice in model.prepare(cancel))
        yield from self.transcript.recording(further, self._get_ready(further, (), cancel))
        settings = self.settings.changed(run_code=True)
        yield from self._tries(further, model, settings, cancel).check(further)

    def tally(self, turn: Turn) -> Tally:
        """Of the last question."""
        return Tally(self.transcript, turn, self.tries)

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
        step.timeout = timeout or step.timeout
        yield from self._get_ready(turn, uploads, cancel)
        yield CodeEvent(code=step.code, language=step.language)
        self.transcript.add(turn)
        if self.transcript.is_saved:  # in a chat, it may be undone and run again
            self.workspace.begin_question()
        yield from self.workspace.execute(step, cancel, stand_in)

    def attach(self, turn: Turn, upload: Upload, cancel: threading.Event) -> Events:
        """The turn gets the file's card, unless it is cancelled."""
        yield from self.workspace.take_up(turn, cancel)
        yield from self.workspace.prepare(cancel)
        self.outline_old_steps(self.transcript, cancel)
        if card := (yield from self.workspace.attach(upload, cancel)):
            self.transcript.add(turn)
            unpacked = self.workspace.keep_members(card)
            with self.transcript.changing(turn):
                turn.card, turn.unpacked, turn.ending = card, unpacked, "done"
            if self.transcript.is_saved and is_a_picture(card.name):  # only the page shows it
                picture = self.workspace.picture(card.name, cancel)
                with self.transcript.changing(turn):
                    turn.thumbnail = picture and self.transcript.keep_picture(card.name, picture)

    def replace(self, turn: Turn, upload: Upload, cancel: threading.Event) -> Events:
        """The file that it `replaces` goes first, to free its variable, if this one is sound."""
        yield from self.workspace.prepare(cancel)
        if not (turn.removes or self.workspace.has(upload.name)):
            trial = yield from self.workspace.attach(upload._replace(is_kept=False), cancel)
            if trial and trial.is_readable:
                with self.transcript.changing(turn):
                    turn.removes = turn.replaces
                self.workspace.remove(turn.removes, cancel)
        yield from self.attach(turn, upload, cancel)

    def value(
        self, name: str, language: Kernel | None, cancel: threading.Event
    ) -> Generator[Event, None, object]:
        yield from self._settle(cancel)
        yield from self.workspace.prepare(cancel)
        with self.workspace.inspecting(cancel) as inspector:
            return (yield from inspector.value(name, language))

    def variables(self, cancel: threading.Event) -> Generator[Event, None, Variables]:
        yield from self._settle(cancel)
        with self.workspace.inspecting(cancel) as inspector:
            return (yield from inspector.variables())

    def save(self, place: Place, cancel: threading.Event) -> Events:
        yield from self._settle(cancel)
        archive.write(place, partial(self.workspace.portable, cancel=cancel))

    def add_package(self, package: Package, cancel: threading.Event) -> Events:
        """To the image, for good. The next sandbox has it, and this one's variables."""
        more = Packages(**{package.installer: (package.name,)})
        yield from self._runtime.change_packages(lambda old: merged(old, more), cancel)
        if not cancel.is_set():
            self.workspace.suspend(cancel)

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

    def _tries(
        self,
        asked: Turn,
        model: Driver,
        settings: Settings,
        cancel: threading.Event,
        output_type: OutputType | None = None,
    ) -> Tries:
        transcript, workspace, before = self.transcript, self.workspace, self._cuts_warned_of.copy()
        deadline = Deadline(seconds_for_a_question(settings), cancel)  # one for all the tries

        def make(turn: Turn, sums_up: bool) -> Events:
            yield from transcript.recording(turn, workspace.take_up(turn, cancel))
            workspace.begin_question()
            # Any try may win, so each tells of what its prompt has lost.
            warned_of = before.copy() if turn.try_of else self._cuts_warned_of
            prompter = Prompter(model, settings, transcript, warned_of)
            question = Question(
                turn, transcript, prompter, workspace, settings, cancel, output_type=output_type
            )
            yield from question.answer(deadline, sums_up)

        return Tries(transcript, self.tally(asked), make, deadline, cancel)

    def _settle(self, cancel: threading.Event) -> Events:
        """The sandbox may still have the variables of a try that has not won."""
        yield from self.workspace.take_up(Turn(kind="code"), cancel)

    def _get_ready(self, turn: Turn, uploads: Sequence[Upload], cancel: threading.Event) -> Events:
        if not uploads:
            yield from self.workspace.take_up(turn, cancel)
            yield from self.workspace.prepare(cancel)
            self.outline_old_steps(self.transcript, cancel)
            yield from self._check_old_readings(cancel)
        for upload in uploads:
            yield from self.attach(file := Turn(kind="file"), upload, cancel)
            yield from cards.notices(file.card, turn.kind == "question") if file.card else ()
        yield from self._combine(turn, cancel)
        if names := variables.reset_before(self.transcript.before(turn)):
            yield NoticeEvent(kind="warning", text=variables.warning_of_a_reset(names))

    def _combine(self, turn: Turn, cancel: threading.Event) -> Events:
        """The files that came since the last question or block count as attached together."""
        before = reversed(self.transcript.before(turn))
        files = takewhile(lambda each: each.kind == "file" and not each.combined, before)
        new: dict[str, Turn] = {}
        for each in files:
            for name in filter(None, [each.card.name if each.card else "", each.removes]):
                new.setdefault(name, each)
        if not (made := (yield from self.workspace.combine([*new], cancel))):
            return
        for card in made.settled:
            with self.transcript.changing(new[card.name]):
                new[card.name].card = card
        with self.transcript.changing(last := next(iter(new.values()))):
            last.combined = made.card
        yield from cards.notices_of_combining(made.card, made.settled, turn.kind == "question")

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
