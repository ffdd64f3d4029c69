"""What a sheet shows that its values do not: merged cells, leading zeros, unworked formulas."""

import contextlib
import re
from collections import defaultdict
from typing import Any

import openpyxl

from .notes import Notes, listed
from .recipe import Recipe

_ROWS_TO_LOOK_AT = 200
_PADDED = re.compile(r"0(\\?[- ]?0)+")

Place = tuple[int, int]


class Formatting:
    def __init__(self, name: str) -> None:
        self._book: Any = None
        # Only xlsx shows its formats to a reader that we have.
        with contextlib.suppress(Exception):
            self._book = openpyxl.load_workbook(name, read_only=True)

    def honour(
        self,
        recipe: Recipe,
        body: Any,
        names: dict[int, Any],
        merged: list[tuple[Place, Place]],
        notes: Notes,
    ) -> None:
        """`body` has the data's cells as text, and `names` the columns as pandas reads them."""
        formulas, widths = self._look(recipe.sheet, body)
        if unworked := [names[n] for n in names if n in formulas]:
            notes.warn(
                f"Cells in {listed(unworked)} hold errors, or formulas that seem to have no value "
                "saved. Open the workbook in a spreadsheet program, and save it."
            )
        padded = {names[n]: min(widths[n]) for n in names if len(widths[n]) == 1 and min(widths[n])}
        for name, width in padded.items():
            recipe.options.setdefault("dtype", {})[name] = str
            _change(recipe, name, f"str.zfill({width})")
        if padded:
            notes.add(f"The numbers in {listed(padded)} are kept as text, with the zeros shown.")
        for number, name in names.items():
            _fill_merged(recipe, body[number], name, merged, notes, number == min(names))

    def _look(self, sheet: str | None, body: Any) -> tuple[set[int], dict[int, set[int]]]:
        """The columns with formulas that have no value, and the widths of their zero padding."""
        formulas: dict[int, list[str]] = defaultdict(list)
        widths: dict[int, set[int]] = defaultdict(set)
        rows = self._book[sheet].iter_rows(max_row=_ROWS_TO_LOOK_AT) if self._book else ()
        for cell in (cell for row in rows for cell in row if cell.value is not None):
            row, column = cell.row - 1, cell.column - 1
            if row not in body.index or column not in body.columns:
                continue
            if cell.data_type in "fe" and '""' not in str(cell.value):
                formulas[column].append(body.at[row, column])
            if not isinstance(cell.value, str):
                zeros = isinstance(cell.value, int) and _PADDED.fullmatch(cell.number_format)
                widths[column].add(cell.number_format.count("0") if zeros else 0)
        # Some programs that cannot work a formula out save a 0 for it.
        unworked = {n for n, values in formulas.items() if "" in values or {*values} == {"0"}}
        return unworked, widths


def _fill_merged(
    recipe: Recipe,
    texts: Any,
    name: Any,
    merged: list[tuple[Place, Place]],
    notes: Notes,
    is_key: bool,
) -> None:
    covered = {
        row
        for (top, left), (bottom, _) in merged
        if left == texts.name and top in texts.index
        for row in range(top + 1, min(bottom, texts.index[-1]) + 1)
    }
    blank = set(texts.index[texts == ""])
    if not covered & blank:
        return
    # Repeating an amount would count it twice.
    if blank <= covered and (is_key or not texts.str.fullmatch(r"-?[0-9.]*").all()):
        _change(recipe, name, "ffill()")
        notes.add(f"Merged cells in {listed([name])} apply to each of their rows.")
    else:
        notes.warn(f"Merged cells in {listed([name])} count for their first row only.")


def _change(recipe: Recipe, name: Any, method: str) -> None:
    recipe.steps.insert(0, lambda df: f"{df}[{name!r}] = {df}[{name!r}].{method}")
    recipe.has_vital_steps = True
