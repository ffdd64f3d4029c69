"""Keeps `pd.read_csv(name)` and its like from misreading an attachment that needs options.

Importing it patches pandas.
"""

import contextlib
import functools
import os
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import data_cards
import pandas as pd

from .gallery import WORK_FOLDER
from .observed import read_as_attached

_READERS = ("read_csv", "read_table", "read_excel")
_SELECTORS = ("usecols", "nrows", "index_col", "parse_dates", "sheet_name")
# These cannot make a table right or wrong, unless the card has settled them otherwise.
_INCIDENTAL = ("low_memory", "on_bad_lines", "encoding_errors")
_DEFAULTS = {"sep": ",", "encoding": "utf-8", "header": 0, "decimal": "."}


class _Guarded(NamedTuple):
    name: str
    recipes: list[data_cards.Recipe]
    warnings: list[str]


_guarded: dict[tuple[int, ...], _Guarded] = {}


def guard(name: str, reading: data_cards.Reading) -> None:
    if identity := _identity(name):
        recipes = [recipe for recipe, _ in reading.tables]
        _guarded[identity] = _Guarded(name, recipes, reading.notes.warnings)


def release(name: str) -> None:
    _guarded.pop(_identity(name) or (), None)


def _identity(source: Any) -> tuple[int, ...] | None:
    """It changes with the file, for which the card then no longer speaks."""
    with contextlib.suppress(OSError, TypeError, ValueError, AttributeError):
        found = os.stat(source.fileno() if hasattr(source, "fileno") else source)
        return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns
    return None


def _guarding(read: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(read)
    def guarded_read(*arguments: Any, **options: Any) -> Any:
        source = options.get("filepath_or_buffer", options.get("io", (*arguments, None)[0]))
        file = _guarded.get(_identity(source) or ())
        if not file:
            return read(*arguments, **options)
        given = {key: options[key] for key in options.keys() - {"filepath_or_buffer", "io"}}
        if len(arguments) > 1:
            given["sheet_name"] = arguments[1]
        table = _as_the_card_says(file, given)
        return read(*arguments, **options) if table is None else table

    return guarded_read


def _as_the_card_says(file: _Guarded, given: dict[str, Any]) -> Any:
    """The table, or None if pandas is to do as it was asked."""
    if not file.recipes and file.warnings:
        _tell(f"Warning: {file.warnings[0]}")
    sheet = given.get("sheet_name", 0)
    if any(recipe.options.items() <= given.items() for recipe in file.recipes):
        return None  # the card's own call
    recipes = [recipe for recipe in file.recipes if _is_meant(recipe, sheet) and recipe.is_needed]
    if not recipes:
        return None
    if sheet is None and len(given) == 1:
        _tell_of_reading(file.name)
        return {recipe.sheet: _run(recipe) for recipe in file.recipes}
    recipe = recipes[0]
    if not isinstance(sheet, list | None) and _agrees(given, recipe):
        with contextlib.suppress(LookupError, TypeError, ValueError):
            table = _select(_run(recipe), given)
            _tell_of_reading(file.name)
            return table
    _tell(f"Warning: {file.name} may be misread so. It needs:\n{recipe.source('df')}")
    return None


def _is_meant(recipe: data_cards.Recipe, sheet: Any) -> bool:
    wanted = sheet if isinstance(sheet, list) else [sheet]
    return sheet is None or recipe.sheet in wanted or recipe.position in wanted


def _agrees(given: dict[str, Any], recipe: data_cards.Recipe) -> bool:
    """Whether the call only leaves things out. One that contradicts the card may be meant so."""
    settled = _DEFAULTS | recipe.options
    return all(
        key in (*_SELECTORS, *_INCIDENTAL, "engine")
        or settled.get("sep" if key == "delimiter" else key, ...) == value
        for key, value in given.items()
    )


def _run(recipe: data_cards.Recipe) -> Any:
    with contextlib.chdir(WORK_FOLDER):
        return recipe.run()


def _select(table: Any, given: dict[str, Any]) -> Any:
    def named(columns: Any) -> list[Any]:
        listed = columns if isinstance(columns, list | tuple) else [columns]
        return [table.columns[each] if isinstance(each, int) else each for each in listed]

    if given.get("usecols") is not None:
        chosen = table[named(given["usecols"])]
        table = table[[name for name in table.columns if name in chosen]]
    dates = named(given["parse_dates"]) if isinstance(given.get("parse_dates"), list) else []
    if any(table[name].dtype.kind != "M" for name in dates):
        raise ValueError("the card found no dates there")
    if given.get("index_col") is not None and given["index_col"] is not False:
        table = table.set_index(named(given["index_col"]))
    return table.iloc[: given.get("nrows")]


def _tell_of_reading(name: str) -> None:
    read_as_attached.add(name)
    _tell(f"{name} was read with the options that it needs.")


def _tell(text: str) -> None:
    print(text, file=sys.stderr)


for _reader in _READERS:
    setattr(pd, _reader, _guarding(getattr(pd, _reader)))
