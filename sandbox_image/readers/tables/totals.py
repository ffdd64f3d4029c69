"""Finds the rows that sum others up, and would double every sum.

Dropping a real row is as bad. So the arithmetic must be unlikely to be chance, and real totals
cover the whole table between them. A formula proves a total. Blanks and a label only add weight.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow.compute as pc

from .cells import Kind
from .grid import Values
from .sums import Chain, Hints, Ledger, Sum

_WORDS = (
    "totals?|(?:sub|sous)-?totals?|sum|summe|gesamt|gesamtsumme|(?:gesamt)?ergebnis|zwischensumme"
    "|insgesamt|totale|totaal|totalt|totaux|somme|suma|summa|razem|celkem|toplam|yhteensä"
    "|итого|всего|[合总總小][计計]|합계|총계|소계"
)
# In bits: enough to be sure, to be likelier than not, and to be worth a doubt.
_SURE, _LIKELY, _POSSIBLE = 10, 6.5, 5
_COLUMNS_WITH_LABELS = 20


class Label(IntEnum):
    NONE = 0
    ENDS_SO = 1
    """As a product's name may."""
    BEGINS_SO = 2
    MEAN = 3
    TOTAL = 4


_PATTERNS = {
    Label.ENDS_SO: rf".*\s(?:{_WORDS})(?:[ :(/].*)?",
    Label.BEGINS_SO: rf"(?:{_WORDS})[ :(/].*|(?:gesamt|sub-?total).*|all(?: \w+s)?|overall|soma",
    Label.MEAN: "(?:average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|平均) ?:?",
    Label.TOTAL: rf"(?:grand |overall )?(?:{_WORDS})(?: general| général)? ?:?",
}
_ANY_LABEL = rf"(?i)^\s*(?:{'|'.join(_PATTERNS.values())})\s*$"
_WEIGHTS = {Label.NONE: 0, Label.ENDS_SO: 0, Label.BEGINS_SO: 4, Label.MEAN: 8, Label.TOTAL: 10}


@dataclass
class Found:
    """Rows are counted among those that were searched."""

    sums: list[Sum] = field(default_factory=list)
    are_above: bool = False
    likely: list[int] = field(default_factory=list)
    """Those of the sums that may be data after all."""
    possible: list[int] = field(default_factory=list)
    """Rows that are no sums of ours, but may be totals."""
    weight: float = 0

    @property
    def rows(self) -> list[int]:
        return sorted(each.row for each in self.sums)


