"""How far chance alone could have moved an accuracy, or the difference between two."""

from collections.abc import Iterable
from math import comb, sqrt
from statistics import NormalDist

from interpreter.core.record import Record
from interpreter.evaluation.log import Score

_Z = NormalDist().inv_cdf(0.975)


class Comparison(Record):
    """Two contenders, on the tasks that both have done."""

    tasks: int
    only_first: int
    """How many the first got right and the second wrong."""
    only_second: int
    difference: float
    """The first's accuracy less the second's."""
    interval: tuple[float, float]
    """The difference's 95% interval, by Agresti and Min's method for pairs."""
    p_value: float
    """Of the exact, two-sided sign test."""


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    """The 95% interval of an accuracy."""
    centre = (right + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * sqrt(right * (count - right) / count + _Z**2 / 4) / (count + _Z**2)
    return max(centre - margin, 0), min(centre + margin, 1)


def compare(first: Iterable[Score], second: Iterable[Score]) -> Comparison:
    others = {score.task: score.right for score in second}
    pairs = [(score.right, others[score.task]) for score in first if score.task in others]
    wins, losses = pairs.count((True, False)), pairs.count((False, True))
    padded = len(pairs) + 2  # half a task is added to each of the four outcomes
    centre = (wins - losses) / padded
    margin = _Z * sqrt(wins + losses + 1 - (wins - losses) ** 2 / padded) / padded
    tail = sum(comb(wins + losses, fewer) for fewer in range(min(wins, losses) + 1))
    return Comparison(
        tasks=len(pairs),
        only_first=wins,
        only_second=losses,
        difference=(wins - losses) / max(len(pairs), 1),
        interval=(max(centre - margin, -1), min(centre + margin, 1)),
        p_value=min(2 * tail / 2 ** (wins + losses), 1),
    )
