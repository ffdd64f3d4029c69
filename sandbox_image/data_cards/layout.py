"""Tells a table's own rows and columns from what surrounds them, in a text file or a sheet."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from . import cells, header, totals
from .notes import Notes, counted, joined, listed, quoted

_LONGEST_FOOTER = 10
_FOOTNOTE = re.compile(
    r"(?i)(sources?|notes?|quelle) ?:.*|(generated|exported) .*\d.*|([*#] |```|\x1a).*|\(\d+ rows\)"
)


@dataclass
class Layout:
    first: int
    has_header: bool
    rows: Any
    """The numbers of the rows that hold data."""
    titles: dict[int, str]
    """The columns that are not empty, by number, and their names. Those without one have ""."""

    def surroundings(self, grid: Any) -> list[int]:
        """The rows that a reader must skip."""
        kept = self.rows.union([self.first]) if self.has_header else self.rows
        return [int(number) for number in grid.index.difference(kept)]


def find(grid: Any, notes: Notes, is_whole: bool = True) -> Layout | None:
    """`grid` has every cell as trimmed text, and its rows and columns are numbered from 0."""
    counts = grid.ne("").sum(axis=1)
    if not counts.any():
        return None
    start = int(counts.ne(0).idxmax())
    used = grid.loc[:, grid.ne("").any()]
    narrow = grid if grid.shape[1] == 2 else used
    top = narrow.iloc[start : start + header.ROWS_TO_LOOK_AT].to_numpy().tolist()
    offset = header.first_row(top)
    first, has_header = start + offset, header.is_header(top[offset], top[offset + 1 :], notes)
    above = [joined(row) for row in top[:offset] if any(row)]
    if said := [line for line in above if not line.lower().startswith("sep=")]:
        are_full = [2 * header.filled(row) > header.filled(top[offset]) for row in top[:offset]]
        could_be_data = are_full[-1] or sum(are_full) > 2
        (notes.warn if could_be_data else notes.add)(f"Left out above the table: {listed(said)}.")
    body = used.loc[first + has_header :][counts.loc[first + has_header :] > 0]
    if has_header:
        body = _without_more_headers(body, used.loc[first], notes)
    if is_whole:
        body = _without_footer(body, counts, notes)
        body = body.drop(totals.find(body, notes))
    titles = _titles(used, first) if has_header else dict.fromkeys(used.columns, "")
    titles = {int(n): title for n, title in titles.items() if title or body[n].ne("").any()}
    return Layout(first, has_header, body.index, titles)


def _titles(grid: Any, first: int) -> dict[int, str]:
    """Where names repeat, as quarters do under years, the row above tells them apart."""
    names = grid.loc[first]
    if first and grid.loc[first - 1].ne("").sum() > 1:
        above = grid.loc[first - 1]
        if names[names != ""].duplicated().any():
            names = (above.replace("", None).ffill().fillna("") + " " + names).str.strip()
        names = names.where(names != "", above)  # a name that spans both rows
    return {number: " ".join(name.split()) for number, name in names.items()}


def _without_more_headers(body: Any, names: Any, notes: Notes) -> Any:
    repeated = pd.Series(True, body.index)
    for number, name in names.items():
        repeated &= body[number] == name
    if repeated.any() and len(names) > 1:
        notes.add(f"Left out: the header, repeated {counted(int(repeated.sum()), 'time')}.")
        body = body[~repeated]
    if len(body) and _is_a_rule(body.iloc[0].tolist()):
        notes.add("Left out: the row of dashes below the header.")
        body = body.iloc[1:]
    top = body.head(50).to_numpy().tolist()
    if len(top) > 1 and header.is_units(top[0], top[1:]):
        units = [f"{name} {unit}" for name, unit in zip(names, top[0], strict=True) if unit]
        notes.warn(f"The row below the header is assumed to hold units: {listed(units, 8)}.")
        body = body.iloc[1:]
    return body


def _is_a_rule(row: list[str]) -> bool:
    """A lone dash in every cell may be data."""
    return bool(re.fullmatch("[-=_:–—]+", "".join(row))) and {*map(len, row)} != {1}


def _without_footer(body: Any, counts: Any, notes: Notes) -> Any:
    """Lone cells at the end are data, unless something sets them apart from the rows above."""
    end = body.tail(_LONGEST_FOOTER + 50)
    rows, numbers = end.to_numpy().tolist(), list(end.index)
    lone = len(rows)
    while lone > 1 and len(rows) - lone < _LONGEST_FOOTER and _is_a_remark(rows[lone - 1]):
        lone -= 1
    kinds = header.column_kinds(rows[:lone])
    for place in range(lone, len(rows)):
        column, text = next((n, cell) for n, cell in enumerate(rows[place]) if cell)
        after_a_gap = not counts[numbers[place] - 1]
        after_a_total = any(re.match(totals.LABEL, cell) for cell in rows[place - 1])
        is_out_of_place = column in kinds and (" " in text or re.match(totals.LABEL, text))
        if after_a_gap or after_a_total or is_out_of_place or _FOOTNOTE.fullmatch(text):
            remarks = [joined(row) for row in rows[place:]]
            notes.add(f"Left out below the table: {listed(remarks)}.")
            return body.drop(numbers[place:])
    return body


def _is_a_remark(row: list[str]) -> bool:
    texts = [cell for cell in row if cell]
    keyed = len(texts) == 2 < len(row) and texts[0].endswith(":")
    return (keyed or len(texts) == 1 < len(row)) and cells.is_label(texts[0])


def row_named(grid: Any, number: int) -> str:
    return f"Row {number + 1:,} ({quoted(joined(grid.loc[number]))})"
