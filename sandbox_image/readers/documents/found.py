"""Reads the tables that were found in one document. What one shows may settle another's doubts."""

from dataclasses import replace
from typing import Any, NamedTuple

from .. import conventions, tables
from ..errors import check_table_count
from ..plan import Call, Loaded, ReadAs
from ..tables.grid import Grid
from ..tables.sheet import Area, Sheet


class Found(NamedTuple):
    cells: Any
    """A frame of texts, as `call` gives it."""
    call: Call
    merged: list[Area]
    caption: str = ""
    place: str = ""
    """Such as "slide 3". Without one, it is numbered."""

    def read(self, name: str | None, read_as: ReadAs) -> list[Loaded]:
        sheet = Sheet(Grid(self.cells), self.call, name=name, merged=list(self.merged))
        loaded = tables.read(sheet, read_as)
        for each in loaded:
            each.plan.title = each.plan.title or self.caption
        return loaded


def read_all(found: list[Found], read_as: ReadAs) -> list[Loaded]:
    """Apart from boxes that only frame some text."""
    check_table_count(len(found))
    named: dict[str, Found] = {}
    for each in (each for each in found if len(each.cells) > 1 and each.cells.size > 2):
        name = each.place or f"table {len(named) + 1}"
        others = sum(other.place == name for other in named.values())
        named[f"{name}, table {others + 1}" if others else name] = each
    loaded = {name: each.read(name, read_as.for_sheet(name)) for name, each in named.items()}
    precedent = conventions.of_marks([table for own in loaded.values() for table in own])
    for name, own in loaded.items():
        if precedent and any(table.plan.is_in_doubt for table in own):
            given = replace(read_as.for_sheet(name), precedent=precedent)
            loaded[name] = named[name].read(name, given)
    return [table for own in loaded.values() for table in own]
