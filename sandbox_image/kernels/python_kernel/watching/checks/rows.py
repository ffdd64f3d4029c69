"""Counts the rows that go into a figure, and notices those that fall into no group."""

import numpy as np
import pandas as pd
from pandas.core.groupby.groupby import GroupBy
from pandas.core.groupby.ops import BaseGrouper

from ..calls import Call, Steps, watch
from . import wording

# The figure of each group is right without them, so fewer are only counted.
_SHARE_WORTH_A_WARNING = 0.01


@watch(pd.read_csv, pd.read_table, pd.read_excel)
def _reading(call: Call) -> Steps:
    if isinstance(table := (yield), pd.DataFrame):
        call.count("read", len(table), len(table))


@watch(pd.Series._reduce, indirectly=True)
def _figure(call: Call) -> Steps:
    column, skips_blanks = call["self"], call["skipna"]
    yield
    if isinstance(column.name, str) and column.dtype.kind != "b":
        used = column.count() if skips_blanks else len(column)
        call.count("figure", len(column), int(used), columns=[column.name])


@watch(BaseGrouper.result_index_and_ids, indirectly=True)
def _groups(call: Call) -> Steps:
    grouper = call["self"]
    _, ids = yield
    rows, lost = len(ids), int(np.count_nonzero(ids < 0))
    keys = [each.name for each in grouper.groupings if lost and (each.codes < 0).any()]
    names = [name for name in keys if isinstance(name, str)]
    call.count("groups", rows, rows - lost, columns=names)
    if lost and lost >= rows * _SHARE_WORTH_A_WARNING:
        key = " or ".join(map(wording.column, names)) or "key"
        call.found("no_group", f"{lost:,} of {rows:,} rows have no {key}, and are in no group.")


@watch(GroupBy._cython_agg_general, indirectly=True)
def _figures_of_groups(call: Call) -> Steps:
    grouped = call["self"]
    yield
    if isinstance(column := grouped._obj_with_exclusions, pd.Series) and column.hasnans:
        is_grouped = grouped._grouper.ids >= 0
        used = is_grouped & column.notna().to_numpy()
        call.count("figure", int(is_grouped.sum()), int(used.sum()), columns=[str(column.name)])
