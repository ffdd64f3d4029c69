"""Notes the rows that go into a figure, and notices if there are none, too few or too many."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.core.groupby.groupby import GroupBy
from pandas.core.groupby.ops import BaseGrouper

from .. import lineage
from ..calls import Call, Steps, watch
from . import wording

# The figure of each group is right without them, so fewer are only counted.
_SHARE_WORTH_A_WARNING = 0.01
_SUMMARIES = ("describe", "agg", "aggregate")
_FIGURE = re.compile(r"\b(sum|mean|median)\(")


@watch(pd.Series._reduce, pd.DataFrame._reduce, by_any_library=True)
def _reduction(call: Call) -> Steps:
    data, name = call["self"], call["name"]
    if call.entry in (name, *_SUMMARIES) and name not in ("any", "all"):
        data = data.select_dtypes("number") if data.ndim > 1 and call["numeric_only"] else data
        yield
        call.seen.usage.add_figure(lineage.rows_of(data.index))
        _look_at(call, data, name)


@watch(pd.Series.value_counts, pd.Series.nunique, pd.Series.quantile)
@watch(pd.Series.idxmax, pd.Series.idxmin)
def _other_figure(call: Call) -> Steps:
    column, skips_blanks = call["self"], call.get("dropna") is not False
    yield
    call.seen.usage.add_figure(lineage.rows_of(column.index))
    if skips_blanks:
        _note_blanks(call, column)


@watch(pd.Series.__iter__, pd.Series.values, pd.Series.to_numpy, pd.Series.tolist)
def _figure_outside_pandas(call: Call) -> Steps:
    column = call["self"]
    if column.empty and column.dtype.kind != "b" and (found := _FIGURE.search(call.line)):
        yield
        call.seen.note_figure_of_nothing(call.statement, column.index, found[1])


@watch(BaseGrouper.result_index_and_ids, indirectly=True)
def _groups(call: Call) -> Steps:
    grouper = call["self"]
    _, ids = yield
    if call.entry in ("get_group", "filter"):  # these select rows
        return
    rows, lost = lineage.rows_of(grouper.axis), int(np.count_nonzero(ids < 0))
    if not lost:
        call.seen.usage.add_figure(rows)
        return
    keys = [each.name for each in grouper.groupings if (each.codes < 0).any()]
    names = [name for name in keys if isinstance(name, str)]
    step = {"how": "groups", "before": len(ids), "after": len(ids) - lost, "columns": names}
    call.seen.usage.add_figure(rows.taken(np.flatnonzero(ids >= 0), step))
    if lost >= len(ids) * _SHARE_WORTH_A_WARNING:
        key = " or ".join(map(wording.column, names)) or "key"
        call.found("no_group", f"{lost:,} of {len(ids):,} rows have no {key}, and are in no group.")


@watch(GroupBy._cython_agg_general, indirectly=True)
def _figures_of_groups(call: Call) -> Steps:
    grouped, name = call["self"], call["how"]
    result = yield
    data = grouped._obj_with_exclusions
    data = data[result.columns.intersection(data.columns)] if data.ndim > 1 else data
    _look_at(call, data, name, among=grouped._grouper.ids >= 0)


def _look_at(call: Call, data: Any, figure: str, among: Any = True) -> None:
    for column in [data] if data.ndim == 1 else (column for _, column in data.items()):
        # That a count is 0 is an answer, but a sum of 0 or a blank mean only looks like one.
        if column.empty and column.dtype.kind != "b":
            call.seen.note_figure_of_nothing(call.statement, column.index, figure)
        _note_blanks(call, column, among)
        if figure == "sum":
            _note_repeats(call, column)


def _note_blanks(call: Call, column: Any, among: Any = True) -> None:
    rows = lineage.rows_of(column.index)
    if rows.places and (is_blank := column.isna().to_numpy() & among).any():
        call.seen.usage.add_blanks(rows, column.name if type(column.name) is str else "", is_blank)


def _note_repeats(call: Call, column: Any) -> None:
    """Looking values up repeats them rightly. It is their sum that is wrong."""
    rows = lineage.rows_of(column.index)
    for source, names, text, is_a_fault in rows.repeats:
        if not is_a_fault and column.name in names and rows.copies_of(source).max(initial=0) > 1:
            said = f"{text} The sum of {wording.column(column.name)} counts every copy."
            call.found("multiplied", said, column=str(column.name))
