"""Loads a large file by a recipe that was made from its start, and sees if the rest agrees."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute

from . import cells, columns, numerals, totals
from .columns import Column
from .recipe import Recipe

_PIECE = 1 << 18  # small enough for the processor's cache
_UNUSUAL = {"usecols", "quotechar", "escapechar", "quoting"}
_TYPES = {"number": "iuf", "date": "M", "boolean": "b", "text": "O", "identifier": "O"}


def load_if_typical(name: str, recipe: Recipe, sample: list[Column]) -> Any:
    """The table, or None if the whole file has to be examined."""
    options = recipe.options
    is_wide = options.get("encoding", "").startswith(("utf-16", "utf-32"))
    if is_wide or len(options.get("sep", ",")) > 1 or options.keys() & _UNUSUAL:
        return None
    with ThreadPoolExecutor(1) as beside:
        loses_digits = beside.submit(_loses_digits, name, options.get("sep", ","), sample)
        try:
            table = recipe.run()
        except (ValueError, TypeError):
            return None
        loaded = (table.iloc[:, number] for number in range(table.shape[1]))
        if not all(map(_is_as_expected, sample, loaded)) or _has_odd_rows(table):
            return None
        # pandas fills a short row up without a word.
        has_gaps = len(sample) > 1 and table.iloc[:, -1].hasnans
        is_short = has_gaps and _occurs(
            _short_row(_escaped(options.get("sep", ",")), len(sample)), name
        )
        if is_short or loses_digits.result() or not _keeps_its_number_styles(recipe, sample):
            return None
    return table


def _keeps_its_number_styles(recipe: Recipe, sample: list[Column]) -> bool:
    """Marks and signs are stripped wherever they stand, so a late 1,5 would be read as 15."""
    numbers = [column for column in sample if column.kind == "number"]
    stripped = [c for c in numbers if "thousands" in recipe.options or not c.style.is_plain]
    stripped += [c for c in numbers if c.name in recipe.options.get("dtype", ())]
    if not stripped:
        return True
    as_text = {"dtype": str, "usecols": list({column.name for column in stripped})}
    texts = Recipe(recipe.call, recipe.options | as_text).run()
    decimal = recipe.options.get("decimal", ".")
    for expected in stripped:
        found = columns.examine(expected.name, texts[expected.name].dropna(), natives=set())
        allowed = expected.style.decimals if len(expected.style.decimals) == 1 else {decimal}
        if found.kind != "number" or not found.style.decimals & allowed:
            return False
    return True


def _is_as_expected(expected: Column, values: Any) -> bool:
    if values.dtype.kind not in _TYPES[expected.kind] or values.dtype == object:
        return expected.texts.empty and bool(values.isna().all())
    if expected.kind == "number" and not -1e15 < values.min() <= values.max() < 1e15:
        return False  # these may be IDs
    if expected.kind == "number" and values.dtype.kind == "f" and not expected.style.marks:
        return bool((values.dropna() % 1 == 0).all())  # a first mark may have two readings
    if expected.kind != "text":
        return True
    found = columns.examine(expected.name, values.dropna(), natives=set())
    has_totals = found.texts.str.contains(totals.ANY_LABEL).any()
    has_header = (found.texts == expected.name).any()
    is_untidy = found.is_padded or found.missing or columns.respellings(found)
    new_na = (found.texts == "NA").any() and not (expected.texts == "NA").any()
    return not (has_totals or has_header or is_untidy or new_na or found.kind != "text")


def _has_odd_rows(table: Any) -> bool:
    """Blank ones, or a total or a footnote, which leaves cells empty that the rows above fill."""
    if table.iloc[:, 0].hasnans and table.isna().all(axis=1).any():
        return True
    gaps = table.tail(100).isna() | table.tail(100).isin(cells.NO_NUMBER)
    return bool((gaps.iloc[-1] & ~gaps.iloc[:-10].any()).any())


def _loses_digits(name: str, separator: str, sample: list[Column]) -> bool:
    """Most files have no field that begins like 01 or +1, and that is far quicker to see."""
    with open(name, "rb") as file:
        edge = b""
        while piece := file.read(_PIECE):
            data = np.frombuffer(edge + piece, np.uint8)
            before, first, second = data[:-2], data[1:-1], data[2:]
            begins = (before <= ord(",")) | (before == ord(separator))
            if b"+" in piece or (begins & (first == ord("0")) & (second - ord("0") < 10)).any():
                return _occurs(_late_identifier(_escaped(separator), sample), name)
            edge = piece[-2:]
    return False


def _escaped(separator: str) -> str:
    return rf"\x{ord(separator):02x}"


def _late_identifier(separator: str, sample: list[Column]) -> str | None:
    """A pattern for a row in which a column of numbers has what a number would lose."""
    end, pattern = rf"(?:{separator}|[\r\n]|$)", None
    for column in reversed(sample):
        here = rf""" *["']? *(?:{numerals.IDENTIFIER}) *["']? *{end}"""
        choices = [here] * (column.kind == "number")
        choices += [f"{_field(separator)}{separator}{pattern}"] if pattern else []
        pattern = f"(?:{'|'.join(choices)})" if choices else None
    return pattern and rf"[\r\n]{pattern}"


def _short_row(separator: str, width: int) -> str:
    """It may also match a line that is part of a quoted value, which costs only time."""
    field = _field(separator)
    filled = rf"{_field(separator, '+')}(?:{separator}{field}){{0,{width - 2}}}"
    blank = rf"(?:{separator}{field}){{1,{width - 2}}}" if width > 2 else filled
    return rf"[\r\n](?:{filled}|{blank})(?:[\r\n]|$)"


def _field(separator: str, repeat: str = "*") -> str:
    return rf'(?:(?: *"[^"]*")+|[^{separator}\r\n]{repeat})'


def _occurs(pattern: str | None, name: str) -> bool:
    """RE2, by way of Arrow, gets through a file several times as fast as any CSV parser."""
    if not pattern:
        return False
    with pyarrow.memory_map(name) as file:
        data = file.read_buffer()
        bounds = pyarrow.array([0, data.size], pyarrow.int64()).buffers()[1]
        text = pyarrow.Array.from_buffers(pyarrow.large_binary(), 1, [None, bounds, data])
        try:
            return bool(pyarrow.compute.match_substring_regex(text, pattern)[0].as_py())
        except pyarrow.ArrowInvalid:  # too many columns for a pattern
            return True
