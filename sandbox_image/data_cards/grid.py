"""Completes the recipe for a table that is laid out in rows and columns: a text file or a sheet."""

import itertools
from collections.abc import Callable
from typing import Any

from pandas._libs.parsers import STR_NA_VALUES

from .columns import Column
from .conversion import Conversion
from .layout import Layout
from .notes import Notes
from .recipe import Recipe

Examine = Callable[[int, Any], Column]
"""Takes a column's number and name."""


def complete(
    recipe: Recipe, layout: Layout, skipped: list[int], examine: Examine, notes: Notes
) -> list[Column]:
    """Add the options and steps, and return the columns that they were worked out from."""
    options = recipe.options
    if skipped:
        options["skiprows"] = skipped
    if not layout.has_header:
        options["header"] = None
    read_names = list(Recipe(recipe.call, options | {"nrows": 1}).run().columns)
    unnamed = (str(name) if layout.has_header else f"column_{name + 1}" for name in read_names)
    titles = _distinct([layout.titles.get(n) or name for n, name in enumerate(unnamed)])
    if not all(isinstance(name, str | int) for name in read_names):  # dates have no literal
        options["names"] = read_names = titles
    names = {n: read_names[n] for n in layout.titles if n < len(read_names)}
    columns = [examine(number, name) for number, name in names.items()]
    for number, column in zip(names, columns, strict=True):
        column.title = titles[number]
    if len(names) < len(read_names):
        options["usecols"] = list(names)
    conversion = Conversion(recipe, columns, notes)
    conversion.add_to_recipe()
    if conversion.read_as_text:
        options["dtype"] = {column.name: _type(column) for column in conversion.read_as_text}
    options |= missing_values(columns)
    if renamed := {column.name: column.title for column in columns if column.name != column.title}:
        recipe.steps.append(lambda df: f"{df} = {df}.rename(columns={renamed!r})")
        recipe.has_vital_steps = True
    recipe.has_vital_options = bool(options.keys() - {"engine", "sheet_name"})
    return columns


def missing_values(columns: list[Column], even_if_usual: bool = False) -> dict[str, Any]:
    """The options that read "no value", and nothing else, as missing."""
    used = {marker for column in columns for marker in column.missing} | {""}

    def would_lose_text(markers: set[str]) -> bool:
        return any(column.texts.isin(markers).any() for column in columns)

    if used <= STR_NA_VALUES and not would_lose_text(STR_NA_VALUES) and not even_if_usual:
        return {}
    if not would_lose_text(used):
        return {"keep_default_na": False, "na_values": sorted(used)}
    each = {column.name: sorted(column.missing | {""}) for column in columns}
    return {"keep_default_na": False, "na_values": each}


def _type(column: Column) -> type:
    """Cells that a workbook holds as numbers or dates must reach the conversion as they are."""
    return object if column.natives and column.kind in ("number", "date", "boolean") else str


def _distinct(titles: list[str]) -> list[str]:
    """Repeats are numbered as pandas numbers them."""
    names: dict[str, None] = {}
    for title in titles:
        numbered = (f"{title}.{copy}" for copy in itertools.count(1))
        names[next(n for n in itertools.chain([title], numbered) if n not in names)] = None
    return list(names)
