"""Reads a table that is saved as text."""

import csv
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import columns, dialect, encoding, grid, layout, sampling
from .notes import Notes, UnreadableError, counted
from .recipe import Loaded, Recipe

_SAMPLE_CHARACTERS = 200_000
_LARGE_FILE = 4_000_000
_SAMPLE_ROWS = 10_000


@dataclass
class _Text:
    name: str
    decoding: dict[str, Any]
    dialect: dialect.Dialect
    has_old_mac_lines: bool

    @property
    def options(self) -> dict[str, Any]:
        # pandas reads such lines unasked, but miscounts them when it skips some.
        ends = {"lineterminator": "\r"} if self.has_old_mac_lines else {}
        return self.dialect.options | self.decoding | ends

    def records(self, rows: int | None, strict: bool) -> Iterator[list[str]]:
        with encoding.open_text(self.name, self.decoding) as file:
            yield from itertools.islice(self.dialect.records(file, strict), rows)


def read(name: str, notes: Notes, surely_a_table: bool) -> list[Loaded]:
    decoding = encoding.detect(name, notes)
    if decoding is None:
        if surely_a_table:
            raise UnreadableError(encoding.NOT_TEXT)
        return []
    with encoding.open_text(name, decoding) as file:
        sample = file.read(_SAMPLE_CHARACTERS) + file.readline(_SAMPLE_CHARACTERS)
    if surely_a_table and sample.lstrip().lower().startswith(("<!", "<?", "<html", "<table")):
        raise UnreadableError("It is a web page or XML. Open it in a spreadsheet and save as xlsx.")
    if not (found := dialect.detect(sample, surely_a_table)):
        notes.add("It is text, but not a table.")
        return []
    text = _Text(name, decoding, found, "\r" in sample and "\n" not in sample)
    is_large = os.path.getsize(name) > _LARGE_FILE
    loaded = _read_by_its_start(text, notes) if is_large else None
    return [loaded or _read_whole(text, notes)]


def _read_by_its_start(text: _Text, notes: Notes) -> Loaded | None:
    """Examining every cell takes several times as long as loading, so that is a last resort."""
    own_notes = Notes()
    recipe, found, examined = _work_out(text, own_notes, _SAMPLE_ROWS)
    is_even = len(found.rows) and found.rows[-1] - found.rows[0] + 1 == len(found.rows)
    if own_notes.warnings or not is_even:
        return None
    recipe.options |= grid.missing_values(examined, even_if_usual=True)
    table = sampling.load_if_typical(text.name, recipe, examined)
    if table is None:
        return None
    notes.take_over(own_notes)
    return Loaded(recipe, table)


def _read_whole(text: _Text, notes: Notes) -> Loaded:
    recipe, found, _ = _work_out(text, notes, None)
    table = recipe.run()
    if len(table) != len(found.rows):
        raise UnreadableError("Its rows cannot be told apart for sure. Export it again, as CSV.")
    return Loaded(recipe, table)


def _work_out(
    text: _Text, notes: Notes, rows: int | None
) -> tuple[Recipe, layout.Layout, list[columns.Column]]:
    widths = _widths(text, rows)
    raw = _cells(text, widths, rows)
    trimmed = raw.apply(lambda column: column.str.strip())
    if not (found := layout.find(trimmed, notes, is_whole=rows is None)):
        raise UnreadableError("It holds only blanks. Save or export it again.")
    recipe = Recipe(f"pd.read_csv({text.name!r})", text.options, is_large=rows is not None)
    if _has_row_names(text, widths, trimmed, found):
        notes.warn("The header is one name short. The first field is assumed to name the row.")
        found.titles = dict(enumerate(["row", *trimmed.loc[found.first].iloc[:-1]]))
        found.has_header, found.first = False, int(found.rows[0])
    _check_widths(widths, trimmed, found, recipe, notes)
    # pandas passes over empty lines by itself.
    skipped = [n for n in found.surroundings(raw) if widths[n] or n < found.first]

    def examine(number: int, name: Any) -> columns.Column:
        return columns.examine(name, raw[number].loc[found.rows], natives=set())

    examined = grid.complete(recipe, found, skipped, examine, notes)
    if recipe.has_vital_steps:
        # It tells this call, which the steps follow, from a model's, which they do not.
        recipe.options.setdefault("engine", "c")
    return recipe, found, examined


def _widths(text: _Text, rows: int | None) -> Any:
    """The number of fields in each record."""
    widths: list[int] = []
    try:
        widths.extend(map(len, text.records(rows, strict=True)))
    except csv.Error:
        # A stray quote does no harm unless it swallows the lines that follow.
        broken, widths = len(widths) + 1, []
        for record in text.records(rows, strict=False):
            widths.append(len(record))
            if len(widths) >= broken and any("\n" in cell or "\r" in cell for cell in record):
                raise UnreadableError(
                    f"A quotation mark in or after row {broken:,} is not closed, or the file is "
                    "cut off. Correct it, or export it again."
                ) from None
    return np.array(widths, dtype=int)


def _cells(text: _Text, widths: Any, rows: int | None) -> Any:
    whole = {"header": None, "names": range(max(widths.max(initial=0), 1)), "nrows": rows}
    as_written = {"dtype": str, "keep_default_na": False, "skip_blank_lines": False}
    return pd.read_csv(text.name, **text.options, **whole, **as_written).fillna("")


def _has_row_names(text: _Text, widths: Any, cells: Any, found: layout.Layout) -> bool:
    """As R writes a table. Without its quotation marks, a comma is likelier to be a stray one."""
    with encoding.open_text(text.name, text.decoding) as file:
        is_plausible = text.dialect.sep != "," or file.read(1) == '"'
    width = int(widths[found.first]) + 1
    if not (is_plausible and found.has_header and max(found.titles) + 1 == width == cells.shape[1]):
        return False
    return bool((widths[found.rows] == width).all() and cells.loc[found.rows, 0].is_unique)


def _check_widths(
    widths: Any, cells: Any, found: layout.Layout, recipe: Recipe, notes: Notes
) -> None:
    expected, body = int(widths[found.first]), widths[found.rows]
    if max(found.titles) >= expected:
        spilt = cells.loc[found.rows, expected:].ne("").any(axis=1).idxmax()
        raise UnreadableError(
            f"{layout.row_named(cells, spilt)} has {widths[spilt]} fields where {expected} are "
            "expected. Put quotation marks around values that contain the separator."
        )
    if (body > expected).any():  # or pandas would shift every column by one
        recipe.options |= {"index_col": False, "usecols": list(range(expected))}
    short = found.rows[body <= max(found.titles)]
    if len(short):
        others = f", as do {counted(len(short) - 1, 'more row')}" if len(short) > 1 else ""
        notes.warn(
            f"{layout.row_named(cells, short[0])} has too few fields{others}. "
            "The file may be cut off or damaged; the last ones are read as missing."
        )
