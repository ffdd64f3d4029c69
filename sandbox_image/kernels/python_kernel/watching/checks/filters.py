"""Counts the rows that a filter keeps, and notices a figure that is worked out from none."""

from collections import deque
from typing import Any

import pandas as pd
from pandas.core.common import is_bool_indexer
from pandas.core.indexing import _LocationIndexer

from ..calls import Call, Steps, watch

_selections = deque[object](maxlen=1000)
"""What identifies the row labels of each table that was made by picking rows."""


@watch(pd.DataFrame.__getitem__, pd.Series.__getitem__, _LocationIndexer.__getitem__)
def _selection(call: Call) -> Steps:
    source, key = call["self"], call["key"]
    rows = key[0] if isinstance(key, tuple) else key
    if isinstance(rows, slice) or callable(rows) or is_bool_indexer(rows):
        before = len(source.obj if isinstance(source, _LocationIndexer) else source)
        _note(call, "slice" if isinstance(rows, slice) else "filter", before, (yield))


@watch(pd.DataFrame.query, pd.DataFrame.drop, pd.DataFrame.dropna, pd.Series.dropna)
@watch(pd.DataFrame.drop_duplicates, pd.Series.drop_duplicates)
def _dropping(call: Call) -> Steps:
    before = len(source := call["self"])
    hows = {"dropna": "blanks", "drop_duplicates": "duplicates"}
    result = yield
    _note(call, hows.get(call.function, "filter"), before, source if result is None else result)


@watch(pd.DataFrame.nlargest, pd.DataFrame.nsmallest, pd.DataFrame.head, pd.DataFrame.tail)
def _top_rows(_call: Call) -> Steps:
    _selections.append((yield).index._id)


@watch(pd.Series._reduce, indirectly=True)
def _figure_from_nothing(call: Call) -> Steps:
    """That a count is 0 is an answer, but a sum of 0 or a blank mean only looks like one."""
    column, name = call["self"], call["name"]
    yield
    is_a_count = column.dtype.kind == "b" or name in ("any", "all")
    if column.empty and not is_a_count and call.seen.empty_selections:
        statement, before = call.seen.empty_selections[-1]
        text = f"A filter kept none of {before:,} rows, so the {name} was taken of nothing."
        call.seen.add_anomaly(statement, "empty", text)


def is_a_selection(table: Any) -> bool:
    """Also after columns were picked from it."""
    return table.index._id in _selections


def _note(call: Call, how: str, before: int, result: Any) -> None:
    if len(result) < before:
        call.count(how, before, len(result))
        if how in ("filter", "slice"):
            _selections.append(result.index._id)
        if how == "filter" and len(result) == 0:
            call.seen.empty_selections.append((call.statement, before))
