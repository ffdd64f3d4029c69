"""Reads each sheet of an Excel or OpenDocument workbook."""

import zipfile
from typing import Any

import pandas as pd
from python_calamine import CalamineError, PasswordError, SheetVisibleEnum

from . import documents, grid, layout, natives
from .formatting import Formatting
from .notes import Notes, UnreadableError, listed, quoted
from .recipe import Loaded, Recipe

_MOST_SHEETS = 50


def read(name: str, notes: Notes) -> list[Loaded]:
    tables, empty = [], []
    with _open(name) as file:
        hidden = [
            s.name for s in file.book.sheets_metadata if s.visible != SheetVisibleEnum.Visible
        ]
        formatting = Formatting(name)
        for position, sheet in enumerate(file.sheet_names[:_MOST_SHEETS]):
            recipe = Recipe(f"pd.read_excel({name!r})", sheet=sheet, position=position)
            recipe.options = {"sheet_name": sheet, "engine": "calamine"}
            own_notes = Notes()
            try:
                if _complete(recipe, file, formatting, own_notes):
                    tables.append(Loaded(recipe, recipe.run()))
                else:
                    empty.append(sheet)
            except (CalamineError, LookupError, TypeError, ValueError) as error:
                own_notes = Notes()
                own_notes.warn(f"It could not be read ({quoted(error, 150)}). Save it as CSV.")
            if sheet in hidden and sheet not in empty:
                own_notes.add("It is hidden in the workbook.")
            prefix = f"Sheet {quoted(sheet)}: " if len(file.sheet_names) > 1 else ""
            notes.take_over(own_notes, prefix)
        if rest := file.sheet_names[_MOST_SHEETS:]:
            notes.warn(f"Only the first {_MOST_SHEETS} sheets are loaded, and not {listed(rest)}.")
    if empty:
        (notes.add if tables else notes.warn)(f"Left out as empty: {listed(empty)}.")
    return tables


def _open(name: str) -> Any:
    try:
        return pd.ExcelFile(name, engine="calamine")
    except PasswordError:
        raise UnreadableError(documents.PROTECTED) from None
    except CalamineError:
        if documents.is_encrypted_package(name):
            raise UnreadableError(documents.PROTECTED) from None
        with open(name, "rb") as file:
            if file.read(2) == b"PK" and not zipfile.is_zipfile(file):
                raise UnreadableError("It is damaged: its end is missing. Copy it again.") from None
        raise


def _complete(recipe: Recipe, file: Any, formatting: Formatting, notes: Notes) -> bool:
    """False if the sheet is empty."""
    assert recipe.sheet is not None
    cells = file.parse(recipe.sheet, header=None, dtype=object, na_filter=False)
    if cells.empty:
        return False
    texts = cells.map(natives.as_text).astype("str")
    if not (found := layout.find(texts, notes)):
        return False
    names: dict[int, Any] = {}

    def examine(number: int, name: Any) -> Any:
        names[number] = name
        return natives.examine(name, cells[number].loc[found.rows])

    grid.complete(recipe, found, found.surroundings(texts), examine, notes)
    body = texts.loc[found.rows]
    merged = file.book.get_sheet_by_name(recipe.sheet).merged_cell_ranges or []
    formatting.honour(recipe, body, names, merged, notes)
    return True
