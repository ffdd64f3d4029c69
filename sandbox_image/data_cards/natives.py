"""Cells of a workbook or of JSON, which may be numbers, dates or booleans as well as text."""

import datetime
import numbers
from typing import Any

import pandas as pd

from . import columns, dates


def examine(name: Any, values: Any) -> columns.Column:
    is_text = values.map(type).eq(str)
    kinds = {_kind(kind) for kind in values[~is_text].dropna().map(type).unique()}
    if "other" in kinds:  # such as lists, or times of day
        return columns.Column(name, pd.Series([], dtype="str"), kinds, kind="native")
    column = columns.examine(name, values[is_text], kinds)
    if kinds == {"number"} and column.texts.empty:
        written = values[~is_text].dropna().astype("str").str.removesuffix(".0")
        if options := dates.in_numbers(name, written):
            column.kind, column.readings = "date", {"sure": options}
    if values.isna().any():
        column.missing.add("")
    return column


def as_text(cell: object) -> str:
    return str(cell).removesuffix(" 00:00:00").strip()


def _kind(kind: type) -> str:
    if kind.__name__ == "bool":
        return "boolean"
    if issubclass(kind, numbers.Real):
        return "number"
    return "date" if issubclass(kind, datetime.date) else "other"
