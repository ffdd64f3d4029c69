"""Decides whether two tries computed the same, and which of several has the most support."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from interpreter.agent.attempts.conclusions import Conclusion, Number, Value, mentions
from interpreter.agent.checks.figures import figures_in

# An answer may give a little context that another leaves out, such as a count beside a mean.
_MOST_ASIDES = 2
_NOISE, _NEXT_TO_NOTHING = Decimal("1e-9"), Decimal("5e-5")


class Vote(NamedTuple):
    """What counts of a finished try."""

    conclusion: Conclusion | None
    has_an_answer: bool = True
    has_run_code: bool = True
    warnings: int = 0
    doubts_the_data: bool = False
    """Whether one of them is about what its code did to the data."""


def winner(votes: Sequence[Vote]) -> int:
    """Its place among them. Of equals it is the earliest."""

    def merit(at: int) -> tuple[int, ...]:
        vote, group = votes[at], supporters(votes, at)
        return (
            len(group) if vote.conclusion else 0,
            vote.has_an_answer,
            vote.has_an_answer and vote.has_run_code,
            not any(votes[each].doubts_the_data for each in group),
            # A try with the same figure has the same fault, even if that was not noticed.
            vote.doubts_the_data,
            -vote.warnings,
        )

    return max(range(len(votes)), key=merit)


def supporters(votes: Sequence[Vote], at: int) -> list[int]:
    """That try, and those that agree with it and with each other."""
    if not (conclusion := votes[at].conclusion):
        return [at] if votes[at].has_an_answer else []
    group = {at: conclusion}
    for place, vote in enumerate(votes):
        if vote.conclusion and all(agree(vote.conclusion, member) for member in group.values()):
            group[place] = vote.conclusion
    return sorted(group)


def agree(one: Conclusion, other: Conclusion) -> bool:
    """They share a result, and neither has one that stands against the other's."""
    if one.files or other.files:
        return one.files == other.files
    if one.chosen & other.passed_over and other.chosen & one.passed_over:
        return False
    ours, theirs = _Overlap.of(one, other), _Overlap.of(other, one)
    if (ours.own_numbers and theirs.own_numbers) or (ours.own_names and theirs.own_names):
        return False
    # With no figure to go by, "A is above B" differs from "B is above A" only in its order.
    has_figures = any(isinstance(value, Number) for value in ours.results)
    if not has_figures and ours.shared_names[:1] != theirs.shared_names[:1]:
        return False
    return all(side.results and side.has_its_point for side in (ours, theirs))


class _Overlap(NamedTuple):
    """How much of one conclusion another has too."""

    own_numbers: list[Number]
    own_names: list[str]
    shared_names: list[str]
    results: list[Value]
    """What they share, apart from what was known beforehand."""
    has_its_point: bool

    @classmethod
    def of(cls, conclusion: Conclusion, other: Conclusion) -> "_Overlap":
        exact, stated = {*other.numbers}, _stated_in(other.answer)
        numbers = [
            number
            for number in conclusion.numbers
            if number in exact or any(_same(number, each) for each in other.numbers)
        ]
        names = [n for n in conclusion.names if n in other.names or mentions(other.answer, n)]
        shared: set[Value] = {*numbers, *names}
        repeated = {
            n for n in conclusion.numbers if n in conclusion.given and abs(n.stated) in stated
        }
        own_numbers = [n for n in conclusion.numbers if n not in shared and n not in repeated]
        own_names = [name for name in conclusion.names if name not in shared]
        values: list[Value] = [*conclusion.numbers, *conclusion.names]
        computed = [value for value in values if value not in conclusion.given] or values
        results = [value for value in computed if value in shared]
        return cls(own_numbers, own_names, names, results, _has_the_point(conclusion, shared))


def _has_the_point(conclusion: Conclusion, shared: set[Value]) -> bool:
    """A listing holds many a wrong answer too. Its point comes first, or last, or twice."""
    numbers, names = conclusion.numbers, conclusion.names
    if shared & {*names} and {*names} - shared:
        points: list[Value] = [names[0], *(n for n, times in Counter(numbers).items() if times > 1)]
    elif len({*numbers} - shared) > _MOST_ASIDES:
        points = [numbers[0], numbers[-1], *names[:1]]
    else:
        return True
    return not (conclusion.is_all_output or shared.isdisjoint(points))


def _stated_in(answer: str) -> set[Decimal]:
    return {abs(reading) for figure in figures_in(answer) for reading in figure.readings}


def _same(one: Number, other: Number) -> bool:
    if one.is_percentage != other.is_percentage:
        share, plain = (one, other) if one.is_percentage else (other, one)
        if _same(Number(share.printed.scaleb(-2), share.stated.scaleb(-2)), plain):
            return True
    if one.stated == other.stated and _digits(one.stated) > 2:
        return True
    rough = max(one.printed, other.printed, key=_last_place)
    gap = abs(one.printed - other.printed)
    if gap <= abs(rough) * _NOISE:
        return True
    # 3 may be 2.7 rounded, but is more likely a median beside a mean.
    place = _last_place(rough)
    is_telling = _digits(rough) > (2 if place >= 0 else 1) or place < -1 or gap < _NEXT_TO_NOTHING
    return gap <= Decimal(5).scaleb(place - 1) and (is_telling or one.stated == other.stated)


def _digits(value: Decimal) -> int:
    return len(value.as_tuple().digits)


def _last_place(value: Decimal) -> int:
    return int(value.as_tuple().exponent)
