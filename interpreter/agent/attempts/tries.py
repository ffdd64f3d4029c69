"""Makes tries at a question until a majority agrees, and settles which one counts."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from interpreter.agent.attempts.comparison import Vote, supporters, winner
from interpreter.agent.attempts.findings import finding_of
from interpreter.agent.attempts.verdict import Interruption, comparison_of
from interpreter.agent.deadline import Deadline
from interpreter.agent.result import total_of
from interpreter.core.errors import IsolationError, ModelError, SandboxError
from interpreter.core.events import DoneEvent, Event, Events, FileEvent, NoticeEvent, TextEvent
from interpreter.core.results import File, Result, last_versions
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Comparison, Note, Turn

TRIES_IN_A_CHECK = 2

_OUT_OF_TIME = Interruption("The time ran out. Raise question_timeout to allow more tries.")
_STOPPED = Interruption("Further tries were stopped on request.", is_the_users_choice=True)
_DECLINED = Interruption("The code of a further try was declined.", is_the_users_choice=True)
_INTERRUPTIONS = {"out_of_time": _OUT_OF_TIME, "cancelled": _STOPPED, "declined": _DECLINED}


@dataclass
class Tries:
    """Each try is a turn. The further ones are superseded from the start, until one is chosen."""

    transcript: Transcript
    make: Callable[[Turn, bool], Events]
    """Carries out a try, from the state before the question. True has it sum up at a limit."""
    deadline: Deadline
    cancel: threading.Event
    results: dict[int, Result] = field(default_factory=dict)
    """Each try's own, by its number."""
    _votes: dict[int, Vote] = field(default_factory=dict)

    def answer(self, first: Turn, most: int) -> Events:
        """Files and warnings are held back, since only those of the winning try count."""
        common = first.warnings
        yield from self._first(first)
        chosen, comparison = first, None
        if self._is_worth_another(first, common):
            interruption = yield from self._until_a_majority(first, most, common)
            finished = self._finished(first)
            chosen = finished[winner([*map(self._vote, finished)])]
            comparison = self.choose(chosen, interruption)
        result = self.results[chosen.try_number]
        if chosen is not self.transcript.tries(first)[-1]:
            yield NoticeEvent(text=f"The answer is that of try {chosen.try_number}.")
            yield from [TextEvent(text=result.answer)] if chosen.has_an_answer else ()
        yield from _held_back(result.files, result.warnings[len({*common}) :])
        yield from _notices(comparison)
        usage = total_of([each.usage for each in self.results.values()])
        result = with_comparison(result, comparison)
        yield DoneEvent(result=result.model_copy(update={"usage": usage}))

    def check(self, further: Turn) -> Events:
        """Begin with that try, which is yet to be made. The answer that counts stays the same."""
        most = len(self._finished(further)) + TRIES_IN_A_CHECK
        interruption = (yield from self._further(further)) or (
            yield from self._until_a_majority(further, most, [])
        )
        yield from _notices(self.choose(self.transcript.in_force(further), interruption))

    def choose(self, chosen: Turn, interruption: Interruption | None = None) -> Comparison:
        """Later questions go on from that try."""
        finished = self._finished(chosen)
        at = [turn.id for turn in finished].index(chosen.id)
        comparison = comparison_of(finished, [*map(self._vote, finished)], at, interruption)
        self.transcript.put_in_force(chosen, comparison)
        return comparison

    def _first(self, turn: Turn) -> Events:
        made: list[File] = []
        try:
            for event in self._carry_out(turn, sums_up=True):
                made += event.execution.files if event.type == "execution" else ()
                yield event
        except (ModelError, SandboxError):
            yield from _held_back(made, [])
            raise

    def _is_worth_another(self, first: Turn, common: list[str]) -> bool:
        """Small talk and charts leave nothing to compare. A guess or a failure may be bettered."""
        if first.ending in _INTERRUPTIONS:
            return False
        vote = self._vote(first)
        return bool(vote.finding or not vote.has_an_answer or vote.warnings > len(common))

    def _until_a_majority(
        self, turn: Turn, most: int, common: list[str]
    ) -> Generator[Event, None, Interruption | None]:
        while len(votes := [*map(self._vote, self._finished(turn))]) < most:
            if len(supporters(votes, winner(votes))) > most / 2:
                break
            if self.deadline.is_set():
                return _STOPPED if self.cancel.is_set() else _OUT_OF_TIME
            if interruption := (yield from self._further(self.transcript.add_try(turn, common))):
                return interruption
        return None

    def _further(self, turn: Turn) -> Generator[Event, None, Interruption | None]:
        """Whatever becomes of it, the answers so far are kept."""
        yield NoticeEvent(text=f"Try {turn.try_number}, from the same start.")
        lacks_an_answer = not any(each.has_an_answer for each in self.transcript.tries(turn))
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
                    self.results[turn.try_number] = event.result
                elif event.type != "file" and not is_a_warning:
                    yield event

    def _finished(self, turn: Turn) -> list[Turn]:
        """A further try that was cut short says nothing about the answer."""
        cut_short = (None, "failed", "refused", *_INTERRUPTIONS)
        first, *further = self.transcript.tries(turn)
        return [first, *(t for t in further if t.has_an_answer or t.ending not in cut_short)]

    def _vote(self, turn: Turn) -> Vote:
        if turn.id not in self._votes:
            turns = self.transcript.up_to(turn)
            finding = finding_of(turns, self._files_of(turn)) if turn.has_an_answer else None
            has_run_code = any(done.status == "ok" for done in turn.executions)
            self._votes[turn.id] = Vote(
                finding, turn.has_an_answer, has_run_code, len(turn.warnings)
            )
        return self._votes[turn.id]

    def _files_of(self, turn: Turn) -> Iterator[File]:
        """They are read only if they are needed."""
        if result := self.results.get(turn.try_number):
            yield from result.files
        else:
            steps = (step.whole(self.transcript.read) for step in turn.steps)
            yield from last_versions(filter(None, steps))


def with_comparison(result: Result, comparison: Comparison | None) -> Result:
    if not comparison:
        return result
    warnings = [*result.warnings, *[comparison.text] * comparison.is_a_warning]
    return result.model_copy(update={"agreement": comparison.agreement, "warnings": warnings})


def _held_back(files: list[File], warnings: list[str]) -> Events:
    yield from (FileEvent(file=file) for file in files)
    yield from (NoticeEvent(kind="warning", text=text) for text in warnings)


def _notices(comparison: Comparison | None) -> Events:
    if comparison:
        kind = "warning" if comparison.is_a_warning else "info"
        yield NoticeEvent.model_validate({"kind": kind, "text": comparison.text})
