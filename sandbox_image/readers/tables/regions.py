"""Splits a grid into regions, each with at most one table and what is written about it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .cells import Kind
from .grid import Grid
from .sheet import Area

_YEAR = re.compile(r"(19|20)\d\d")
_MOST_ROWS_ABOVE = 12
_FAR = 100
"""So many blank rows part anything from a table."""


class Region(NamedTuple):
    rows: Any
    """Those that are not blank."""
    columns: range
    name: str = ""
    header: int | None = None
    """Its header's row, if the file or the user has said which it is."""


def kinds_in(grid: Grid, rows: Any, columns: range) -> Any:
    kinds = grid.kinds[:, columns.start : columns.stop]
    is_a_run = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    return kinds[rows[0] : rows[-1] + 1] if is_a_run else kinds[rows]


def count_in_rows(truths: Any) -> Any:
    return truths.sum(axis=1, dtype=np.uint16)


def trimmed(grid: Grid, rows: Any, columns: range) -> Region | None:
    filled = kinds_in(grid, rows, columns) > 0
    used = np.flatnonzero(filled.any(axis=0))
    if not len(used):
        return None
    is_used = filled.any(axis=1)
    return Region(rows if is_used.all() else rows[is_used], columns[used[0] : used[-1] + 1])


def around_defined_tables(grid: Grid, whole: Region, defined: dict[str, Area]) -> list[Region]:
    """A table that a workbook defines is a region, with whatever is typed right next to it."""
    found, kinds, tops = [], grid.kinds, {area.top for area in defined.values()}
    lefts = {np.searchsorted(grid.keys, area.left) for area in defined.values()}
    grid.kinds = kinds.copy(order="F") if defined else kinds
    for name, area in defined.items():
        top, end = np.searchsorted(grid.numbers, [area.top, area.bottom + 1]).tolist()
        columns = range(*np.searchsorted(grid.keys, [area.left, area.right + 1]))
        while columns.stop < grid.width and kinds[top, columns.stop] and columns.stop not in lefts:
            columns = range(columns.start, columns.stop + 1)
        while end < grid.height and kinds[end, columns].any() and grid.numbers[end] not in tops:
            end += 1
        if (region := trimmed(grid, np.arange(top, end), columns)) and region.rows[0] == top:
            found.append(region._replace(name=name, header=top))
            grid.kinds[top:end, columns.start : columns.stop] = 0
    if rest := trimmed(grid, whole.rows, whole.columns) if defined else whole:
        found += split(grid, rest)
    grid.kinds = kinds
    return sorted(found, key=lambda each: (each.rows[0], each.columns[0]))


def split(grid: Grid, region: Region) -> list[Region]:
    """Tables side by side seldom have their blank rows level, so they are parted first."""
    for cut in (_side_by_side, _one_below_the_other):
        if len(parts := list(filter(None, cut(grid, region)))) > 1:
            return [inner for part in parts for inner in split(grid, part)]
    return [region]


def names_periods(grid: Grid, row: int, below: int, columns: range) -> bool:
    """Whether its values are all years or dates, above other numbers."""
    kinds, under = (grid.kinds[each, columns.start : columns.stop] for each in (row, below))
    places = np.flatnonzero(kinds >= Kind.NUMBER)[:20]
    if (kinds[places] == Kind.DATE).all():
        return bool((under[places] != Kind.DATE).all() and (under[places] == Kind.NUMBER).any())
    cells = [grid.columns[columns[at]] for at in places]
    return all(_YEAR.fullmatch(each.text(row)) for each in cells) and not any(
        _YEAR.fullmatch(each.text(below)) for each in cells[:1]
    )


def _side_by_side(grid: Grid, region: Region) -> Iterator[Region | None]:
    kinds = kinds_in(grid, region.rows, region.columns)
    used = np.flatnonzero(kinds.any(axis=0))
    in_the_file = np.array(grid.keys[region.columns.start : region.columns.stop])[used]
    runs = np.split(used, np.flatnonzero(np.diff(in_the_file) > 1) + 1)
    start = 0
    for before, run in pairwise(runs):
        left = kinds[:, start : start + min(before[-1] + 1 - start, 50)]
        if _stands_apart(left, kinds[:, run[0] : run[-1] + 1]):
            yield trimmed(grid, region.rows, region.columns[start : before[-1] + 1])
            start = run[0]
    if start:
        yield trimmed(grid, region.rows, region.columns[start:])


def _stands_apart(left: Any, right: Any) -> bool:
    """As opposed to more columns of the same table, beyond an empty one."""
    left_rows, right_rows = _full_rows(left), _full_rows(right)
    shared = len(np.intersect1d(left_rows, right_rows, assume_unique=True))
    is_level = left_rows[0] == right_rows[0] or shared >= len(left_rows) / 2
    if shared < 0.8 * len(right_rows) or not is_level:
        return True
    first = right[right_rows[1:], 0]
    has_labels = (
        right.shape[1] > 1 and np.isin(first, (Kind.LABEL, Kind.DATE)).sum() > len(first) / 2
    )
    have_numbers = (left == Kind.NUMBER).any() and (right == Kind.NUMBER).any()
    return bool(
        has_labels and left.shape[1] > 1 and (have_numbers or left_rows[-1] != right_rows[-1])
    )


def _full_rows(kinds: Any) -> Any:
    counts = count_in_rows(kinds > 0)
    return np.flatnonzero(counts >= min(2, counts.max()))


