"""Works out what a column holds, from its distinct values."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from . import cells, dates, numerals

_BOOLEANS = {"True", "TRUE", "true", "False", "FALSE", "false"}
_VALUES_TO_GLANCE_AT = 200
_NEARLY_A_NUMBER = re.compile(r"[<>~] ?[0-9.,]+|[$€£]?[0-9][0-9.,]*(,-| ?(CR|DR|Cr|Dr|k|K|M|bn))")


@dataclass
class Column:
    name: Any
    """As pandas reads it."""
    texts: Any
    """Its distinct texts, trimmed, without those that mean "no value"."""
    natives: set[str]
    """The kinds of its cells that are not text at all, in a workbook or in JSON."""
    title: str = ""
    """As it will be named, where that differs."""
    kind: str = "text"
    """Or `identifier`, `number`, `date`, `boolean` or `native`."""
    missing: set[str] = field(default_factory=set)
    """How it writes "no value"."""
    is_padded: bool = False
    style: numerals.Style = field(default_factory=numerals.Style)
    readings: dict[str, dict[str, Any]] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.title or str(self.name)


def examine(name: Any, values: Any, natives: set[str]) -> Column:
    """`values` are the cells that are text, blanks included."""
    raw = pd.Series(values.unique(), dtype="str")
    trimmed = raw.str.strip()
    absent = trimmed.isin(cells.NO_NUMBER)
    column = Column(name, trimmed[~absent], natives, missing=set(raw[absent]))
    if kind := _kind(column):
        column.kind = kind
    else:
        absent = trimmed.isin(cells.NEVER_TEXT | cells.ERRORS)
        column.texts, column.missing = trimmed[~absent], set(raw[absent])
    column.is_padded = bool((raw != trimmed)[~absent].any())
    return column


def _kind(column: Column) -> str | None:
    texts, natives = column.texts, column.natives
    if texts.empty:
        if natives:
            return "boolean" if natives == {"boolean"} else "native"
        return None
    if natives <= {"boolean"} and texts.isin(_BOOLEANS).all():
        return "boolean"
    first = texts.iloc[0]
    if natives <= {"date"} and dates.looks_like_one(first):
        column.readings = dates.readings(texts)
        if column.readings:
            return "date"
    if natives - {"number"} or not re.search(r"\d|inf|-", first, re.IGNORECASE):
        return None
    if not natives and (as_dates := dates.in_numbers(column.name, texts)):
        column.readings = {"sure": as_dates}
        return "date"
    if texts.str.fullmatch(r'="[^"]*"').all():
        return "identifier"
    style = numerals.style_of(texts.tolist())
    if not style or (natives and (style.is_wide or "%" in style.units)):
        return None
    column.style = style
    return "identifier" if numerals.are_codes(column.name, texts) else "number"


def misfits(column: Column) -> tuple[str, list[str]] | None:
    """For text that is mostly numbers or dates: which, and the values that stand in the way."""
    glance = column.texts.head(_VALUES_TO_GLANCE_AT).tolist()
    kinds = ["number" if _NEARLY_A_NUMBER.fullmatch(text) else cells.kind(text) for text in glance]
    for kind in ("number", "date"):
        if kind in column.natives or 2 * kinds.count(kind) >= max(len(kinds), 1):
            odd = column.texts.head(100_000).map(cells.kind).ne(kind).to_numpy()
            return kind, column.texts.head(100_000)[odd].tolist()
    return None


def respellings(column: Column) -> list[str]:
    """Two labels that differ only in case, width or a full stop, and would be counted apart."""
    labels = column.texts.str.normalize("NFC").drop_duplicates() if len(column.texts) < 500 else []
    seen: dict[str, str] = {}
    for label in labels:
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if len(key) > 1 and seen.setdefault(key, label) != label:
            return [seen[key], label]
    return []
