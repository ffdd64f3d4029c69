"""Finds labels that are written once for several rows: as headings, or at the head of a column."""

from typing import Any

import numpy as np

from ..plan import Choice, Column, Doubt, ReadAs, Sections
from ..wording import listed, quoted
from .cells import Kind
from .grid import Values
from .marks import Label, label_of
from .regions import kinds_in
from .sheet import Sheet

Span = tuple[int, int]
"""A total's row, and the row at the other end of those that it covers."""


def headings(
    sheet: Sheet, lone: Any, rows: Any, columns: range, totals: list[Span]
) -> dict[int, Any]:
    """By column, those of the lone labels that are headings, and not rows with missing values."""
    lone = lone[lone < rows[-1]] if len(rows) else lone[:0]
    places = columns.start + np.argmax(kinds_in(sheet.grid, lone, columns), axis=1)
    by_column = {at: lone[places == at] for at in np.unique(places).tolist()}
    return {at: own for at, own in by_column.items() if _are_headings(sheet, own, at, rows, totals)}


def _are_headings(sheet: Sheet, lone: Any, column: int, rows: Any, totals: list[Span]) -> bool:
    grid = sheet.grid
    if np.isin(rows[np.searchsorted(rows, lone)], [first for _, first in totals]).mean() >= 0.5:
        return True
    own, spanning = (
        Values(grid.columns[column], rows),
        {a.top for a in sheet.merged if a.right > a.left},
    )
    if lone[0] > rows[0]:
        return False
    if not own.mostly(Kind.LABEL) or {*grid.numbers[lone].tolist()} <= spanning:
        return True
    are_distinct = len({*map(own.cells.text, lone)}) == len(lone)
    follow_gaps = not grid.kinds[lone[1:] - 1].any()
    labels_recur = len(own.distinct(Kind.LABEL)) <= 0.7 * len(rows)
    return bool(1 < len(lone) <= len(rows) / 2 and are_distinct and (follow_gaps or labels_recur))


def under_headings(sheet: Sheet, lone: Any, column: int, rows: Any, sums: list[Span]) -> Sections:
    """A section ends at the next heading, or at the last sum that begins with its first row."""
    numbers, firsts = sheet.grid.numbers, rows[np.searchsorted(rows, lone)].tolist()
    limits = dict(zip(firsts, [*lone[1:].tolist(), len(numbers)], strict=True))
    ends = {first: row for row, first in sorted(sums) if first < row < limits.get(first, 0)}
    end_rows = numbers[[*ends.values()]].tolist()
    return Sections("", sheet.grid.keys[column], numbers[lone].tolist(), end_rows, False)


def named_by_totals(
    sheet: Sheet, rows: Any, columns: range, subtotals: list[Span], others: list[int]
) -> Sections | None:
    """Where no column tells the groups apart, leaving their totals out would lose their names."""
    grid = sheet.grid
    if len(subtotals) < 2:
        return None
    label_rows = sorted(row for row, _ in subtotals)
    are_labels = (kinds_in(grid, np.array(label_rows), columns) == Kind.LABEL).all(axis=0)
    cells = grid.columns[columns[int(np.argmax(are_labels))]]
    names = {cells.text(row) for row in label_rows}
    if not are_labels.any() or len(names) < len(label_rows) or Label.TOTAL in map(label_of, names):
        return None
    groups = [
        rows[slice(*np.searchsorted(rows, [min(span), max(span) + 1]))] for span in subtotals[:20]
    ]
    for at in columns[:20]:
        said = [{*map(grid.columns[at].text, group[:50])} - {""} for group in groups]
        if all(len(each) == 1 for each in said) and len(set.union(*said)) > 1:
            return None
    follow = subtotals[0][0] > subtotals[0][1]
    beyond = [first + (-1 if follow else 1) for _, first in subtotals]
    ends = {row for row in (*others, *beyond) if 0 <= row < grid.height} - {*label_rows}
    key = grid.keys[columns[int(np.argmax(are_labels))]]
    return Sections(
        "", key, grid.numbers[label_rows].tolist(), grid.numbers[sorted(ends)].tolist(), follow
    )


