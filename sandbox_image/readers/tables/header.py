"""Finds the rows that name a table's columns, below any titles."""

import re
import statistics
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from ..plan import Choice, Doubt
from ..wording import joined, listed, quoted
from . import numerals
from .cells import Kind
from .grid import Grid
from .regions import Region, kinds_in, names_periods

_ROWS_TO_LOOK_AT, _DEEPEST = 200, 12
_UNIT = re.compile(
    rf"[(\[].*[)\]]|(in )?({numerals.UNITS}|%)|[^\W\d]{{1,4}}/[^\W\d]{{1,3}}\d?"
    r"|(?i:count|years?|days?|hours?|sec|deg ?[CF]?|ppm|ppb|hPa|kPa|bar|Hz|rpm|mV|mA|MWh?)"
)


@dataclass
class Header:
    """Its rows are counted among those of the region."""

    top: int
    """Its first, or without a header the first of the data. Those above are titles."""
    names: list[str]
    depth: int = 0
    """How many rows the names come from."""
    extra: int = 0
    """How many below those hold units or the like."""
    doubts: list[Doubt] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    """What the upper rows say of each column, if the names do not need it."""

    @property
    def end(self) -> int:
        return self.top + self.depth + self.extra


def find(grid: Grid, region: Region, spans: dict[tuple[int, int], int]) -> Header:
    """`spans` has the last column of each merged cell, by its first row and column."""
    return _Search(grid, region, spans).header()


def typed_columns(kinds: Any) -> Any:
    """For each column, the kind of value that it holds nearly throughout, or 0."""
    said = (kinds >= Kind.LABEL).sum(axis=0)
    return sum(
        kind * ((kinds == kind).sum(axis=0) > 0.6 * said) for kind in (Kind.NUMBER, Kind.DATE)
    )


