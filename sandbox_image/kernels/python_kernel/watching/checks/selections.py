"""Follows rows as a table is read, filtered, sorted or given other labels."""

import os
from dataclasses import replace
from typing import Any

import pandas as pd
from pandas.core.common import is_bool_indexer
from pandas.core.groupby.generic import DataFrameGroupBy, SeriesGroupBy
from pandas.core.groupby.groupby import BaseGroupBy
from pandas.core.indexing import _LocationIndexer

from .. import lineage
from ..calls import Call, Steps, watch

_Table, _Column = pd.DataFrame, pd.Series
_HOW = {"dropna": "blanks", "drop_duplicates": "duplicates"}


@watch(pd.read_csv, pd.read_table, pd.read_excel)
def _reading(call: Call) -> Steps:
    path = call["io" if call.function == "read_excel" else "filepath_or_buffer"]
    lineage.start(table := (yield), name := os.path.basename(path))
    call.seen.rows_read[name] = len(table)


@watch(_Table.__getitem__, _Column.__getitem__, _LocationIndexer.__getitem__)
def _indexing(call: Call) -> Steps:
    source, key = call["self"], call["key"]
    rows = key[0] if isinstance(key, tuple) else key
    labels = (source.obj if isinstance(source, _LocationIndexer) else source).index
    if isinstance(rows, slice):
        _follow(call, labels, (yield).index, "slice")
    elif callable(rows) or is_bool_indexer(rows):
        _follow(call, labels, (yield).index, "filter")


@watch(_Table.query, _Table.drop, _Table.dropna, _Table.drop_duplicates, _Table.sort_values)
@watch(_Column.dropna, _Column.drop_duplicates, _Column.sort_values)
def _dropping(call: Call) -> Steps:
    labels = (source := call["self"]).index
    keeps_labels = not call.get("ignore_index")
    result = yield
    result = source if result is None else result  # with `inplace`
    if keeps_labels:
        _follow(call, labels, result.index, _HOW.get(call.function, "filter"))
    else:
        call.seen.usage.is_exact &= len(result) == len(labels)


@watch(_Table.head, _Table.tail, _Table.sample, _Table.nlargest, _Table.nsmallest)
@watch(_Column.nlargest, _Column.nsmallest)
def _top_rows(call: Call) -> Steps:
    labels = call["self"].index
    _follow(call, labels, (yield).index, "top")


@watch(BaseGroupBy.get_group, DataFrameGroupBy.filter, SeriesGroupBy.filter)
def _some_groups(call: Call) -> Steps:
    labels = call["self"].obj.index
    _follow(call, labels, (yield).index, "filter")


@watch(_Table.reset_index, _Table.set_index, _Column.reset_index)
def _relabelling(call: Call) -> Steps:
    rows = lineage.rows_of((source := call["self"]).index)
    result = yield
    lineage.mark((source if result is None else result).index, rows)


@watch(_Table.values, _Table.to_numpy, _Table.iterrows, _Table.itertuples, _Table.to_dict)
@watch(_Column.values, _Column.to_numpy, _Column.tolist, _Column.__iter__, _Table.__array__)
def _leaving_pandas(call: Call) -> Steps:
    has_several_rows = len(table := call["self"]) > 1 and lineage.rows_of(table.index).places
    yield
    call.seen.usage.is_exact &= not has_several_rows


def _follow(call: Call, before: Any, after: Any, how: str) -> None:
    """Those are the labels of the rows, which tell where each came from."""
    source, usage, is_fewer = lineage.rows_of(before), call.seen.usage, len(after) < len(before)
    if after.is_(before):
        return
    step = {"how": how, "before": len(before), "after": len(after)} if is_fewer else None
    if source.places and before.is_unique:
        rows = source.taken(before.get_indexer(after), step)
    else:
        rows = lineage.Rows(is_a_selection=source.is_a_selection)
    if is_fewer and how in ("filter", "slice", "top"):
        rows = replace(rows, is_a_selection=True)
    lineage.mark(after, rows)
    if how == "filter":
        call.seen.note_filter(call.place, len(before), after)
    if not is_fewer:
        return
    for repeats in (each for each in rows.repeats if each.is_a_fault and how == "duplicates"):
        if rows.copies_of(repeats.source).max(initial=0) <= 1:
            call.mended(repeats.text)
    if how == "slice":
        usage.add_slice(rows)
    elif how != "top":  # the first rows are mostly just looked at
        usage.add_selection(rows)
        usage.is_exact &= any(each.name for each in rows.places)
