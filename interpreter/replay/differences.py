"""Says how a new table differs from the one that an analysis was written for."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from interpreter.chats.notebook.cells import TableShape
from interpreter.core.cards import Convention, TableCard


class Difference(NamedTuple):
    text: str
    altered_column: str = ""
    """One that is still there, so that code would go on working with it."""


def differences(file: str, old: TableShape, new: TableCard | None) -> Iterator[Difference]:
    if not new:
        yield Difference(f"{file} has no table like {old.sheet or old.variable!r}.")
        return
    where = file if new.sheet is None else f"{file}, sheet {new.sheet!r},"
    added = {name.casefold(): name for name in new.columns if name not in old.columns}
    types = dict(zip(new.columns, new.types, strict=False))
    for column, was in zip(old.columns, old.types, strict=False):
        units = [each.conventions.get(column, Convention()).unit for each in (old, new)]
        change = None
        if column not in new.columns:
            near = get_close_matches(column.casefold(), added, n=1)
            hint = "".join(f" Is it {added[name]!r} now?" for name in near)
            yield Difference(f"{where} has no column {column!r}.{hint}")
        elif kind(now := types.get(column, was)) != kind(was):
            change = kind(now), kind(was)
        elif units[0] != units[1] and units[0] and (units[1] or units[0] == "%"):
            change = units[1] or "plain numbers", units[0]
        if change:
            text = f"{where} has {change[0]} in the column {column!r}, which had {change[1]}."
            yield Difference(text, column)


def kind(pandas_type: str) -> str:
    if pandas_type.lower().startswith(("int", "uint", "float")):
        return "numbers"
    if pandas_type.startswith("timedelta"):
        return "durations"
    return "dates" if pandas_type.startswith("datetime") else "text"