class _Search:
    def __init__(self, grid: Grid, region: Region, spans: dict[tuple[int, int], int]) -> None:
        self._grid, self._region, self._spans = grid, region, spans
        self._rows = region.rows[:_ROWS_TO_LOOK_AT]
        if region.header is not None:
            self._rows = region.rows[: np.searchsorted(region.rows, region.header) + _DEEPEST]
        self._kinds = kinds_in(grid, self._rows, region.columns)
        self._filled = (self._kinds > 0).sum(axis=1)
        widths = [count for count in self._filled.tolist() if count > 1] or [1]
        self._usual = statistics.median_low(widths[len(widths) // 2 :])
        self._numbers = grid.numbers[self._rows].tolist()

    def header(self) -> Header:
        if (given := self._region.header) is not None:
            at = int(np.searchsorted(self._rows, given))
            return self._named(at) if given >= 0 else Header(0, [""] * len(self._region.columns))
        at = next((at for at in range(len(self._rows)) if self._could_begin(at)), 0)
        doubts: list[Doubt] = []
        if not self._is_a_header(at, doubts):
            return Header(at, [""] * len(self._region.columns), doubts=doubts)
        while at + 2 < len(self._rows) and self._is_outdone(at, doubts):
            at += 1
        found = self._named(at)
        found.doubts += doubts
        while found.extra < 3 and found.end + 1 < len(self._rows) and self._holds_units(found.end):
            found.extra += 1
        if found.extra and not self._are_known_units(at + 1):
            said = f"Row {self._numbers[at + 1] + 1:,} is taken for a second header, not for data"
            taken = Choice("Leave it out", self._as_header(at).example, {})
            as_data = self._as_header(at)._replace(label="It is data")
            choices = [taken, as_data, self._as_header(at + 1)]
            found.doubts.append(
                Doubt(f"{said}: {listed(filter(None, self._texts(at + 1)))}.", choices)
            )
        return found

    def _texts(self, at: int) -> list[str]:
        return self._grid.row(self._rows[at], self._region.columns)

    def _typed_below(self, at: int) -> Any:
        below = self._kinds[at + 1 :][self._filled[at + 1 :] > min(self._usual, 2) - 1]
        is_wordy = ~(below >= Kind.NUMBER).any(axis=1)
        return typed_columns(below[np.argmin(is_wordy[:_DEEPEST]) if len(below) else 0 :])

    def _follows_a_gap(self, at: int) -> bool:
        steps = np.diff(self._numbers)
        return bool(steps[at - 1] > steps.min())

    def _could_begin(self, at: int) -> bool:
        first = next(filter(None, self._texts(at)), "")
        is_a_detail = first.endswith(":") and not all(t.endswith(":") for t in self._texts(at) if t)
        if is_a_detail or first.startswith(("# ", "```")) or first.lower().startswith("sep="):
            return False
        if self._filled[at] > self._usual / 2:
            is_alone = self._usual == 1 and at + 2 < len(self._rows) and self._follows_a_gap(at + 1)
            return not (is_alone and len(set(np.diff(self._numbers[at + 1 :]))) == 1)
        # pandas and R leave the corner above the row names empty.
        names = self._kinds[at, 1:][self._typed_below(at)[1:] > 0]
        return bool(len(names) and names.all() and not self._kinds[at, 0])

    def _names_periods(self, at: int) -> bool:
        rows, columns = self._rows, self._region.columns
        return at + 1 < len(rows) and names_periods(self._grid, rows[at], rows[at + 1], columns)

    def _is_a_header(self, at: int, doubts: list[Doubt]) -> bool:
        """A first row like those below it is data, unless it counts years or the like."""
        kinds, typed = self._kinds[at], self._typed_below(at)
        if len(self._rows) == 1 and (kinds == Kind.NUMBER).all():
            return False
        alike = (typed > 0) & (kinds == typed)
        has_a_label = (kinds[typed > 0] == Kind.LABEL).any()
        if not alike.any() or not kinds[0] or has_a_label or self._names_periods(at):
            return True
        texts = np.array(self._texts(at), dtype=object)[alike]
        are_counts = len(texts) > 1 and all(text.isdecimal() and len(text) < 9 for text in texts)
        steps = {int(b) - int(a) for a, b in pairwise(texts)} if are_counts else set()
        choices = [self._as_header(at), self._as_data(at)]
        if steps == {1} and all(1900 <= int(text) < 2100 for text in texts):
            return True
        if steps and min(steps) * max(steps) > 0 and (steps == {1} or len(texts) > 2):
            said = "The first row holds numbers, and is assumed to be the header all the same."
            doubts.append(Doubt(said, choices))
            return True
        said = "The first row looks like data, so it is assumed that there is no header."
        if not (at and len(kinds) == 2 and kinds[0] == Kind.LABEL):  # a titled list needs none
            doubts.append(Doubt(said, choices[::-1]))
        return False

    def _as_header(self, at: int) -> Choice:
        number = self._numbers[at] + 1
        names = f"Columns: {listed(filter(None, self._texts(at)))}"
        return Choice(f"Row {number:,} is the header", names, {"header_row": number})

    def _as_data(self, at: int) -> Choice:
        first = f"First row: {quoted(joined(self._texts(at)))}"
        return Choice("There is no header", first, {"header_row": 0})

    def _tops_values(self, at: int) -> bool:
        """Whether it has labels above the columns of values, which occur nowhere in those."""
        kinds, typed = self._kinds[at], self._typed_below(at) > 0
        is_wordy = not (kinds >= Kind.NUMBER).any() or self._names_periods(at)
        if not is_wordy or 2 * np.count_nonzero(kinds[typed] >= Kind.LABEL) <= typed.sum():
            return False
        again = (self._kinds[at + 1 :] == Kind.LABEL) & typed
        again &= (self._kinds[at + 1 :] >= Kind.NUMBER).any(axis=1)[:, None]
        columns = self._grid.columns[self._region.columns.start :]
        return not any(
            columns[n].text(self._rows[at + 1 + row]) == columns[n].text(self._rows[at])
            for row, n in np.argwhere(again)[:50]
        )

    def _is_outdone(self, at: int, doubts: list[Doubt]) -> bool:
        """Whether the next row makes the better header, so that this is a title or a level."""
        upper, lower, typed = self._texts(at), self._texts(at + 1), self._typed_below(at + 1) > 0
        if not self._tops_values(at + 1) or upper == lower:
            return self._is_an_upper_level(at) or self._precedes_wider_text(at)
        named = list(filter(None, upper))
        is_complete = len(set(named)) == len(named) and all(np.array(upper, object)[typed])
        if is_complete and self._are_known_units(at + 1):
            return False
        is_used = (self._kinds[at + 1 :] > 0).any(axis=0)
        has_values = (self._kinds[at] >= Kind.NUMBER).any()
        if has_values or self._follows_a_gap(at + 1) or (self._kinds[at, ~is_used] > 0).any():
            return True
        if is_complete and self._is_an_upper_level(at):
            return True
        if not is_complete:
            pairs = [pair for pair in zip(_filled_along(upper), lower, strict=True) if pair[1]]
            return len(set(pairs)) == len(pairs) or self._tops_values(at + 2)
        more = self._filled[at + 1] - self._filled[at] - (not upper[0])
        if more > 1 or (more == 1 and typed.sum() > 1):
            return True
        if len(named) > 2:  # too many words for a title
            return False
        if not typed[is_used].all() or (
            any(map(str.isdigit, "".join(lower)[-1:])) and len(upper) == 1
        ):
            return False
        if " " not in joined(upper).replace(" ", "", len(named) - 1):  # a title has several words
            said = (
                f"Row {self._numbers[at] + 1:,} is taken for a title, and the next for the header."
            )
            doubts.append(Doubt(said, [self._as_header(at + 1), self._as_header(at)]))
        return True

    def _is_an_upper_level(self, at: int) -> bool:
        row, columns = self._rows[at], self._region.columns
        upper, lower = self._kinds[at] > 0, self._kinds[at + 1] > 0
        if (self._kinds[at + 1] >= Kind.NUMBER).any():
            return False
        # As a survey names a question above, and its answers below, but not its first column.
        has_first = (self._kinds[at + 2 :, 0] > 0).all() and upper[0] and not lower[0]
        completes_it = has_first and (upper | lower).all() and not upper.all()
        return bool(completes_it) or any(self._spans.get((row, n), n) > n for n in columns[:100])

    def _precedes_wider_text(self, at: int) -> bool:
        is_narrow = self._filled[at] < min(self._usual, self._filled[at + 1])
        is_wordy = not (self._kinds[at + 1] >= Kind.NUMBER).any()
        return bool(is_narrow and is_wordy and self._kinds[at, 0] and self._follows_a_gap(at + 1))

    def _holds_units(self, at: int) -> bool:
        if not self._tops_values(at) and not self._are_known_units(at):
            return False
        typed = self._typed_below(at) > 0
        labels = np.array(self._texts(at), dtype=object)[typed]
        are_names = (
            len(set(labels)) == len(labels) > 1 and (self._kinds[at, typed] == Kind.LABEL).all()
        )
        return bool(are_names) or self._are_known_units(at)

    def _are_known_units(self, at: int) -> bool:
        is_labelled = (self._typed_below(at) == Kind.NUMBER) & (self._kinds[at] == Kind.LABEL)
        labels = np.array(self._texts(at), dtype=object)[is_labelled]
        known = sum(bool(_UNIT.fullmatch(each)) or _is_money(each) for each in labels)
        return not (self._kinds[at] >= Kind.NUMBER).any() and 2 * known >= len(labels) > 0

    def _named(self, at: int) -> Header:
        """Where names repeat or are missing, the rows above tell the columns apart."""
        names, top = self._texts(at), at
        is_used = (self._kinds[at:] > 0).any(axis=0)
        given = list(filter(None, names))
        repeats = len(set(given)) < len(given)
        while (
            top and self._numbers[top - 1] + 1 == self._numbers[top] and self._is_a_level(top - 1)
        ):
            top -= 1
        levels = [self._texts(each) for each in range(top, at)]
        spread, groups = self._spread(top, levels, names), []
        if levels and (repeats or any((self._kinds[top:at] >= Kind.NUMBER).flat)):
            names = [joined(dict.fromkeys(parts)) for parts in zip(*spread, names, strict=True)]
        elif any(u and not n and any(a) for u, n, *a in zip(is_used, names, *levels, strict=True)):
            names = [n or joined(above) for n, *above in zip(names, *levels, strict=True)]
        elif levels and self._filled[top:at].max() > 1:
            groups = [joined(parts) for parts in zip(*spread, strict=True)]
        else:
            top = at
        return Header(top, [" ".join(name.split()) for name in names], at + 1 - top, groups=groups)

    def _is_a_level(self, at: int) -> bool:
        first = self._texts(at)[0]
        is_wordy = not (self._kinds[at] >= Kind.NUMBER).any() or self._names_periods(at)
        is_a_title = (self._filled[at] == 1 and first) or first.endswith(":")
        is_wider = self._kinds[at, ~self._kinds[at + 1 :].any(axis=0)].any()
        return is_wordy and not is_a_title and not is_wider

    def _spread(self, top: int, levels: list[list[str]], names: list[str]) -> list[list[str]]:
        """A label applies as far as it is merged, or else up to the next at its level or above."""
        edges: set[int] = set()
        spread = []
        for at, level in enumerate(levels, top):
            edges |= {n for n, label in enumerate(level) if label}
            label, reach, row = "", 0, []
            for n, column in enumerate(self._region.columns):
                if n in edges:
                    label = level[n]
                    reach = self._spans.get((self._rows[at], column), self._region.columns.stop)
                    reach = reach if names[n] else column
                row.append(label if column <= reach else "")
            spread.append(row)
        return spread


def _filled_along(row: list[str]) -> list[str]:
    filled = row[:1]
    for label in row[1:]:
        filled.append(label or filled[-1])
    return filled


def _is_money(label: str) -> bool:
    word = label.removeprefix("in ")
    return (len(word) > 1 or not word.isalpha()) and numerals.is_currency(word)
