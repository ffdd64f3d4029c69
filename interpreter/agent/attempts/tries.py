"""Makes tries at a question until a majority agrees."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass

from interpreter.agent.attempts.tally import Tally
from interpreter.agent.attempts.verdict import Interruption
from interpreter.agent.checks.figures import figures_in
from interpreter.agent.deadline import Deadline
from interpreter.core.errors import InterpreterError, IsolationError, ModelError, SandboxError
from interpreter.core.events import DoneEvent, Event, Events, FileEvent, NoticeEvent, TextEvent
from interpreter.core.results import File
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Comparison, Note, Turn

_TRIES_IN_A_CHECK = 2
_OUT_OF_TIME = Interruption("The time ran out. Raise question_timeout to allow more tries.")
_STOPPED = Interruption("Further tries were stopped on request.", is_the_users_choice=True)
_DECLINED = Interruption("The code of a further try was declined.", is_the_users_choice=True)
_INTERRUPTIONS = {"out_of_time": _OUT_OF_TIME, "cancelled": _STOPPED, "declined": _DECLINED}

_Trying = Generator[Event, None, Interruption | None]


@dataclass
class Tries:
    """Each try is a turn. The further ones are superseded from the start, until one is chosen."""

    transcript: Transcript
    tally: Tally
    make: Callable[[Turn, bool], Events]
    """Carries out a try, from the state before the question. True has it sum up at a limit."""
    deadline: Deadline
    cancel: threading.Event

    def answer(self, first: Turn, most: int) -> Events:
        """Files and warnings are held back, since only those of the winning try count."""
        common, tally = first.warnings, self.tally
        yield from self._first(first)
        if self._is_worth_another(first, common):
            interruption = yield from self._until_a_majority(first, most, common)
            tally.choose(tally.leader, interruption)
        chosen = tally.in_force
        own = tally.results[chosen.try_number]
        if chosen.has_an_answer and chosen is not self.transcript.tries(first)[-1]:
            yield NoticeEvent(text=f"The answer is that of try {chosen.try_number}.")
            yield TextEvent(text=own.answer)
        yield from (FileEvent(file=file) for file in own.files)
        yield from (NoticeEvent(kind="warning", text=w) for w in own.warnings if w not in common)
        if chosen.comparison:
            yield _notice_of(chosen.comparison)
        yield DoneEvent(result=tally.result)

    def check(self, further: Turn) -> Events:
        """Begin with that try, which is yet to be made. The answer that counts stays the same."""
        most = len(self.tally.finished) + _TRIES_IN_A_CHECK
        if not (interruption := (yield from self._further(further))):
            interruption = yield from self._until_a_majority(further, most, [])
        yield _notice_of(self.tally.choose(self.tally.in_force, interruption))

    def _first(self, turn: Turn) -> Events:
        made: list[File] = []
        try:
            with closing(self._carry_out(turn, sums_up=True)) as events:
                for event in events:
                    made += event.execution.files if event.type == "execution" else ()
                    yield event
        except InterpreterError:
            yield from (FileEvent(file=file) for file in made)
            raise

    def _is_worth_another(self, first: Turn, common: list[str]) -> bool:
        """Small talk and charts leave nothing to compare. A guess or a failure may be bettered."""
        if first.ending in _INTERRUPTIONS:
            return False
        vote = self.tally.vote(first)
        has_tables = any(each.card and each.card.tables for each in self.transcript.up_to(first))
        may_be_a_guess = has_tables and not first.files and any(figures_in(first.answer))
        is_in_doubt = not vote.has_an_answer or vote.warnings > len(common) or may_be_a_guess
        return bool(vote.conclusion or is_in_doubt)

    def _until_a_majority(self, turn: Turn, most: int, common: list[str]) -> _Trying:
        while len(self.tally.finished) < most and self.tally.support <= most / 2:
            if self.deadline.is_set():
                return _STOPPED if self.cancel.is_set() else _OUT_OF_TIME
            if interruption := (yield from self._further(self.transcript.add_try(turn, common))):
                return interruption
        return None

    def _further(self, turn: Turn) -> _Trying:
        """Whatever becomes of it, the answers so far are kept."""
        yield NoticeEvent(text=f"Try {turn.try_number}, from the same start.")
        lacks_an_answer = not any(each.has_an_answer for each in self.tally.finished)
        try:
            yield from self._carry_out(turn, sums_up=lacks_an_answer)
        except IsolationError:
            raise
        except (ModelError, SandboxError) as error:
            with self.transcript.changing(turn):
                turn.ending = "failed"
                turn.parts.append(Note(kind="problem", text=str(error)))
            failure = Interruption(f"Try {turn.try_number} failed. {error}")
            return _STOPPED if self.cancel.is_set() else failure
        return _INTERRUPTIONS.get(turn.ending or "")

    def _carry_out(self, turn: Turn, sums_up: bool) -> Events:
        with closing(self.make(turn, sums_up)) as events:
            for event in events:
                is_a_warning = event.type == "notice" and event.kind == "warning"
                if event.type == "done":
                    self.tally.results[turn.try_number] = event.result
                elif event.type != "file" and not is_a_warning:
                    yield event


def _notice_of(comparison: Comparison) -> NoticeEvent:
    return NoticeEvent(kind="warning" if comparison.is_a_warning else "info", text=comparison.text)
