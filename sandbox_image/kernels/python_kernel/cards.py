"""Writes a file's card, as plain values for the host."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

import pandas as pd
from readers import Reading, conventions, notes, source
from readers.notes import Remark
from readers.plan import Loaded
from readers.wording import counted, figure, listed, quoted

from .tables import label, plain_rows

_SAMPLE_ROWS, _LARGEST_SAMPLE = 5, 8_000
_COLUMNS_SUMMARIZED = 60
_MOST_CATEGORIES, _LONGEST_CATEGORY, _LARGEST_CATEGORIES = 50, 40, 4_000
_MOST_NOTES, _MOST_SET_ASIDE = 40, 10_000


def of_file(reading: Reading, variables: list[tuple[str, str | None]]) -> dict[str, Any]:
    remarks = list(notes.remarks(reading, variables))
    shown = [*_first(remarks, is_warning=True), *_first(remarks, is_warning=False)]
    return {
        "tables": [
            _of_table(t, *names, shown) for t, names in zip(reading.tables, variables, strict=True)
        ],
        "notes": [each.text for each in shown],
        "warnings": [each.text for each in shown if each.is_warning],
        "doubts": [
            {"text": each.text, "choices": [choice._asdict() for choice in each.choices]}
            for each in shown
            if each.choices
        ],
        "encoding": reading.encoding,
        "is_readable": reading.is_readable,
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
    summarized = frame.iloc[:, :_COLUMNS_SUMMARIZED]
    return {
        "variable": variable,
        "sheet": plan.sheet,
        "title": label(plan.title),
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
        label(name): [str(end.date()) for end in (column.min(), column.max())]
        for name, column in frame.items()
        if column.dtype.kind == "M" and column.notna().any()
    }
