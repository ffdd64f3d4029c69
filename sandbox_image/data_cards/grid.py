"""Completes the recipe for a table that is laid out in rows and columns: a text file or a sheet."""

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
    names = {n: read_names[n] for n in layout.titles if n < len(read_names)}
    columns = [examine(number, name) for number, name in names.items()]
    if len(names) < len(read_names):
        options["usecols"] = list(names)
    conversion = Conversion(recipe, columns, notes)
    conversion.add_to_recipe()
    if conversion.read_as_text:
        options["dtype"] = {column.name: _type(column) for column in conversion.read_as_text}
    options |= missing_values(columns)
    unnamed = {n: str(names[n]) if layout.has_header else f"column_{n + 1}" for n in names}
    if renamed := _renamings(names, {n: layout.titles[n] or unnamed[n] for n in names}):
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


def _renamings(read_names: dict[int, Any], titles: dict[int, str]) -> dict[Any, str]:
    """Each column gets a name of its own, which is text without stray spaces."""
    renamed: dict[Any, str] = {}
    taken: set[str] = set()
    for number, read_name in read_names.items():
        name = title = titles[number]
        copies = 0
        while name in taken:
            copies += 1
            name = f"{title}.{copies}"
        taken.add(name)
        if name != read_name:
            renamed[read_name] = name
    return renamed
