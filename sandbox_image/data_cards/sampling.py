"""Loads a large file by a recipe that was made from its start, and sees if the rest agrees."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow
import pyarrow.compute
import pyarrow.csv

from . import cells, columns, numerals, totals
from .columns import Column
from .layout import Layout
from .recipe import Recipe

_TYPES = {"number": "iuf", "date": "M", "boolean": "b", "text": "O", "identifier": "O"}


def load_if_typical(name: str, recipe: Recipe, layout: Layout, sample: list[Column]) -> Any:
    """The table, or None if the whole file has to be examined."""
    if "usecols" in recipe.options or len(recipe.options.get("sep", ",")) > 1:
        return None
    with ThreadPoolExecutor(1) as beside:
        surprise = beside.submit(_has_a_hidden_surprise, name, recipe, layout, sample)
        try:
            table = recipe.run()
        except (ValueError, TypeError):
            return None
        loaded = (table.iloc[:, number] for number in range(table.shape[1]))
        if not all(map(_is_as_expected, sample, loaded)) or _ends_oddly(table) or surprise.result():
            return None
    return table


def _is_as_expected(expected: Column, values: Any) -> bool:
    if values.dtype.kind not in _TYPES[expected.kind] or values.dtype == object:
        return expected.texts.empty and bool(values.isna().all())
    if expected.kind != "text":
        return True
    found = columns.examine(expected.name, values.dropna(), natives=set())
    has_totals = found.texts.str.contains(totals.LABEL).any()
    has_header = (found.texts == expected.name).any()
    is_untidy = found.is_padded or found.missing or columns.respellings(found)
    new_na = (found.texts == "NA").any() and not (expected.texts == "NA").any()
    return not (has_totals or has_header or is_untidy or new_na or found.kind != "text")


def _ends_oddly(table: Any) -> bool:
    """A total or a footnote leaves cells empty that the rows above it fill."""
    gaps = table.tail(100).isna() | table.tail(100).isin(cells.NO_NUMBER)
    return bool((gaps.iloc[-1] & ~gaps.iloc[:-10].any()).any())


def _has_a_hidden_surprise(name: str, recipe: Recipe, layout: Layout, sample: list[Column]) -> bool:
    """What the loaded table cannot show: leading zeros that are gone, and rows that were short."""
    names = [str(number) for number in range(len(sample))]
    numbers = [n for n, column in zip(names, sample, strict=True) if column.kind == "number"]
    options = recipe.options
    try:
        for batch in pyarrow.csv.open_csv(
            name,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                column_names=names,
                skip_rows=layout.first,
                encoding=options.get("encoding", "utf-8").removesuffix("-sig"),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=options.get("sep", ","),
                quote_char=not options.get("quoting") and options.get("quotechar", '"'),
                escape_char=options.get("escapechar", False),
                newlines_in_values=True,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=numbers or names[:1],
                column_types=dict.fromkeys(names, pyarrow.binary()),
            ),
            pyarrow.system_memory_pool(),
        ):
            if any(_has_an_identifier(batch[number]) for number in numbers):
                return True
    except (pyarrow.ArrowException, ValueError):
        return True
    return False


def _has_an_identifier(texts: Any) -> bool:
    found = pyarrow.compute.match_substring_regex(texts, f"^ *({numerals.IDENTIFIER}) *$")
    return bool(pyarrow.compute.any(found).as_py())