def label_of(text: str) -> Label:
    fitting = (each for each in reversed(_PATTERNS) if re.fullmatch(_PATTERNS[each], text, re.I))
    return next(fitting, Label.NONE)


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
        self.labels, self.has_gaps = _labels(columns), _gaps(columns, kinds)
        self._has_formula = np.zeros(self._count, dtype=bool)
        self._has_formula[list(formulas)] = True
        is_declared, is_mean = self._has_formula.copy(), self.labels == Label.MEAN
        for row in np.flatnonzero((self.labels >= Label.MEAN) & self.has_gaps).tolist():
            is_declared[row] |= label_of(self.name(row)) == self.labels[row]
        is_mean[[row for row, is_a_sum in formulas.items() if not is_a_sum]] = True
        is_labelled = (self.labels > 0) | is_declared
        self._hints = Hints(is_labelled, is_declared, is_mean, self.has_gaps, begins_a_group)

    def name(self, row: int) -> str:
        """Its first label."""
        labelled = np.flatnonzero(self._kinds[row] == Kind.LABEL)[:1]
        is_first = len(labelled) and not (self._kinds[row, : labelled[0]] > Kind.ABSENT).any()
        values = self._columns[labelled[0]] if len(labelled) else None
        text = values.cells.text(values.rows[row]) if values else ""
        return text if is_first else f" {text}"

    def best(self) -> Found:
        found, marked = Found(), np.count_nonzero(self._hints.is_labelled | self.has_gaps)
        for attempt in self._attempts():
            found = attempt if attempt.weight > found.weight else found
            if len(found.sums) >= max(marked, 3) and all(each.fits.any() for each in found.sums):
                break  # every row that stands out is explained
        ledger, known = self._ledger, {*found.rows, *found.possible}
        lines = np.ones(self._count, dtype=bool)
        lines[found.rows] = False
        for row in np.flatnonzero(self._hints.is_declared).tolist():
            if row not in known:  # no reading of the others reached it
                lines[row] = False
                found.sums.append(self._unmatched(row, lines))
        last = self._count - 1
        is_nameless = not (self._kinds[last] == Kind.LABEL).any() and self.has_gaps[last]
        is_marked = self.labels[last] == Label.TOTAL or (self.labels[last] and self.has_gaps[last])
        if lines[last] and last not in known and (is_marked or is_nameless):
            lines[last] = False
            total = self._unmatched(last, lines)
            claimed, largest = abs(ledger.values[last]), np.fmax.reduce(abs(ledger.values[lines]))
            is_near = (claimed > largest) & (abs(claimed - abs(total.expected)) < claimed / 2)
            if is_near.any() and (is_nameless or label_of(self.name(last))):
                found.sums.append(total)
            elif (claimed > largest).any() and is_marked:
                found.possible.append(last)
        return found

    def _unmatched(self, row: int, lines: Any) -> Sum:
        expected = np.nansum(self._ledger.values[lines], axis=0)
        fits = np.isclose(expected, self._ledger.values[row])
        return Sum(row, 0, expected, fits, is_mean=bool(self._hints.is_mean[row]))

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
            rows = np.arange(start + 2, min(self._count, 2000))
            claimed, above = ledger.values[rows], ledger.running(start, len(rows) + 1)[1:]
            less = 2 * ledger.values[start] - above
            fits = (abs(claimed - above) < 0.006) | (abs(claimed - less) < 0.006)
            if (fits & (claimed != 0)).any():
                yield start, range(start + 2, self._count)

    def _judge(self, sums: list[Sum], is_upward: bool) -> Found:
        last = self._count - 1
        rows_left = last - sums[-1].row
        if is_upward:
            sums = [replace(each, row=last - each.row, first=last - each.first) for each in sums]
        # Blanks say little in a table where other rows have them too.
        are_gaps_rare = self.has_gaps.sum() <= 2 * len(sums) - 1
        weights = [self._weight(each, are_gaps_rare) for each in sums]
        is_marked = [bool(self._hints.is_labelled[s.row] | self.has_gaps[s.row]) for s in sums]
        is_complete = not rows_left or (rows_left < 4 and sums[-1].is_of_sums and is_marked[-1])
        # With nothing to mark it, a row inside the table is one of many that might have fitted.
        weight = (
            sum(weights) - 3 * is_marked[: -1 if is_complete else None].count(False) - is_upward
        )
        found = Found(sums, is_upward, weight=weight + 5 * is_complete)
        rows = [each.row for each in sums]
        is_certain = [
            self._hints.is_declared[each.row]
            or (self.labels[each.row] == Label.TOTAL and each.bits > 0)
            for each in sums
        ]
        may_be_a_name = len(sums) == 1 and self.labels[rows[0]] == Label.ENDS_SO
        are_several = (
            len(sums) > 1 and all(is_marked) and weight >= max(2 * _SURE, _LIKELY * len(sums))
        )
        if all(is_certain) or are_several or (is_complete and weight >= max(_SURE, len(sums))):
            found.likely = rows if may_be_a_name and not is_certain[0] else []
            return found
        if is_complete and weight >= max(_LIKELY, len(sums)):
            found.likely = [row for row, sure in zip(rows, is_certain, strict=True) if not sure]
            return found
        stands_out = is_complete or self.labels[rows].all() or (all(is_marked) and weight >= _SURE)
        if weight >= _POSSIBLE * len(sums) and stands_out and not any(is_certain):
            return Found(possible=rows, weight=min(weight, _POSSIBLE) / _POSSIBLE)
        return Found()

    def _weight(self, found: Sum, are_gaps_rare: bool) -> float:
        row = found.row
        if not found.fits.any():
            return 1
        weight = _WEIGHTS[Label(self.labels[row])] + 10 * self._has_formula[row]
        weight += self.has_gaps[row] * (4 if are_gaps_rare else 1)
        if not self._hints.is_labelled[row] and not self.has_gaps[row]:  # it describes one thing
            described = np.isin(self._kinds[row], (Kind.LABEL, Kind.DATE)).sum()
            weight -= 2 * np.clip(described - 1, 0, 2)
        # Such as "North Total", below rows that say North.
        name, neighbour = self.name(row).strip(), self.name(found.first).strip()
        names_its_group = len(neighbour) > 1 and name != neighbour and neighbour in name.split(" ")
        return float(found.bits + weight + 4 * names_its_group)


def _labels(columns: list[Values]) -> Any:
    labels = np.zeros(len(columns[0].rows), dtype=np.uint8)
    for values in [each for each in columns if each.count(Kind.LABEL)][:_COLUMNS_WITH_LABELS]:
        shapes = values.shapes(Kind.LABEL)
        matching = shapes.filter(pc.match_substring_regex(shapes, _ANY_LABEL)).to_pylist()
        by_label = {shape: label_of(shape.strip()) for shape in matching}
        for label in set(by_label.values()):
            rows = values.have_shape([shape for shape in matching if by_label[shape] == label])
            if rows.mean() <= 0.6:
                labels[rows] = np.maximum(labels[rows], label)
    return labels


def _gaps(columns: list[Values], kinds: Any) -> Any:
    """The rows that leave a cell blank which most rows fill, or have a word among values."""
    gaps = np.zeros(len(kinds), dtype=bool)
    for at, values in enumerate(columns):
        if 0 < values.count(Kind.EMPTY) <= 0.5 * len(kinds):
            gaps |= kinds[:, at] == Kind.EMPTY
        if 0 < values.count(Kind.LABEL) <= values.count(Kind.NUMBER, Kind.DATE):
            gaps |= kinds[:, at] == Kind.LABEL
    return gaps
