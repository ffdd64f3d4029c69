"""Notices a merge that drops rows, or repeats them."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.core.groupby.groupby import GroupBy
from pandas.core.reshape.merge import _CrossMergeOperation, _MergeOperation

from ..calls import Call, Steps, watch
from . import wording
from .filters import is_a_selection


class _Side(NamedTuple):
    table: Any
    keys: list[Any]
    names: list[Any]
    copies: Any
    """How many rows of the other table each of its rows has matched."""
    keeps_all: bool

    @property
    def unmatched(self) -> int:
        return len(self.table) - int(np.count_nonzero(self.copies))

    @property
    def is_repeated(self) -> bool:
        return bool(self.copies.max(initial=0) > 1)

    @property
    def on(self) -> str:
        names = [wording.column(name) for name in self.names if isinstance(name, str)]
        return f" on {', '.join(names)}" if names else ""

    def key_at(self, row: int) -> str:
        key = tuple(each[row] for each in self.keys or [self.table.index])
        return wording.value(key if len(key) > 1 else key[0])


class _Repeats(NamedTuple):
    """Columns of a merged table whose values now stand in several rows."""

    rows: int
    columns: set[Any]
    text: str


_repeats = deque[_Repeats](maxlen=10)


@watch(_MergeOperation._get_join_info, indirectly=True)
def _merge(call: Call) -> Steps:
    merge = call["self"]
    labels, *indexers = yield
    if merge.anti_join or merge.how == "asof" or isinstance(merge, _CrossMergeOperation):
        return
    left, right = _sides(merge, indexers, rows := len(labels))
    # The rows that matter are those that look something up, or else the left table's.
    main, lookup = sorted((left, right), key=lambda side: side.is_repeated)
    dropped = 0 if main.keeps_all else main.unmatched
    call.count("merge", len(main.table), rows, left_out=dropped)
    call.count("lookup", len(lookup.table), len(lookup.table) - lookup.unmatched)
    is_meant = merge.indicator or is_a_selection(lookup.table)
    if main.unmatched and not is_meant and (dropped or lookup.is_repeated or lookup.unmatched):
        call.found("unmatched", _on_unmatched(main))
    if main.is_repeated and not main.table.index.is_(lookup.table.index):
        call.found("multiplied", _on_repeats(main, rows))
    elif lookup.is_repeated:
        columns = set(lookup.table.columns) - set(main.table.columns)
        _repeats.appendleft(_Repeats(rows, columns, _on_repeats(lookup, rows)))


@watch(pd.Series._reduce, GroupBy._cython_agg_general, indirectly=True)
def _sum_of_repeats(call: Call) -> Steps:
    """Looking values up repeats them rightly. It is their sum that is wrong."""
    is_grouped = isinstance(call["self"], GroupBy)
    if _repeats and call["how" if is_grouped else "name"] == "sum":
        summed = call["self"]._obj_with_exclusions if is_grouped else call["self"]
        yield
        names = {summed.name} if summed.ndim == 1 else set(summed.select_dtypes("number"))
        if merged := next((each for each in _repeats if each.rows == len(summed)), None):
            for name in names & merged.columns:
                said = f"{merged.text} The sum of {wording.column(name)} counts every copy."
                call.found("multiplied", said, column=str(name))


def _sides(merge: Any, indexers: list[Any], rows: int) -> tuple[_Side, _Side]:
    left, right = (np.arange(rows) if each is None else each for each in indexers)
    if not (is_matched := (left >= 0) & (right >= 0)).all():
        left, right = left[is_matched], right[is_matched]

    def side(name: str, matches: Any) -> _Side:
        table, keys = getattr(merge, name), getattr(merge, f"{name}_join_keys")
        copies = np.bincount(matches, minlength=len(table))
        return _Side(
            table, keys, getattr(merge, f"{name}_on"), copies, merge.how in (name, "outer")
        )

    return side("left", left), side("right", right)


def _on_unmatched(side: _Side) -> str:
    rows, example = len(side.table), side.key_at(int(side.copies.argmin()))
    if side.keeps_all:
        return (
            f"A merge{side.on} found no match for {side.unmatched:,} of {rows:,} rows, such as "
            f"{example}, and left their new columns blank."
        )
    return (
        f"A merge{side.on} kept {rows - side.unmatched:,} of {rows:,} rows. "
        f"{side.unmatched:,} had no match, such as {example}."
    )


def _on_repeats(side: _Side, rows: int) -> str:
    most = int(side.copies.argmax())
    return (
        f"A merge{side.on} turned {len(side.table):,} rows into {rows:,}, because the other table "
        f"has {side.key_at(most)} {side.copies[most]:,} times."
    )