def fill_down(
    columns: list[Column], values: list[Values], read_as: ReadAs, has_subtotals: bool
) -> Doubt | None:
    """Marks the first columns, if their labels stand only in the first row of each group."""
    if read_as.fill_down is False or len(columns) < 2:
        return None
    before = read_as.precedent.of(columns[0].name)
    given = read_as.fill_down or (before.fills_down and not before.is_assumed)
    keys = _leading_keys(columns, values)
    if not keys or not is_a_label(values[0], True):
        return None
    blank = values[0].count(Kind.EMPTY) / len(values[0].rows)
    outer, inner = values[0], values[len(keys)]
    labels = _distinct(outer)
    is_grouped = 1 < labels == len(outer.rows) - outer.count(Kind.EMPTY)
    # A row with no date and no number cannot stand alone.
    is_a_record = len(keys) > 1 and not all(each.mostly(Kind.LABEL) for each in values[: len(keys)])
    is_blank = outer.cells.shape_kinds[outer.ids] == Kind.EMPTY
    groups_that_go_on = np.count_nonzero(is_blank[:-1] & ~is_blank[1:])
    if not (given or before.fills_down) and groups_that_go_on < max(
        1, np.count_nonzero(~is_blank) / 20
    ):
        return None  # a few blanks, or only at the end, are just missing
    recurs = inner.mostly(Kind.LABEL) and _distinct(inner) <= 0.6 * len(inner.rows)
    is_sure = is_a_record or (is_grouped and blank >= 1 / 3 and (recurs or has_subtotals))
    # A statement may give each day only once.
    are_days = (
        outer.mostly(Kind.DATE) and is_grouped and blank >= 0.1 and not inner.count(Kind.EMPTY)
    )
    fills = bool(
        given or before.fills_down or is_sure or are_days or (is_grouped and blank >= 1 / 3)
    )
    filled = [
        each for each, own in zip(keys, values, strict=False) if is_a_label(own, own is outer)
    ]
    for column in filled:
        column.fills_down = fills
    if given or is_sure or not (fills or (len(keys) > 1 and is_grouped and blank >= 0.2)):
        return None
    row = int(np.argmax(is_blank))
    label, names = quoted(outer.cells.text(outer.rows[row - 1])), listed(c.name for c in filled)
    choices = [
        Choice(
            "It applies to the rows below",
            f"The row below {label} is {label} too",
            {"fill_down": True},
        ),
        Choice("They are missing", f"The row below {label} has no value", {"fill_down": False}),
    ]
    taken = (
        "to repeat the value above" if fills else "to be missing, and not to repeat the value above"
    )
    said = f"The blanks in {names} are assumed {taken}."
    return Doubt(said, choices[:: 1 if fills else -1], columns=[each.name for each in filled])


def _leading_keys(columns: list[Column], values: list[Values]) -> list[Column]:
    """Each is blank only where the one before it is, and a column after them is always filled."""
    blank = None
    for at, (column, own) in enumerate(zip(columns, values, strict=True)):
        if not own.count(Kind.EMPTY) or column.merged_rows:
            return columns[:at]
        is_blank = own.cells.shape_kinds[own.ids] == Kind.EMPTY
        if is_blank[0] or (blank is not None and (is_blank & ~blank).any()):
            return columns[:at] if at > 1 else []
        blank = is_blank
    return []


def _distinct(values: Values) -> int:
    return (
        len({*map(values.cells.text, values.rows)} - {""})
        if values.natives
        else len(values.distinct(Kind.LABEL, Kind.NUMBER, Kind.DATE, Kind.ABSENT))
    )


def is_a_label(values: Values, is_first: bool) -> bool:
    """As opposed to an amount, which would be counted twice if it were repeated."""
    if not values.mostly(Kind.NUMBER):
        return True
    numbers = values.numbers(".")
    numbers = numbers[~np.isnan(numbers)]
    are_whole = not (numbers % 1).any() and not values.style.units
    return bool(are_whole and (is_first or ((numbers >= 1900) & (numbers < 2100)).all()))
