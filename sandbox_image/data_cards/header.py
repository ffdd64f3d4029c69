"""Finds the row that names a table's columns, below any titles."""

import itertools
import re
import statistics
from collections import Counter

from . import cells, numerals
from .notes import Notes

Row = list[str]

ROWS_TO_LOOK_AT = 200
_LONGEST_PREAMBLE = 40
_YEAR = re.compile(r"(19|20)\d\d")
_UNIT = re.compile(
    rf"[(\[].*[)\]]|(in )?({numerals.UNITS}|{numerals.CURRENCY}|%)|[^\W\d]{{1,4}}/[^\W\d]{{1,3}}\d?"
    r"|(?i:count|years?|days?|hours?|sec|deg ?[CF]?|ppm|ppb|hPa|kPa|bar|Hz|rpm|mV|mA|MWh?)"
)


def first_row(rows: list[Row]) -> int:
    """The table's, which is mostly its header. There must be a cell that is filled."""
    widths = [filled(row) for row in rows if filled(row) > 1] or [1]
    usual = statistics.median_low(widths[len(widths) // 2 :])
    first = next(number for number, row in enumerate(rows) if _could_begin(row, usual))
    for later in range(first + 1, min(first + _LONGEST_PREAMBLE, len(rows) - 1)):
        if _is_the_real_header(rows, first, later):
            first = later
    return first


def is_header(row: Row, below: list[Row], notes: Notes) -> bool:
    """A first row that looks like those below it is data, unless it counts years or the like."""
    kinds = column_kinds(below)
    alike = {n: row[n] for n, kind in kinds.items() if cells.kind(row[n]) == kind}
    if not alike or not row[0] or any(cells.is_label(row[n]) for n in kinds):
        return True
    if all(_YEAR.fullmatch(text) and not _YEAR.fullmatch(below[0][n]) for n, text in alike.items()):
        return True
    texts = list(alike.values())
    counts = all(map(str.isdecimal, texts)) and len(texts) > 1
    if counts and all(int(one) < int(other) for one, other in itertools.pairwise(texts)):
        notes.warn("The first row holds numbers, and is assumed to be the header all the same.")
        return True
    notes.warn("The first row looks like data, so it is assumed that there is no header.")
    return False


def is_units(row: Row, below: list[Row]) -> bool:
    """Whether this row, which follows the header, says such things as "kg" and "EUR"."""
    numbers = [row[n] for n, kind in column_kinds(below).items() if kind == "number"]
    labels = list(filter(cells.is_label, numbers))
    known = sum(bool(_UNIT.fullmatch(label)) for label in labels)
    return not any(map(cells.kind, row)) and known > 0 and 2 * known >= len(labels)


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


def _could_begin(row: Row, usual: int) -> bool:
    # pandas and R leave the corner above the row names empty.
    return filled(row) > usual / 2 or (len(row) == 2 and bool(row[1]))


def _is_the_real_header(rows: list[Row], first: int, later: int) -> bool:
    """Whether the rows from `first` to just before `later` are only details about the export."""
    old, new, below = rows[first], rows[later], rows[later + 1 :]
    after_a_gap, usual = not filled(rows[later - 1]), statistics.median_low(map(filled, below))
    is_the_longer = after_a_gap and len(below) >= later - first - 1 and filled(new) >= usual > 0
    if new == old or (filled(new) < filled(old) and not is_the_longer) or not _is_all_labels(new):
        return False
    if not (kinds := column_kinds(below)):
        is_a_detail = (after_a_gap and usual > filled(old)) or old[0].endswith(":")
        return bool(old[0]) and filled(new) >= usual and is_a_detail and not new[0].endswith(":")
    if any(new[n] in cells.NO_NUMBER for n in kinds) or is_units(new, below):
        return False
    between = [row for row in rows[first + 1 : later] if filled(row)]
    already_data = any(all(cells.kind(row[n]) == kinds[n] for n in kinds) for row in between)
    if after_a_gap:
        return not already_data or filled(new) > filled(old) + (not old[0])
    return not already_data and _outdoes(new, old, typed_columns=len(kinds))


def _outdoes(new: Row, old: Row, typed_columns: int) -> bool:
    """Whether it makes the better header, rather than a first row with words among its numbers."""
    named = [cell for cell in old if cell]
    if not _is_all_labels(old) or named[0].endswith(":") or named[0].startswith("# "):
        return True
    pairs = [pair for pair in zip(old, new, strict=True) if all(pair)]
    if len({*named}) < len(named):
        return len({*pairs}) == len(pairs)
    more = filled(new) - filled(old) - (not old[0])
    return more > 1 or (more == 1 and typed_columns > 1)


def _is_all_labels(row: Row) -> bool:
    """Years count as labels, and so do several dates."""
    typed = [cell for cell in row if cells.kind(cell)]
    are_periods = all(map(_YEAR.fullmatch, typed)) or {*map(cells.kind, typed)} == {"date"}
    return not typed or (are_periods and len(typed) == len({*typed}) > 1)
