"""Writes a file's card, as plain values for the host."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator
from typing import Any

import pandas as pd
from readers import Reading, conventions, notes, source
from readers.notes import Remark
from readers.plan import START_CHARACTERS, Document, Loaded, Table
from readers.wording import counted, figure, listed, quoted

from .table_names import Variables
from .tables import label, plain_rows

_SAMPLE_ROWS, _LARGEST_SAMPLE = 5, 8_000
_COLUMNS_SUMMARIZED = 60
_MOST_CATEGORIES, _LONGEST_CATEGORY, _LARGEST_CATEGORIES = 50, 40, 4_000
_MOST_NOTES, _MOST_SET_ASIDE, _MOST_HEADINGS = 40, 10_000, 200


def of_file(reading: Reading, variables: Variables) -> dict[str, Any]:
    return _card(reading, variables, list(notes.remarks(reading, variables)), len(reading.tables))


def of_combined(reading: Reading, variables: Variables) -> dict[str, Any]:
    """Only of the combined tables, which come first. Doubts are settled on the files' own cards."""
    count = sum(bool(each.plan.parts) for each in reading.tables)
    own = {name for name, _ in variables[:count]}
    remarks = [
        dataclasses.replace(each, choices=[])
        for each in notes.remarks(reading, variables)
        if (each.is_warning and not each.tables)
        or (own & each.tables.keys() and (each.is_warning or own >= each.tables.keys()))
    ]
    return _card(reading, variables, remarks, count)


def _card(
    reading: Reading, variables: Variables, remarks: list[Remark], count: int
) -> dict[str, Any]:
    shown = [*_first(remarks, is_warning=True), *_first(remarks, is_warning=False)]
    tables = list(zip(reading.tables, variables, strict=True))
    named = {id(table.plan): name for table, (name, _) in tables}
    return {
        "tables": [
            _of_table(table, *names, shown) | _origin(table.plan, names[0], named)
            for table, names in tables[:count]
        ],
        "notes": [each.text for each in shown],
        "warnings": [each.text for each in shown if each.is_warning],
        "doubts": [
            {"text": each.text, "choices": [choice._asdict() for choice in each.choices]}
            for each in shown
            if each.choices
        ],
        "text": reading.document and _of_text(reading.document),
        "texts": reading.texts,
        "encoding": reading.encoding,
        "is_readable": reading.is_readable,
    }


def _of_text(document: Document) -> dict[str, Any]:
    return {
        "start": document.start[:START_CHARACTERS].encode(errors="replace").decode(),
        "is_whole": len(document.start) < START_CHARACTERS,
        "outline": [label(each) for each in document.outline[:_MOST_HEADINGS]],
        "pages": document.pages,
        "is_ocr": document.is_ocr,
    }


def _origin(plan: Table, variable: str, named: dict[int, str]) -> dict[str, Any]:
    if not plan.parts:
        return {"files": [plan.file] if plan.file else []}
    return {
        "files": [part.plan.file for part in plan.parts.values()],
        "parts": {name: named[id(part.plan)] for name, part in plan.parts.items()},
        "combine": source.combining(plan, variable),
    }


def difference(
    then: list[tuple[str | None, str, Any]], now: list[tuple[str | None, Any]], is_whole: bool
) -> tuple[str, str] | None:
    """What was read then, and what would be now, where they first differ."""
    for sheet, variable, old in then:
        own = [frame for name, frame in now if name == sheet]
        if len(own) != 1 and not any(not any(_differences(old, each)) for each in own):
            return f"{variable} is one table", counted(len(own), "table")
        if len(own) == 1 and (found := next(_differences(old, own[0]), None)):
            return f"In {variable}, {found[0]}", f"In {variable}, {found[1]}"
    if is_whole and len(now) > len(then):
        return counted(len(then), "table"), counted(len(now), "table")
    return None


