"""Works out how an attached file is to be read, and reads it so. It runs only in the sandbox."""

import os
import warnings
from typing import NamedTuple

import pandas as pd

from . import delimited, documents, records
from .notes import Notes, UnreadableError, quoted
from .recipe import Loaded, Recipe

__all__ = ["Reading", "Recipe", "read"]

_ZIP, _OLE, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_DELIMITED = (".csv", ".tsv", ".tab", ".psv")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Reading(NamedTuple):
    tables: list[Loaded]
    notes: Notes


def read(name: str) -> Reading:
    """A file that cannot be read has no tables, and a warning that says why."""
    notes = Notes()
    try:
        with warnings.catch_warnings(action="ignore"):
            return Reading(_tables(name, notes), notes)
    except UnreadableError as error:
        cause = str(error)
    except MemoryError:
        raise
    except Exception as error:  # noqa: BLE001  (each library has its own errors for a bad file)
        said = quoted(str(error).strip() or type(error).__name__, 150)
        cause = f"It is damaged, or not what its name says ({said}). Save or export it again."
    notes = Notes()
    notes.warn(f"It could not be read. {cause}")
    return Reading([], notes)


def _tables(name: str, notes: Notes) -> list[Loaded]:
    ending = os.path.splitext(name)[1].lower()
    with open(name, "rb") as file:
        start = file.read(8)
    if not start:
        raise UnreadableError("It is empty. Save or export it again.")
    if start.startswith(_PARQUET) or ending in (".parquet", ".pq"):
        return [_parquet(name)]
    # Exports are often named for the program that should open them, not for what they are.
    if ending in _WORKBOOKS + _DELIMITED and start.startswith((_ZIP, _OLE)):
        from . import workbook  # slow to import

        return workbook.read(name, notes)
    if ending in (".json", ".jsonl", ".ndjson"):
        return records.read(name, notes)
    if ending in (*_DELIMITED, ".xls"):
        return delimited.read(name, notes, surely_a_table=True)
    if ending in _WORKBOOKS:
        raise UnreadableError("It is damaged, or not a workbook. Save it again, or as CSV.")
    if ending in (".txt", ".dat", ".data", ""):
        return delimited.read(name, notes, surely_a_table=False)
    documents.describe(name, ending, is_compound=start.startswith(_OLE), notes=notes)
    return []


def _parquet(name: str) -> Loaded:
    recipe = Recipe(f"pd.read_parquet({name!r})")
    table = recipe.run()
    names = list(table.index.names)
    if any(names) or not table.index.equals(pd.RangeIndex(len(table))):
        free = [f"{each}_index" if each in table.columns else each for each in names]
        renaming = "" if free == names else f".rename_axis({free!r})"
        recipe.steps.append(lambda df: f"{df} = {df}{renaming}.reset_index()")
        table = table.rename_axis(free).reset_index()
    return Loaded(recipe, table)
