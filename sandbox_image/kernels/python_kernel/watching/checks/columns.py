"""Notes which columns code reads without naming them."""

import pandas as pd
from pandas.core.groupby.generic import DataFrameGroupBy
from pandas.core.groupby.groupby import GroupBy
from pandas.core.groupby.ops import BaseGrouper
from pandas.core.indexing import _LocationIndexer

from ..calls import Call, Steps, watch

_Table = pd.DataFrame


@watch(_Table.__getitem__, _LocationIndexer.__getitem__, _Table.select_dtypes)
def _some(call: Call) -> Steps:
    source = call["self"]
    table = source.obj if isinstance(source, _LocationIndexer) else source
    if table.ndim > 1:
        part = yield
        if part.ndim == 1:
            call.read([part.name] if part.name in table.columns else [])
        elif len(part.columns) < len(table.columns):
            call.read(part.columns)


@watch(_Table.__getattr__, GroupBy.__getattr__)
def _as_an_attribute(call: Call) -> Steps:
    name = call.get("name") or call["attr"]
    yield
    call.read([name])


@watch(_Table.__array__, by_any_library=True)
@watch(_Table.to_numpy, _Table.values)
@watch(_Table.apply, _Table.stack, _Table.to_dict, _Table.to_csv, _Table.to_excel)
def _all(call: Call) -> Steps:
    columns = call["self"].columns
    yield
    call.read(columns)


@watch(_Table._reduce, indirectly=True)
def _reduced(call: Call) -> Steps:
    types, only_numbers = call["self"].dtypes, call["numeric_only"]
    yield
    # A table of truth values was made from the one with the data, as by `isna`.
    kinds = "iufc" if only_numbers else "iufcmMO"
    call.read(name for name, kind in types.items() if kind.kind in kinds)


@watch(GroupBy._cython_agg_general, indirectly=True)
@watch(_Table.describe, _Table.corr, _Table.cov)
def _summarized(call: Call) -> Steps:
    call.read((yield).columns)


@watch(BaseGrouper.result_index_and_ids, indirectly=True)
def _as_keys(call: Call) -> Steps:
    keys = call["self"].names
    yield
    call.read(name for name in keys if name is not None)


@watch(DataFrameGroupBy.__getitem__)
def _of_groups(call: Call) -> Steps:
    key = call["key"]
    yield
    call.read(key if isinstance(key, list) else [key])
