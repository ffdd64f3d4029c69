"""Notices a filter that asks for a value which its column does not hold."""

import operator
import re
from difflib import get_close_matches
from typing import Any, NamedTuple

import pandas as pd
from pandas.core.strings.accessor import StringMethods

from ..calls import Call, Steps, watch
from ..observations import Observations
from . import wording

_MOST_WANTED, _MOST_COMPARED, _EXAMPLES = 20, 2000, 3


class _Search(NamedTuple):
    statement: int
    column: object
    wanted: object
    has_matched: bool
    excludes: bool = False
    text: str = ""
    other_spelling: object = None
    """A value of the column that differs only in case, spaces or type."""


@watch(pd.Series._cmp_method, indirectly=True)
def _comparison(call: Call) -> Steps:
    column, wanted, excludes = call["self"], call["other"], call["op"] is operator.ne
    if (excludes or call["op"] is operator.eq) and _could_be_misspelt(column, wanted):
        result = yield
        _note(call, column, wanted, not result.all() if excludes else result.any(), excludes)


@watch(pd.Series.isin, indirectly=True)
def _membership(call: Call) -> Steps:
    column, wanted = call["self"], call["values"]
    if isinstance(wanted, list | tuple | set) and len(wanted) <= _MOST_WANTED:
        present = set(column[(yield)].unique())
        for each in sorted(wanted, key=str):
            if _could_be_misspelt(column, each):
                _note(call, column, each, each in present)


@watch(StringMethods.contains, StringMethods.startswith, StringMethods.endswith)
def _text_search(call: Call) -> Steps:
    column, wanted = call["self"]._orig, call["pat"]
    # A pattern that finds nothing is mostly a check that the data is clean.
    if isinstance(wanted, str) and not re.search(r"[\\\[]", wanted):
        _note(call, column, wanted, (yield).any())


def find_fruitless(seen: Observations) -> None:
    """Code may try several spellings, so one that fails is no fault if another makes up for it."""
    matched = [(each.column, each.wanted) for each in seen.searches if each.has_matched]
    for search in (each for each in seen.searches if not each.has_matched):
        if search.other_spelling is not None:
            is_at_fault = (search.column, search.other_spelling) not in matched
        else:
            is_at_fault = not search.excludes and all(name != search.column for name, _ in matched)
        if is_at_fault and search.wanted not in [wanted for _, wanted in matched]:
            seen.add_anomaly(search.statement, "no_match", search.text)


def _could_be_misspelt(column: Any, wanted: object) -> bool:
    if isinstance(wanted, str):
        return column.dtype.kind in "Oiufb"
    return type(wanted) in (int, float) and isinstance(column.dtype, pd.StringDtype)


def _note(call: Call, column: Any, wanted: Any, has_matched: bool, excludes: bool = False) -> None:
    search = _Search(call.statement, column.name, wanted, bool(has_matched), excludes)
    if has_matched:
        call.seen.searches.append(search)
    elif _plain(wanted) and column.count() and not _is_in_a_larger_table(call, column, wanted):
        held = {_plain(each): each for each in column.dropna().unique()[:_MOST_COMPARED]}
        near = get_close_matches(plain := _plain(wanted), held, _EXAMPLES, 0.7)
        near += [each for each in held if plain in each and each not in near]
        examples = wording.values(held[each] for each in (near or list(held))[:_EXAMPLES])
        text = (
            f"None of the {len(column):,} values{wording.in_column(column.name)} matches "
            f"{wording.value(wanted)}. It has values such as {examples}."
        )
        call.seen.searches.append(search._replace(text=text, other_spelling=held.get(plain)))


def _is_in_a_larger_table(call: Call, column: Any, wanted: object) -> bool:
    """Then it is spelt rightly, and only absent from the rows that the code had picked."""
    tables = (each for each in list(call.seen.namespace.values()) if type(each) is pd.DataFrame)
    larger = (each for each in tables if len(each) > len(column) and column.name in each)
    return any((table[column.name] == wanted).any(axis=None) for table in larger)


def _plain(cell: object) -> str:
    text = str(cell).removesuffix(".0").casefold()
    return "".join(filter(str.isalnum, text)) if isinstance(cell, str) else text
