"""Loads an attached file's tables into variables, and writes its card."""

import contextlib
import itertools
import json
import re
import unicodedata
from collections.abc import Collection
from typing import Any

import data_cards
import pandas

from . import bare_reads
from .formulas import formulas
from .gallery import WORK_FOLDER
from .tables import label, plain_rows

_SAMPLE_ROWS = 5
_LARGEST_SAMPLE = 8_000
_ROWS_FOR_CATEGORIES, _COLUMNS_SUMMARIZED = 10_000, 60
_MOST_CATEGORIES, _LONGEST_CATEGORY, _LARGEST_CATEGORIES = 50, 40, 4_000


def load(
    name: str, variables: dict[str, str], taken: list[str], namespace: dict[str, Any]
) -> dict[str, Any]:
    """`variables` are this file's from before, by sheet; `taken` are the other files'."""
    for variable in variables.values():
        namespace.pop(variable, None)
    with contextlib.chdir(WORK_FOLDER):
        bare_reads.release(name)
        reading = data_cards.read(name)
        bare_reads.guard(name, reading)
    cards = []
    for recipe, frame in reading.tables:
        in_use = {*namespace, *taken, *variables.values()}
        alone = len(reading.tables) == 1
        variable = variables.get(recipe.sheet or "") or _name(name, recipe.sheet, alone, in_use)
        namespace[variable] = frame
        formulas.note_users_table(frame)
        cards.append(_card(frame, variable, recipe))
    if cards:
        namespace.setdefault("pd", pandas)
    return {"tables": cards, "notes": reading.notes.all, "warnings": reading.notes.warnings}


def _name(file: str, sheet: str | None, alone: bool, in_use: Collection[str]) -> str:
    """`df` if it is free, since that is what models write unasked."""
    if alone and "df" not in in_use:
        return "df"
    title = file.rpartition(".")[0] if alone or not sheet else sheet
    latin = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    stem = "_".join(["df", *re.findall("[a-z0-9]+", latin.lower())])[:30].rstrip("_")
    numbered = (f"{stem}_{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem], numbered) if name not in in_use)


def _card(frame: Any, variable: str, recipe: data_cards.Recipe) -> dict[str, Any]:
    sample = plain_rows(frame.head(_SAMPLE_ROWS))
    while len(json.dumps(sample)) > _LARGEST_SAMPLE:
        sample.pop()
    return {
        "variable": variable,
        "sheet": recipe.sheet,
        "rows": len(frame),
        "columns": [label(name) for name in frame.columns],
        "types": [str(kind) for kind in frame.dtypes],
        "sample": sample,
        "categories": _categories(frame),
        "periods": _periods(frame),
        "load": recipe.source(variable),
    }


def _categories(frame: Any) -> dict[str, list[str]]:
    found = {}
    for name, column in frame.iloc[:_ROWS_FOR_CATEGORIES, :_COLUMNS_SUMMARIZED].items():
        with contextlib.suppress(TypeError):  # cells such as lists have no hash
            values = column.dropna().unique() if column.dtype.kind == "O" else []
            if 0 < len(values) <= _MOST_CATEGORIES and all(
                isinstance(value, str) and len(value) <= _LONGEST_CATEGORY for value in values
            ):
                found[label(name)] = [label(value) for value in values]
    while len(json.dumps(found)) > _LARGEST_CATEGORIES:
        del found[max(found, key=lambda name: len(found[name]))]
    return found


def _periods(frame: Any) -> dict[str, list[str]]:
    return {
        label(name): [str(end.date()) for end in (column.min(), column.max())]
        for name, column in frame.iloc[:, :_COLUMNS_SUMMARIZED].items()
        if column.dtype.kind == "M" and column.notna().any()
    }