def _differences(old: Any, new: Any) -> Iterator[tuple[str, str]]:
    shared = [name for name in old if name in new]
    for name in (
        name for name in shared if {old[name].dtype.kind, new[name].dtype.kind} <= {*"iuf"}
    ):
        sums = [f"{quoted(name)} sums to {figure(each[name].sum())}" for each in (old, new)]
        if sums[0] != sums[1]:
            yield sums[0], sums[1]
    if len(old) != len(new):
        yield f"there are {len(old):,} rows", f"there are {len(new):,} rows"
    elif len(shared) < old.shape[1]:
        yield f"the columns are {listed(old)}", f"the columns are {listed(new)}"
    else:
        for name in (name for name in shared if not old[name].equals(new[name])):
            pairs = zip(plain_rows(old[[name]]), plain_rows(new[[name]]), strict=True)
            for (before,), (after,) in pairs:
                if _as_shown(before) != _as_shown(after):
                    yield (
                        f"{quoted(name)} has {_as_shown(before)}",
                        f"{quoted(name)} has {_as_shown(after)}",
                    )
                    break


def _as_shown(cell: object) -> str:
    return (
        "a blank"
        if cell is None
        else figure(cell)
        if isinstance(cell, int | float)
        else quoted(cell)
    )


def _first(remarks: list[Remark], is_warning: bool) -> list[Remark]:
    own = [each for each in remarks if each.is_warning == is_warning]
    rest = counted(len(own) - _MOST_NOTES, "more warning" if is_warning else "more note")
    return own[:_MOST_NOTES] + [Remark(f"There are {rest}.", [], is_warning)] * (
        len(own) > _MOST_NOTES
    )


def _of_table(
    table: Loaded, variable: str, totals: str | None, remarks: list[Remark]
) -> dict[str, Any]:
    plan, frame, _ = table
    sample = plain_rows(frame.head(_SAMPLE_ROWS))
    while len(json.dumps(sample)) > _LARGEST_SAMPLE:
        sample.pop()
    # A sample cannot tell all the values that there are.
    summarized = frame.iloc[:, : _COLUMNS_SUMMARIZED * (len(frame) == table.rows)]
    card: dict[str, Any] = {
        "variable": variable,
        "sheet": plan.sheet,
        "title": label(plan.title),
        "caption": label(plan.title) * plan.is_in_a_document,
        "cells": plan.place,
        "set_aside": [each._asdict() for each in plan.set_aside[:_MOST_SET_ASIDE]],
        "totals": totals,
        "rows": len(frame),
        "columns": [label(name) for name in frame.columns],
        "types": [str(kind) for kind in frame.dtypes],
        "sample": sample,
        "raw": plan.raw if plan.is_in_doubt else [],
        "categories": _categories(summarized),
        "periods": _periods(summarized),
        "conventions": {label(name): own for name, own in conventions.of_table(table).items()},
        "load": source.render(plan, variable, totals),
        "needs_options": plan.needs_options,
        "is_in_doubt": plan.is_in_doubt,
        "warnings": {
            each.text: _with_derived(each.tables[variable], frame)
            for each in remarks
            if each.is_warning and variable in each.tables
        },
    }
    if on_disk := plan.on_disk:
        card |= on_disk._asdict() | {"foreign_keys": dict(on_disk.foreign_keys)}
    return card


def _with_derived(columns: list[str], frame: Any) -> list[str]:
    """A column of local times has a twin in UTC."""
    names = {*columns, *(f"{name} UTC" for name in columns)}
    return [label(name) for name in frame.columns if str(name) in names]


def _categories(frame: Any) -> dict[str, list[str]]:
    found = {}
    for name, column in frame.items():
        with contextlib.suppress(TypeError):  # cells such as lists have no hash
            are_few = column.dtype.kind == "O" and column.head(1000).nunique() <= _MOST_CATEGORIES
            values = [each for each in column.unique() if not pd.isna(each)] if are_few else []
            if 0 < len(values) <= _MOST_CATEGORIES and all(
                isinstance(value, str) and len(value) <= _LONGEST_CATEGORY for value in values
            ):
                found[label(name)] = [label(value) for value in values]
    while len(json.dumps(found)) > _LARGEST_CATEGORIES:
        del found[max(found, key=lambda name: len(found[name]))]
    return found


def _periods(frame: Any) -> dict[str, list[str]]:
    return {
        label(name): [str(pd.Timestamp(end).date()) for end in (column.min(), column.max())]
        for name, column in frame.items()
        if column.dtype.kind == "M" and column.notna().any()
    }
