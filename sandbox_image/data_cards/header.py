"""Finds the row that names a table's columns, below any titles."""

import re
from collections import Counter

from . import cells

Row = list[str]

ROWS_TO_LOOK_AT = 200
_LONGEST_PREAMBLE = 40
_YEAR = re.compile(r"(19|20)\d\d")


def find(rows: list[Row]) -> tuple[int, bool]:
    """The table's first row, and whether it is a header. There must be a cell that is filled."""
    full = max(map(filled, rows))
    first = next(number for number, row in enumerate(rows) if _could_begin(row, full))
    for later in range(first + 1, min(first + _LONGEST_PREAMBLE, len(rows) - 1)):
        if _is_the_real_header(rows, first, later):
            first = later
    return first, _is_header(rows[first], column_kinds(rows[first + 1 :]))


def is_units(row: Row, below: list[Row]) -> bool:
    """Whether this row, which follows the header, says such things as "kg" and "EUR"."""
    kinds = column_kinds(below)
    labels = [number for number, cell in enumerate(row) if cell]
    over_numbers = [n for n in labels if kinds.get(n) == "number" and cells.is_label(row[n])]
    if any(map(cells.kind, row)) or max(map(len, row)) > 15 or not over_numbers:
        return False
    return len(over_numbers) > 1 or all(n in kinds or row[n] in cells.NO_NUMBER for n in labels)


def column_kinds(rows: list[Row]) -> dict[int, str]:
    """The columns that hold numbers or dates nearly throughout."""
    kinds = {}
    for number, column in enumerate(zip(*rows[:50], strict=True)):
        seen = Counter(cells.kind(cell) for cell in column if cell not in cells.NO_NUMBER)
        kind, count = (seen.most_common(1) or [(None, 0)])[0]
        if kind and count > 0.6 * seen.total():
            kinds[number] = kind
    return kinds


def filled(row: Row) -> int:
    return sum(map(bool, row))


def _could_begin(row: Row, full: int) -> bool:
    # pandas and R leave the corner above the row names empty.
    return filled(row) > full / 2 or (full == len(row) == 2 and bool(row[1]))


def _is_the_real_header(rows: list[Row], first: int, later: int) -> bool:
    """Whether the rows from `first` to just before `later` are only details about the export."""
    old, new = rows[first], rows[later]
    if new == old or filled(new) < filled(old) or not _is_all_labels(new):
        return False
    after_a_gap = not filled(rows[later - 1])
    kinds = column_kinds(rows[later + 1 :])
    if not kinds:
        return after_a_gap and filled(new) > filled(old) and bool(old[0])
    between = [row for row in rows[first + 1 : later] if filled(row)]
    already_data = any(all(cells.kind(row[n]) == kinds[n] for n in kinds) for row in between)
    if not all(new[n] and new[n] not in cells.NO_NUMBER for n in kinds):
        return False
    if filled(new) > filled(old) + (not old[0]):
        return not already_data or after_a_gap
    named = [cell for cell in old if cell]
    unfit = len({*named}) < len(named) or named[0].endswith(":") or named[0].startswith("# ")
    return not already_data and (after_a_gap or unfit or not _is_all_labels(old))


def _is_all_labels(row: Row) -> bool:
    return _is_a_series([cell for cell in row if cells.kind(cell)], at_least=0)


def _is_header(row: Row, kinds: dict[int, str]) -> bool:
    """A first row that looks like those below it is data, unless it counts years or the like."""
    alike = [row[n] for n, kind in kinds.items() if cells.kind(row[n]) == kind]
    labelled = any(cells.is_label(row[n]) for n in kinds)
    return labelled or not alike or _is_a_series(alike, at_least=1) or not row[0]


def _is_a_series(texts: list[str], at_least: int) -> bool:
    if len(texts) < 2:
        return len(texts) == at_least and all(map(_YEAR.fullmatch, texts))
    from_zero = texts == [str(number) for number in range(len(texts))]
    periods = all(map(_YEAR.fullmatch, texts)) or {*map(cells.kind, texts)} == {"date"}
    return from_zero or (periods and len(texts) == len({*texts}))
