"""Decides which rows of a table are totals or balances, and says whether they add up."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..plan import Choice, Doubt
from ..wording import figure, joined, quoted
from . import balances, durations, totals
from .cells import Kind
from .decimals import Decimal
from .grid import Values
from .groups import Span
from .regions import kinds_in
from .sheet import Sheet
from .sums import Sum

_MOST_AMOUNTS, _MOST_DOUBTS, _LONGEST_TIMESHEET = 30, 3, 5_000


@dataclass
class Summaries:
    """Rows are counted as in the grid."""

    totals: list[Span] = field(default_factory=list)
    subtotals: list[Span] = field(default_factory=list)
    """Those of the totals that cover only rows of data."""
    additions: list[Span] = field(default_factory=list)
    """Those that only add."""
    balances: list[int] = field(default_factory=list)
    reconciled: list[str] = field(default_factory=list)
    failures: int = 0
    """How many do not add up."""
    proven_numbers: set[str] = field(default_factory=set)
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def rows(self) -> list[int]:
        return sorted({*(row for row, _ in self.totals), *self.balances})


class Finder:
    def __init__(
        self, sheet: Sheet, columns: range, named: dict[str, Values], marks: list[Decimal]
    ) -> None:
        self._sheet, self._columns, self._values = sheet, columns, list(named.values())
        self._rows, self._named, self._marks = self._values[0].rows, named, marks
        numeric = [at for at, each in enumerate(self._values) if _holds_amounts(each)]
        is_short = len(self._rows) <= _LONGEST_TIMESHEET
        timed = [
            at for at, each in enumerate(self._values) if is_short and durations.are_clocks(each)
        ]
        chosen = sorted({*numeric, *timed})[:_MOST_AMOUNTS]
        self._names = [list(named)[at] for at in chosen]
        self._amounts = np.empty((len(chosen), len(self._rows)))

        def parse(place: int) -> None:
            if (at := chosen[place]) in numeric:
                self._values[at].numbers(marks[at].mark, out=self._amounts[place])
            else:
                self._amounts[place] = durations.as_numbers(self._values[at])

        sheet.grid.map(parse, list(range(len(chosen))))

    def find(self, headings: Any, keep: bool | None) -> Summaries:
        if keep or len(self._rows) < 2:
            return Summaries()
        kinds = kinds_in(self._sheet.grid, self._rows, self._columns)
        begins = np.zeros(len(self._rows) + 1, dtype=bool)
        begins[np.searchsorted(self._rows, headings)] = True
        if self._rows[-1] - self._rows[0] >= len(self._rows):
            begins[1:-1] |= np.diff(self._rows) > 1
        search = totals.Search(self._values, kinds, self._amounts, self._formulas(), begins[:-1])
        is_dated = any(each.mostly(Kind.DATE) for each in self._values)
        amounts = dict(zip(self._names, self._amounts, strict=True))
        if rows := balances.find(amounts, search.has_gaps, search.name if is_dated else None):
            # A statement may have totals too.
            rest = np.delete(self._rows, rows)
            named = {name: Values(each.cells, rest) for name, each in self._named.items()}
            summaries = Finder(self._sheet, self._columns, named, self._marks).find(headings, keep)
            summaries.balances += self._rows[rows].tolist()
            return summaries
        found = search.best()
        summaries = self._summaries(found, search)
        if keep is False:
            summaries.totals += [(int(self._rows[at]),) * 2 for at in found.possible]
        elif doubt := self._doubt(found):
            summaries.doubts.append(doubt)
        return summaries

    def _formulas(self) -> dict[int, bool]:
        grid, found = self._sheet.grid, dict[int, bool]()
        for column in self._columns if self._sheet.summaries else ():
            own = self._sheet.summaries.get(grid.keys[column], {})
            places = (
                np.flatnonzero(np.isin(grid.numbers[self._rows], list(own))).tolist() if own else []
            )
            if len(places) <= 0.7 * len(self._rows):  # or the whole column is worked out so
                found |= {
                    at: own[grid.numbers[self._rows[at]]] or found.get(at, False) for at in places
                }
        return found

    def _summaries(self, found: totals.Found, search: totals.Search) -> Summaries:
        summaries = Summaries()
        for each in found.sums:
            span = int(self._rows[each.row]), int(self._rows[each.first])
            summaries.totals.append(span)
            summaries.proven_numbers |= {*np.array(self._names, object)[each.fits]}
            if each.is_mean:
                continue
            summaries.subtotals += [] if each.is_of_sums else [span]
            summaries.additions += [] if each.is_a_difference else [span]
            if (column := self._failing_column(each)) is not None:
                summaries.failures += 1
                summaries.doubts += [self._failure(each, column, found)][
                    : _MOST_DOUBTS - len(summaries.doubts)
                ]
            elif each.fits.any():
                summaries.reconciled.append(search.name(each.row) or f"row {span[0] + 1:,}")
        return summaries

    def _failing_column(self, total: Sum) -> int | None:
        """A value among those that it covers may be their mean, or a rate."""
        low, high = sorted((total.first, total.row))
        for at in np.flatnonzero(~total.fits).tolist():
            claimed, terms = self._amounts[at][total.row], self._amounts[at][low : high + 1]
            others = terms[1:] if total.row == low else terms[:-1]
            others = others[~np.isnan(others)]
            if np.isnan(claimed) or not len(others) or np.isclose(claimed, total.expected[at]):
                continue
            if not total.fits.any() or not others.min() <= claimed <= others.max():
                return int(at)
        return None

    def _failure(self, total: Sum, column: int, found: totals.Found) -> Doubt:
        says = f"{self._row(total.row)} says {figure(self._amounts[column][total.row])}"
        said = (
            f"{says} for {quoted(self._names[column])}, but its rows add up to "
            f"{figure(total.expected[column])}. It is left out as a total. Check the file."
        )
        if total.fits.any():  # its other columns show that it is a total
            return Doubt(said, columns=[self._names[column]])
        return Doubt(said, self._choices(found.rows, column))

    def _doubt(self, found: totals.Found) -> Doubt | None:
        if not (rows := found.possible or found.likely):
            return None
        column = int(np.argmax(np.nan_to_num(abs(self._amounts[:, rows[0]]))))
        choices = self._choices([*found.rows, *found.possible], column)
        which = self._row(rows[0]) + (f", and {len(rows) - 1:,} more like it," if rows[1:] else "")
        if not found.possible:
            return Doubt(f"{which} looks like a total, and is left out. It may be data.", choices)
        kept = Choice(
            "It is data", self._sum(column, found.rows), {} if found.sums else {"keep_totals": True}
        )
        return Doubt(f"{which} may be a total. It is kept.", [kept, choices[0]])

    def _choices(self, rows: list[int], column: int) -> list[Choice]:
        return [
            Choice("It is a total", self._sum(column, rows), {"keep_totals": False}),
            Choice("Keep every row", self._sum(column, []), {"keep_totals": True}),
        ]

    def _sum(self, column: int, without: list[int]) -> str:
        total = np.nansum(np.delete(self._amounts[column], without))
        return f"{quoted(self._names[column])} sums to {figure(total)}"

    def _row(self, at: int) -> str:
        grid, row = self._sheet.grid, self._rows[at]
        return (
            f"Row {grid.numbers[row] + 1:,} ({quoted(joined(grid.row(row, self._columns[:30])))})"
        )


def _holds_amounts(values: Values) -> bool:
    return values.count(Kind.NUMBER) > values.count(Kind.LABEL, Kind.DATE)