class _Rows:
    """A region's rows that are not blank, by their place among those."""

    def __init__(self, grid: Grid, region: Region) -> None:
        self._grid, self._region = grid, region
        self.kinds = kinds_in(grid, region.rows, region.columns)
        self.filled = count_in_rows(self.kinds > 0)
        self.typed = count_in_rows(self.kinds >= Kind.NUMBER)
        steps = np.diff(grid.numbers[region.rows])
        self.follows_a_gap = np.concatenate([[False], steps > steps.min()])
        self.is_far = np.concatenate([[False], steps > _FAR])
        self.is_lone = (self.filled == 1) & (self.typed == 0) & (len(region.columns) > 1)

    def texts(self, at: int) -> list[str]:
        return self._grid.row(self._region.rows[at], self._region.columns)

    def is_wordy(self, at: int) -> bool:
        rows, columns = self._region.rows, self._region.columns
        return not self.typed[at] or names_periods(self._grid, rows[at], rows[at + 1], columns)

    def could_be_headers(self) -> Any:
        """Rows of labels above rows of values, and any that begin a block."""
        is_set_off = self.follows_a_gap.copy()
        is_set_off[1:] |= self.is_lone[:-1]
        is_wide = self.filled >= min(2, len(self._region.columns))
        tops_values = (self.typed[:-1] == 0) & (self.typed[1:] > 0)
        return np.flatnonzero((tops_values | is_set_off[:-1]) & is_wide[:-1])

    def start_above(self, header: int, limit: int) -> int:
        """Where its upper headers and its titles begin."""
        start = header
        while start > max(limit, header - _MOST_ROWS_ABOVE) and not self.follows_a_gap[start]:
            if not self._is_above_a_header(start - 1):
                break
            start -= 1
        titles = start
        while titles > max(limit, start - _MOST_ROWS_ABOVE) and self.is_lone[titles - 1]:
            titles -= 1
            if self.follows_a_gap[titles] and not self.is_lone[start]:
                return titles
        return limit if titles == limit else start

    def _is_above_a_header(self, at: int) -> bool:
        is_a_level = self.typed[at] > 1 or not self.kinds[at, 0]
        return not self.typed[at] or bool(is_a_level and self.is_wordy(at))


def _one_below_the_other(grid: Grid, region: Region) -> Iterator[Region | None]:
    if len(region.rows) < 3:
        return
    rows, starts = _Rows(grid, region), [0]
    typed_so_far = None
    heading: list[list[str]] = []
    for header in rows.could_be_headers().tolist():
        if not rows.is_wordy(header):
            continue
        start = rows.start_above(header, starts[-1])
        own = [rows.texts(at) for at in range(start, header + 1)]
        if start > starts[-1] and not _is_the_next_page(own, heading, rows.follows_a_gap[start]):
            typed_so_far = np.cumsum(rows.typed > 0) if typed_so_far is None else typed_so_far
            has_values = typed_so_far[start - 1] > (starts[-1] and typed_so_far[starts[-1] - 1])
            if _begins_a_table(rows, start, header, bool(has_values), own[-1] in heading):
                starts.append(start)
        heading = own if start == starts[-1] else heading
    far = [at for at in np.flatnonzero(rows.is_far).tolist() if len(region.rows) - at < 3]
    edges = sorted({*starts, *far, len(region.rows)})
    if len(edges) > 2:
        yield from (trimmed(grid, region.rows[a:b], region.columns) for a, b in pairwise(edges))


def _is_the_next_page(own: list[list[str]], earlier: list[list[str]], follows_a_gap: bool) -> bool:
    """A printed report repeats its header, and its title with another page number."""
    if not earlier or own[-1] != earlier[-1]:
        return False
    if all(row in earlier for row in own):
        return not follows_a_gap or len(own) > 1
    without_digits = [re.sub(r"\d+", "", str(row)) for row in earlier]
    is_alike = all(re.sub(r"\d+", "", str(row)) in without_digits for row in own)
    return is_alike and any(row in earlier for row in own[:-1])


def _begins_a_table(rows: _Rows, start: int, header: int, has_values: bool, recurs: bool) -> bool:
    names, first, last = rows.kinds[header], rows.kinds[header + 1], rows.kinds[start - 1]
    has_a_title = bool(rows.is_lone[start:header].any())
    is_set_off = has_a_title or bool(rows.follows_a_gap[start : header + 1].any())
    if recurs:
        return is_set_off
    if values := np.count_nonzero(first >= Kind.NUMBER):
        named = np.count_nonzero((names >= Kind.LABEL) & (first >= Kind.NUMBER))
        labels = list(filter(None, rows.texts(header)))
        is_distinct = len(set(labels)) == len(labels) or start < header - has_a_title
        is_another_shape = bool(((first > 0) != (last > 0)).any() and (last[first > 0] == 0).any())
        has_one_more = rows.filled[header] > rows.filled[:start][-20:].max()
        is_new = is_set_off or (is_another_shape and has_one_more)
        return bool(2 * named > values and is_new and (is_distinct or named > 2 or not has_values))
    if header + 2 < len(rows.typed) and rows.typed[header + 2] and not rows.is_lone[header + 1]:
        return False  # it is an upper header, and the next row will be tried
    block, before = rows.kinds[header : header + 3] > 0, rows.kinds[:start][-20:]
    is_full = block.all(axis=0)
    if not is_set_off or (block[1:] & ~block[0]).any() or np.count_nonzero(is_full) < 2:
        return False
    is_wider = (is_full & ~(before > 0).any(axis=0)).any()
    has_words_for_values = (is_full & (last >= Kind.NUMBER) & (first == Kind.LABEL)).any()
    is_narrower = has_a_title and ((before > 0).all(axis=0) & ~block.any(axis=0)).any()
    return bool(is_wider or has_words_for_values or is_narrower)
