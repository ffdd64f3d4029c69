"""Finds the rows that sum others up, and would double every sum.

Dropping a real row is as bad. So the arithmetic must be unlikely to be chance, and real totals
cover the whole table between them. A formula proves a total. Blanks and a label only add weight.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import durations
from .cells import Kind
from .grid import Values
from .marks import Label, gaps_in, label_of, labels_in, name_of
from .sums import Chain, Hints, Ledger, Sum

# In bits: enough to be sure, to be likelier than not, and to be worth a doubt.
_SURE, _LIKELY, _POSSIBLE = 10, 6.5, 5
# A row that nothing marks may add up by design, as a budget that spends a salary does.
_SURE_UNMARKED, _LIKELY_UNMARKED = 15, 11.5
_WEIGHTS = {Label.NONE: 0, Label.ENDS_SO: 0, Label.BEGINS_SO: 4, Label.MEAN: 8, Label.TOTAL: 10}
_MOST_ROWS_BELOW, _MANY_TOTALS = 8, 50


@dataclass
class Found:
    """Rows are counted among those that were searched."""

    sums: list[Sum] = field(default_factory=list)
    likely: list[int] = field(default_factory=list)
    """Those of the sums that may be data after all."""
    possible: list[int] = field(default_factory=list)
    """Rows that are no sums of ours, but may be totals."""
    weight: float = 0

    @property
    def rows(self) -> list[int]:
        return sorted(each.row for each in self.sums)


class Search:
    def __init__(
        self,
        columns: list[Values],
        kinds: Any,
        amounts: Any,
        formulas: dict[int, bool],
        begins_a_group: Any,
    ) -> None:
        """`formulas` has the rows that sum up their own columns, and whether by adding."""
        self._columns, self._kinds, self._count = columns, kinds, len(kinds)
        self._ledger = Ledger.of(amounts.T)
        self._labels, self.has_gaps = labels_in(columns), gaps_in(columns, kinds)
        self._has_formula = np.zeros(self._count, dtype=bool)
        self._has_formula[list(formulas)] = True
        is_declared, is_mean = self._has_formula.copy(), self._labels == Label.MEAN
        for row in np.flatnonzero((self._labels >= Label.MEAN) & self.has_gaps).tolist():
            is_declared[row] |= self._begins_with_its_label(row)
        others = [row for row, is_a_sum in formulas.items() if not is_a_sum] + self._companions()
        is_mean[others] = is_declared[others] = True
        is_labelled = (self._labels > 0) | is_declared
        self._hints = Hints(is_labelled, is_declared, is_mean, self.has_gaps, begins_a_group)
        self._is_marked, self._gap_count = is_labelled | self.has_gaps, int(self.has_gaps.sum())

    def name(self, row: int) -> str:
        return name_of(row, self._columns, self._kinds)

    def best(self) -> Found:
        found, marked = Found(), max(int(self._is_marked.sum()), _MANY_TOTALS)
        for attempt in self._attempts() if len(self._ledger.units) else ():
            found = attempt if attempt.weight > found.weight else found
            if len(found.sums) >= marked and all(each.fits.any() for each in found.sums):
                break  # every row that stands out is explained
        is_a_line = np.ones(self._count, dtype=bool)
        is_a_line[found.rows] = False
        unreached = np.flatnonzero(self._hints.is_declared & is_a_line)
        is_a_line[unreached] = False
        if len(unreached):
            sums = np.nansum(self._ledger.values[is_a_line], axis=0)
            found.sums += [self._unmatched(row, sums) for row in unreached.tolist()]
        found.possible = [row for row in found.possible if is_a_line[row]]
        if len(self._ledger.units):
            self._add_the_rows_below(found, is_a_line)
            if is_a_line[-1] and not found.possible:
                self._doubt_the_last_row(found, is_a_line)
        return found

    def _begins_with_its_label(self, row: int) -> bool:
        first = self._kinds[row][self._kinds[row] > Kind.ABSENT][:1]
        return bool((first == Kind.LABEL).all() and label_of(self.name(row)) == self._labels[row])

    def _companions(self) -> list[int]:
        """Rows such as a count, if one follows every total."""
        below = np.flatnonzero(self._labels[:-1] == Label.TOTAL) + 1
        below = below[self._labels[below] != Label.TOTAL]
        are_alike = len(below) > 1 and self.has_gaps[below].all()
        return below.tolist() if are_alike and len({*map(self.name, below)}) == 1 else []

    def _unmatched(self, row: int, sums: Any) -> Sum:
        fits = np.isclose(sums, self._ledger.values[row])
        return Sum(row, 0, sums, fits, is_mean=bool(self._hints.is_mean[row]))

    def _add_the_rows_below(self, found: Found, is_a_line: Any) -> None:
        """What follows a total of everything, such as a tax or a maximum, is not data."""
        near_the_end = range(max(self._count - _MOST_ROWS_BELOW - 1, 2), self._count)
        sums = (each for each in found.sums if not each.first and each.row not in found.likely)
        for total in (each for each in sums if each.row in near_the_end):
            below = [row for row in range(total.row, self._count) if is_a_line[row]]
            lines = self._ledger.values[: total.row][is_a_line[: total.row]]
            if not len(lines):
                continue
            unsure = [
                r for r in below if not (self._is_marked[r] or self._is_a_statistic(r, lines))
            ]
            is_final = total.row == found.rows[-1] and len(below) <= len(lines)
            is_final &= bool(total.is_mean or self._labels[total.row] == Label.TOTAL)
            if not unsure or is_final:
                nothing = self._ledger.units < 0
                found.sums += [Sum(row, 0, total.expected, nothing, is_mean=True) for row in below]
                found.likely += unsure
                is_a_line[below] = False
                return

    def _is_a_statistic(self, row: int, lines: Any) -> bool:
        claimed = self._ledger.values[row]
        statistics = [
            each(lines, axis=0) for each in (np.nanmin, np.nanmax, np.nanmedian, np.nanmean)
        ]
        statistics += [np.nanstd(lines, axis=0, ddof=1), np.isfinite(lines).sum(axis=0)]
        return any(
            (np.isclose(claimed, each, rtol=0.01) | np.isnan(claimed)).all() for each in statistics
        )

    def _doubt_the_last_row(self, found: Found, is_a_line: Any) -> None:
        """It may be called a total, or have no name, although it does not add up."""
        last = self._count - 1
        is_nameless = self.has_gaps[last] and not (self._kinds[last] == Kind.LABEL).any()
        is_called_so = self._labels[last] == Label.TOTAL and self._begins_with_its_label(last)
        if not (is_nameless or is_called_so or (self._labels[last] and self.has_gaps[last])):
            return
        is_a_line[last] = False
        if not len(lines := self._ledger.values[is_a_line]):
            return
        total, claimed = (
            self._unmatched(last, np.nansum(lines, axis=0)),
            abs(self._ledger.values[last]),
        )
        is_largest = claimed > np.fmax.reduce(abs(lines))
        is_near = is_largest & (abs(claimed - abs(total.expected)) < claimed / 2)
        if is_called_so and not is_largest.any():  # as below a pivot table of means
            found.sums.append(replace(total, is_mean=True))
            found.likely.append(last)
        elif is_called_so or (is_near.any() and (is_nameless or self._begins_with_its_label(last))):
            found.sums.append(total)
        elif is_largest.any() and not is_nameless:
            found.possible.append(last)

    def _attempts(self) -> Iterator[Found]:
        for is_upward in (False, True):
            ledger, hints = self._ledger, self._hints
            if is_upward:
                ends_a_group = np.roll(hints.begins_a_group, -1)
                hints = Hints(*(each[::-1] for each in hints._replace(begins_a_group=ends_a_group)))
                ledger = ledger.upward
            for start, candidates in self._candidates(ledger, hints):
                chain = Chain(ledger, hints, start).follow(candidates)
                # A grand total may stand at the other end from the subtotals.
                if start and chain.sums and (whole := chain.whole(0)):
                    yield self._judge([whole, *chain.sums], is_upward)
                elif chain.sums and not start:
                    yield self._judge(chain.sums, is_upward)

    def _candidates(self, ledger: Ledger, hints: Hints) -> Iterator[tuple[int, Any]]:
        """A chance match spoils a chain, so several sets of rows are tried, from two starts."""
        masks = (
            hints.is_declared,
            hints.is_labelled,
            hints.has_gaps,
            hints.is_labelled | hints.has_gaps,
        )
        marked = {each.tobytes(): each for each in map(np.flatnonzero, masks) if len(each)}
        yield 0, [self._count - 1]
        for start in (0, 1):
            yield from ((start, rows) for rows in marked.values())
            rows = np.arange(start + 1, min(self._count, 2000))
            claimed, above = ledger.values[rows], ledger.running(start, len(rows))
            less = 2 * ledger.values[start] - above
            fits = np.isclose(claimed, above, 1e-3, 0.006) | (abs(claimed - less) < 0.006)
            if (fits & (claimed != 0)).any():
                yield start, range(start + 1, self._count)

    def _judge(self, sums: list[Sum], is_upward: bool) -> Found:
        last = self._count - 1
        left = self._is_marked[:: -1 if is_upward else 1][sums[-1].row + 1 :]
        if is_upward:
            sums = [replace(each, row=last - each.row, first=last - each.first) for each in sums]
        rows = [each.row for each in sums]
        is_marked = self._is_marked[rows]
        if any(self._has_its_own_day(row) for row in np.array(rows)[~is_marked].tolist()):
            return Found()
        is_closed = len(left) <= _MOST_ROWS_BELOW and (sums[-1].is_of_sums or left.all())
        is_complete = not len(left) or bool(is_closed and is_marked[-1])
        # With nothing to mark it, a row inside the table is one of many that might have fitted.
        inside = [
            each for each in sums[: -1 if is_complete else None] if not self._is_marked[each.row]
        ]
        weight = sum(self._weight(each, len(sums)) for each in sums) - is_upward
        weight -= 3 * sum(not each.is_of_sums for each in inside)
        unsure = [each.row for each in sums if not self._is_certain(each)]
        found = Found(sums, weight=weight + 5 * is_complete)
        if len(unsure) == len(sums) and all(each.bits <= 0 for each in sums):
            return Found()  # each only repeats a value
        if not unsure or self._is_sure(sums, weight, is_complete):
            return found
        enough = _LIKELY if is_marked.any() else _LIKELY_UNMARKED
        is_enough = weight >= enough * (1 if is_complete else len(sums) + 1)
        has_names = all(self.name(row) or self.has_gaps[row] for row in rows)
        if is_enough and has_names and (is_complete or len(sums) > 1) and weight >= len(sums):
            return replace(found, likely=unsure)
        stands_out = (
            is_complete or self._labels[rows].all() or (is_marked.all() and weight >= _SURE)
        )
        if weight >= _POSSIBLE * len(sums) and stands_out and len(unsure) == len(sums):
            return Found(possible=rows, weight=1)
        return Found()

    def _has_its_own_day(self, row: int) -> bool:
        """Then it is an event, such as a payout that settles the rows above."""
        dated = (self._columns[at] for at in np.flatnonzero(self._kinds[row] == Kind.DATE))
        return not all(map(durations.are_clocks, dated))

    def _is_certain(self, found: Sum) -> bool:
        is_called_so = self._labels[found.row] >= Label.MEAN and found.bits > 0
        return bool(self._hints.is_declared[found.row] or is_called_so)

    def _is_sure(self, sums: list[Sum], weight: float, is_complete: bool) -> bool:
        marked = sum(bool(self._is_marked[each.row]) for each in sums)
        if len(sums) == 1:
            enough = _SURE if marked else _SURE_UNMARKED + 3 * (sums[0].row == 0)
            return is_complete and weight >= enough and self._labels[sums[0].row] != Label.ENDS_SO
        if is_complete:
            return weight >= max(_SURE, len(sums))
        return weight >= max(2 * _SURE, (_LIKELY if 2 * marked > len(sums) else _SURE) * len(sums))

    def _weight(self, found: Sum, count: int) -> float:
        row = found.row
        if not found.fits.any():
            return 1
        weight = _WEIGHTS[Label(self._labels[row])] + 10 * self._has_formula[row]
        # Blanks say little in a table where other rows have them too.
        weight += self.has_gaps[row] * (4 if self._gap_count < 2 * count else 1)
        if not self._is_marked[row]:  # with several labels, it describes one thing
            weight -= 3 * np.clip((self._kinds[row] == Kind.LABEL).sum() - 1, 0, 2)
        # Such as "North Total", below rows that say North.
        name, neighbour = self.name(row), self.name(found.first)
        names_its_group = len(neighbour) > 1 and name != neighbour and neighbour in name.split(" ")
        return float(found.bits + weight + 4 * names_its_group)
