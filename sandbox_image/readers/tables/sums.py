"""Finds the rows that equal a sum of other rows, and weighs how unlikely that is to be chance."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

_MOST_MISSES = 300
_LONGEST_PART = 200
_COST_OF_A_MISFIT = 1.5


class Ledger(NamedTuple):
    """A table's amounts, in the order in which they are read: downward or upward."""

    values: Any
    units: Any
    """For each column, the greatest amount of which all of its values are multiples."""

    @classmethod
    def of(cls, values: Any) -> "Ledger":
        sample = np.nan_to_num(values[:1000], posinf=0, neginf=0).clip(-1e12, 1e12)
        units = np.gcd.reduce(np.round(sample * 1e4).astype(np.int64)) / 1e4
        return cls(values, np.maximum(units, 1e-4))

    @property
    def upward(self) -> "Ledger":
        return Ledger(self.values[::-1], self.units)

    def between(self, first: int, end: int) -> Any:
        rows = self.values[first:end]
        sums = rows.sum(axis=0)
        return np.nansum(rows, axis=0) if np.isnan(sums).any() else sums

    def running(self, first: int, count: int) -> Any:
        return np.nancumsum(self.values[first : first + count], axis=0)


@dataclass
class Sum:
    row: int
    first: int
    """The first row that it covers."""
    expected: Any
    """What those rows come to, in each column."""
    fits: Any
    """For each column, whether it says so."""
    bits: float = 0
    """Each halves the chance of a coincidence."""
    is_of_sums: bool = False
    is_a_difference: bool = False
    is_mean: bool = False
    """Or anything else that is not meant to add up."""


class Hints(NamedTuple):
    """Each has a truth value for every row."""

    is_labelled: Any
    is_declared: Any
    """It is a total even if it does not add up."""
    is_mean: Any
    has_gaps: Any
    begins_a_group: Any


class _Group(NamedTuple):
    value: Any
    running: Any
    """The sum of the groups up to and including this one."""
    first: int
    depth: int
    alike: int
    """How many groups of this depth there are in a row, up to here."""


class _Option(NamedTuple):
    expected: Any
    first: int
    groups: int = 0
    cost: float = 0
    is_a_difference: bool = False


