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

_MOST_WANTED, _MOST_MISSES, _EXAMPLES = 20, 10, 3
_MOST_ROWS, _MOST_COMPARED = 200_000, 2000


class _Search(NamedTuple):
    statement: int
    column: object
    wanted: object
    has_matched: bool
    text: str = ""
    """Empty if it is no fault."""
    nearest: object = None
    """A value of the column that is spelt much like it."""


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
    for search in (each for each in seen.searches if each.text):
        if search.nearest is None:
            is_at_fault = all(name != search.column for name, _ in matched)
        else:
            is_at_fault = (search.column, search.nearest) not in matched
        if is_at_fault and search.wanted not in [wanted for _, wanted in matched]:
            seen.add_anomaly(search.statement, "no_match", search.text)


def _could_be_misspelt(column: Any, wanted: object) -> bool:
    if isinstance(wanted, str):
        return column.dtype.kind in "Oiufb"
    return type(wanted) in (int, float) and isinstance(column.dtype, pd.StringDtype)


def _note(call: Call, column: Any, wanted: Any, has_matched: bool, excludes: bool = False) -> None:
    searches, plain = call.seen.searches, wording.plain(wanted)
    search = _Search(call.statement, column.name, wanted, bool(has_matched))
    if has_matched:
        searches.append(search)
    elif plain and sum(not each.has_matched for each in searches) < _MOST_MISSES:
        values = column.iloc[:_MOST_ROWS].dropna().unique()[:_MOST_COMPARED]
        held = {wording.plain(each): each for each in values}
        near = get_close_matches(plain, held, _EXAMPLES, 0.7)
        # Leaving out what is not there does no harm, unless it is there in another spelling.
        is_harmless = (excludes or call.is_negated) and plain not in held
        if held and not (is_harmless or _is_in_a_larger_table(call, column, wanted)):
            like = dict.fromkeys([*near, *(each for each in held if plain in each)]) or held
            text = (
                f"None of the {len(column):,} values{wording.in_column(column.name)} matches "
                f"{wording.value(wanted)}. It has values such as "
                f"{wording.values(held[each] for each in list(like)[:_EXAMPLES])}."
            )
            search = search._replace(text=text, nearest=held[near[0]] if near else None)
        searches.append(search)


def _is_in_a_larger_table(call: Call, column: Any, wanted: object) -> bool:
    """Then it is spelt rightly, and only absent from the rows that the code had picked."""
    tables = (each for each in list(call.seen.namespace.values()) if type(each) is pd.DataFrame)
    larger = (each for each in tables if len(each) > len(column) and column.name in each)
    return any((table[column.name] == wanted).any(axis=None) for table in larger)
