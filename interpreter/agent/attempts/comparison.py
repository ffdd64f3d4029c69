"""Decides whether two tries computed the same, and which of several has the most support."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from interpreter.agent.attempts.findings import Finding, Number, Value, mentions
from interpreter.agent.checks.figures import figures_in

# An answer may give a little context that another leaves out, such as a count beside a mean.
_MOST_ASIDES = 2
_NOISE, _NEXT_TO_NOTHING = Decimal("1e-9"), Decimal("5e-5")


class Vote(NamedTuple):
    """What counts of a finished try."""

    finding: Finding | None
    has_an_answer: bool = True
    has_run_code: bool = True
    warnings: int = 0


def winner(votes: Sequence[Vote]) -> int:
    """Its place among them. Of equals it is the earliest."""

    def merit(at: int) -> tuple[int, bool, bool, int]:
        vote = votes[at]
        support = len(supporters(votes, at)) if vote.finding else 0
        return support, vote.has_an_answer, vote.has_an_answer and vote.has_run_code, -vote.warnings

    return max(range(len(votes)), key=merit)


def supporters(votes: Sequence[Vote], at: int) -> list[int]:
    """That try, and those that agree with it and with each other."""
    if not (finding := votes[at].finding):
        return [at] if votes[at].has_an_answer else []
    group = {at: finding}
    for place, vote in enumerate(votes):
        if vote.finding and all(agree(vote.finding, member) for member in group.values()):
            group[place] = vote.finding
    return sorted(group)


def agree(one: Finding, other: Finding) -> bool:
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
    """How much of one finding another has too."""

    own_numbers: list[Number]
    own_names: list[str]
    shared_names: list[str]
    results: list[Value]
    """What they share, apart from what was known beforehand."""
    has_its_point: bool

    @classmethod
    def of(cls, finding: Finding, other: Finding) -> "_Overlap":
        exact, stated = {*other.numbers}, _stated_in(other.answer)
        numbers = [
            number
            for number in finding.numbers
            if number in exact or any(_same(number, each) for each in other.numbers)
        ]
        names = [n for n in finding.names if n in other.names or mentions(other.answer, n)]
        shared: set[Value] = {*numbers, *names}
        repeated = {n for n in finding.numbers if n in finding.given and abs(n.stated) in stated}
        own_numbers = [n for n in finding.numbers if n not in shared and n not in repeated]
        own_names = [name for name in finding.names if name not in shared]
        values: list[Value] = [*finding.numbers, *finding.names]
        computed = [value for value in values if value not in finding.given] or values
        results = [value for value in computed if value in shared]
        return cls(own_numbers, own_names, names, results, _has_the_point(finding, shared))


def _has_the_point(finding: Finding, shared: set[Value]) -> bool:
    """A listing holds many a wrong answer too. Its point comes first, or last, or twice."""
    numbers, names = finding.numbers, finding.names
    if shared & {*names} and {*names} - shared:
        points: list[Value] = [names[0], *(n for n, times in Counter(numbers).items() if times > 1)]
    elif len({*numbers} - shared) > _MOST_ASIDES:
        points = [numbers[0], numbers[-1], *names[:1]]
    else:
        return True
    return not (finding.is_all_output or shared.isdisjoint(points))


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
