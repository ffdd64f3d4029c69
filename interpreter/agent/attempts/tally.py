"""Counts the finished tries at a question, and records which of them counts."""

from collections.abc import Iterator

from interpreter.agent.attempts.comparison import Vote, supporters, winner
from interpreter.agent.attempts.conclusions import conclusion_of
from interpreter.agent.attempts.verdict import Interruption, comparison_of
from interpreter.agent.checks import data
from interpreter.agent.result import total_of
from interpreter.core.results import File, Result, last_versions
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Comparison, Turn

# A further try that the model itself gave up on is one that failed to confirm the answer.
_GAVE_UP = ("max_steps", "repeated", "incomplete", "invalid_output")


class Tally:
    def __init__(self, transcript: Transcript, turn: Turn, results: dict[int, Result]) -> None:
        """The turn is any try at the question. `results` are by the try's number."""
        self._transcript, self._turn, self.results = transcript, turn, results
        self._votes: dict[int, Vote] = {}

    @property
    def finished(self) -> list[Turn]:
        """A further try that was cut short says nothing about the answer."""
        first, *further = self._transcript.tries(self._turn)
        return [first, *(each for each in further if each.has_an_answer or each.ending in _GAVE_UP)]

    @property
    def leader(self) -> Turn:
        return self.finished[winner(self._all_votes)]

    @property
    def support(self) -> int:
        """The size of the largest group that agrees."""
        return len(supporters(self._all_votes, winner(self._all_votes)))

    @property
    def in_force(self) -> Turn:
        return self._transcript.in_force(self._turn)

    @property
    def differing(self) -> list[Turn]:
        """The tries that gave another answer than the one that counts."""
        comparison = self.in_force.comparison
        return [turn for turn in self.finished if comparison and turn.id in comparison.differing]

    @property
    def result(self) -> Result:
        """That of the try that counts, with the comparison and the cost of all."""
        own, comparison = self.results[self.in_force.try_number], self.in_force.comparison
        if not comparison:
            return own
        warnings = [*own.warnings, comparison.text] if comparison.is_a_warning else own.warnings
        usage = total_of([each.usage for each in self.results.values()])
        return own.model_copy(
            update={"agreement": comparison.agreement, "warnings": warnings, "usage": usage}
        )

    def choose(self, chosen: Turn, interruption: Interruption | None = None) -> Comparison:
        at = [turn.id for turn in self.finished].index(chosen.id)
        comparison = comparison_of(self.finished, self._all_votes, at, interruption)
        self._transcript.put_in_force(chosen, comparison)
        return comparison

    def vote(self, turn: Turn) -> Vote:
        if turn.id not in self._votes:
            turns = self._transcript.up_to(turn)
            self._votes[turn.id] = Vote(
                conclusion_of(turns, self._files_of(turn)) if turn.has_an_answer else None,
                has_an_answer=turn.has_an_answer,
                has_run_code=any(done.status == "ok" for done in turn.executions),
                warnings=len(turn.warnings),
                doubts_the_data=bool({*data.check(turns, turn.answer).warnings} & {*turn.warnings}),
            )
        return self._votes[turn.id]

    @property
    def _all_votes(self) -> list[Vote]:
        return [self.vote(turn) for turn in self.finished]

    def _files_of(self, turn: Turn) -> Iterator[File]:
        """They are read from a saved chat only if they are needed."""
        if result := self.results.get(turn.try_number):
            yield from result.files
        else:
            steps = (step.whole(self._transcript.read) for step in turn.steps)
            yield from last_versions(filter(None, steps))