class Chain:
    """Reads down the rows. Each total closes the rows and the totals that it covers."""

    def __init__(self, ledger: Ledger, hints: Hints, start: int = 0) -> None:
        self._ledger, self._hints = ledger, hints
        self._open: list[_Group] = []
        self._start = self._top = start
        self._heads = np.flatnonzero(hints.begins_a_group)
        self._lines, self._sum_of_lines = 0, np.zeros(len(ledger.units))
        self._summed: tuple[int, int, Any] = start, start, 0
        self._singles = 0
        self.sums: list[Sum] = []

    def follow(self, candidates: Any) -> "Chain":
        misses, at = 0, 0
        while at < len(candidates):
            row = int(candidates[at])
            found = row > self._top and self._take(row, may_wait=len(candidates) > 1)
            misses = 0 if found else misses + 1
            at = max(at + 1, len(candidates) - 1) if misses > _MOST_MISSES else at + 1
        return self

    def whole(self, row: int) -> Sum | None:
        """Try a row from outside the chain as the sum of all of it."""
        found = self._weigh(
            row, [_Option(self._sum_of(len(self._open)), self._top, len(self._open))]
        )
        return found and found[0]

    def _take(self, row: int, may_wait: bool) -> bool:
        if self._hints.is_mean[row] and (mean := self._as_a_mean(row)):
            self._close(row, None)
            self.sums.append(mean)
            return True
        found = self._weigh(row, list(self._options(row)))
        if self._hints.is_labelled[row] and not (found and self._misfits(row, found[0].fits) == 0):
            found = self._weigh(row, [*self._options(row), *self._parts(row)])
        if (
            found
            and not self._hints.is_labelled[row]
            and may_wait
            and self._fits_later(row, *found)
        ):
            return False
        if not found and self._hints.is_declared[row]:
            groups = len(self._open) if row == self._start else 0
            option = _Option(self._sum_of(groups) + self._loose(row), self._first(groups), groups)
            found = Sum(row, option.first, option.expected, self._ledger.units < 0), option
        if found:
            self._close(row, found[1])
            self.sums.append(found[0])
        return bool(found)

    def _loose(self, row: int) -> Any:
        """The sum of the rows since the last total. Rows are mostly asked for in order."""
        start, end, total = self._summed
        if start != self._start or row < end:
            end, total = self._start, 0
        self._summed = self._start, row, total + self._ledger.between(end, row)
        return self._summed[2]

    def _sum_of(self, groups: int) -> Any:
        if not groups:
            return 0 * self._ledger.units
        return self._open[-1].running - self._open[-groups].running + self._open[-groups].value

    def _first(self, groups: int) -> int:
        return self._open[-groups].first if groups else self._start

    def _options(self, row: int) -> Iterator[_Option]:
        ledger, start, loose, count = self._ledger, self._start, self._loose(row), len(self._open)
        if row > start:
            yield _Option(loose, start)
        place = int(np.searchsorted(self._heads, row))
        if place and (head := int(self._heads[place - 1])) > start:
            yield _Option(ledger.between(head, row), head)
        alike = self._open[-1].alike if count else 0
        for groups in {1, 2, 3, alike, alike + 1, count} - {0}:
            if groups <= count:
                yield _Option(self._sum_of(groups) + loose, self._first(groups), groups)
        # Such as a profit, which is the first of some groups less the others.
        for groups in range(1, min(count, 3) + 1):
            first, *rest = [each.value for each in self._open[-groups:]] + [loose] * (row > start)
            for signs in list(itertools.product((1, -1), repeat=len(rest)))[1:]:
                difference = first + sum(s * each for s, each in zip(signs, rest, strict=True))
                yield _Option(difference, self._first(groups), groups, 1, True)
        if count and row == start:  # a cost, as its effect on the profit
            yield _Option(-self._open[-1].value, self._first(1), 1, 1, True)
        if not count and 1 < row - start < 10:
            yield _Option(2 * ledger.between(start, start + 1) - loose, start, 0, 5, True)

    def _parts(self, row: int) -> Iterator[_Option]:
        """The last few of the rows since the last total."""
        count = min(max(row - self._start - 1, 0), _LONGEST_PART)
        parts = self._ledger.upward.running(len(self._ledger.values) - row, count)
        return (_Option(part, row - n, 0, 2) for n, part in enumerate(parts[1:], 2))

    def _weigh(self, row: int, options: list[_Option]) -> tuple[Sum, _Option] | None:
        claimed, units = self._ledger.values[row], self._ledger.units
        if not options:
            return None
        errors = abs(np.array([each.expected for each in options]) - claimed)
        fits = errors <= np.minimum(0.0051, 1e-3 * abs(claimed)) + 1e-11 * abs(claimed)
        # Its rows may be rounded.
        counts = abs(row - np.array([each.first for each in options]))[:, None]
        steps = np.minimum(10 ** np.floor(np.log10(units)), 1).clip(0.01)
        most = 0.005 if self._hints.is_labelled[row] else 0.0005
        fits |= errors <= np.minimum(steps * (counts + 1) / 2 * (counts > 1), most * abs(claimed))
        fits &= claimed != 0
        weighed = (
            (self._sum(row, options[at], fits[at], errors[at]), options[at])
            for at in np.flatnonzero(fits.any(axis=1))
        )
        best = max(weighed, key=lambda pair: (pair[0].fits.sum(), pair[0].bits), default=None)
        if (
            not best
            or best[0].bits > 0
            or self._hints.is_labelled[row]
            or self._hints.has_gaps[row]
        ):
            return best
        # A group may have a single row, but most rows that repeat the one above are just data.
        is_single = best[1].first == row - 1 and not self._misfits(row, best[0].fits)
        self._singles += is_single
        return best if is_single and self._singles <= 1 + len(self.sums) / 2 else None

    def _sum(self, row: int, option: _Option, fits: Any, errors: Any) -> Sum:
        ledger = self._ledger
        claimed = ledger.values[row, fits]
        end = row if row > option.first else len(ledger.values)
        terms = np.nan_to_num(ledger.values[max(option.first, end - 1000) : end, fits])
        bits = np.log2(abs(claimed) / np.maximum(ledger.units[fits], 2 * errors[fits])).clip(0, 20)
        # A row among others is seldom as large as several of them together.
        counts = np.count_nonzero(terms, axis=0)
        has_one_sign = (terms * claimed >= 0).all(axis=0)
        if not (option.groups or option.cost):
            bits += np.where(counts > 2, np.minimum(2 * counts - 2, 8) / (2 - has_one_sign), 0)
        bits[np.isclose(terms, claimed, rtol=0.005).any(axis=0)] = 0  # it may only repeat a value
        misfits = self._misfits(row, fits)
        cost = option.cost + _COST_OF_A_MISFIT * misfits * (not self._hints.is_labelled[row])
        # Columns that are in proportion, or the same, are no separate evidence.
        _, own = np.unique((terms[-5:] / claimed).round(3), axis=1, return_index=True)
        weight = float(bits.max() + max(bits[own].sum(), bits.max())) / 2 - cost
        return Sum(
            row,
            option.first,
            option.expected,
            fits,
            weight,
            bool(option.groups),
            option.is_a_difference,
        )

    def _misfits(self, row: int, fits: Any) -> int:
        return int(np.count_nonzero(np.nan_to_num(self._ledger.values[row, ~fits])))

    def _fits_later(self, row: int, found: Sum, option: _Option) -> bool:
        """In 100, 200, 300, 600 the third is no total."""
        later = self._ledger.values[row + 1 : row + 50]
        fits = np.isclose(later, option.expected + self._ledger.running(row, len(later)))
        return not option.groups and bool(fits[:, found.fits].all(axis=1).any())

    def _as_a_mean(self, row: int) -> Sum | None:
        lines = self._lines + row - self._start
        mean = (self._sum_of_lines + self._loose(row)) / max(lines, 1)
        fits = np.isclose(self._ledger.values[row], mean, rtol=0.005)
        is_one = fits.any() or self._hints.is_declared[row]
        return Sum(row, self._top, mean, fits, 5, is_mean=True) if is_one else None

    def _close(self, row: int, option: _Option | None) -> None:
        self._lines += row - self._start
        self._sum_of_lines = self._sum_of_lines + self._loose(row)
        left_over = row if option is None else option.first
        if left_over > self._start:
            self._push(self._loose(left_over), self._start, 0)
        if option:
            covered = self._open[len(self._open) - option.groups :]
            del self._open[len(self._open) - option.groups :]
            claimed = self._ledger.values[row]
            value = np.where(np.isnan(claimed), option.expected, claimed)
            self._push(value, option.first, max((each.depth + 1 for each in covered), default=0))
        self._start = row + 1

    def _push(self, value: Any, first: int, depth: int) -> None:
        last = self._open[-1] if self._open else None
        alike = last.alike + 1 if last and last.depth == depth else 1
        self._open.append(_Group(value, value + (last.running if last else 0), first, depth, alike))
