"""Notices a merge that drops rows, or repeats them."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pandas.core.reshape.merge import _CrossMergeOperation, _MergeOperation

from .. import lineage
from ..calls import Call, Steps, watch
from . import wording

_SAMPLE = 1000


class _Side(NamedTuple):
    table: Any
    keys: list[Any]
    names: list[Any]
    indexer: Any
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

    @property
    def first_key(self) -> Any:
        return self.keys[0] if self.keys else self.table.index

    def key_at(self, row: int) -> str:
        key = tuple(each[row] for each in self.keys or [self.table.index])
        return wording.value(key if len(key) > 1 else key[0])


@watch(_MergeOperation._get_join_info, indirectly=True)
def _merge(call: Call) -> Steps:
    merge = call["self"]
    labels, *indexers = yield
    if merge.anti_join or merge.how == "asof" or isinstance(merge, _CrossMergeOperation):
        call.seen.usage.is_exact = False
        return
    left, right = _sides(merge, indexers, rows := len(labels))
    # The rows that matter are those that look something up, or else the left table's.
    main, lookup = sorted((left, right), key=lambda side: side.is_repeated)
    is_a_surprise = not main.keeps_all or lookup.is_repeated or lookup.unmatched
    if main.unmatched and is_a_surprise and not (merge.indicator or _is_meant(lookup, main)):
        call.found("unmatched", _on_unmatched(main))
    is_with_itself = main.table.index.is_(lookup.table.index)
    if multiplies := main.is_repeated and not is_with_itself:
        call.found("multiplied", _on_repeats(main, rows))
    merged = _rows_from(main, lookup, rows, multiplies).beside(_rows_from(lookup, main, rows))
    lineage.mark(labels, merged)
    call.seen.usage.add_selection(merged)


def _is_meant(lookup: _Side, main: _Side) -> bool:
    """In an outer merge, or one with picked rows, some may fail to match, but not for spelling."""
    is_outer = main.keeps_all and lookup.keeps_all
    if not (is_outer or lineage.rows_of(lookup.table.index).is_a_selection):
        return False
    wanted = {wording.plain(key) for key in lookup.first_key[:_SAMPLE]}
    return wanted.isdisjoint(map(wording.plain, main.first_key[main.copies == 0][:_SAMPLE]))


def _rows_from(side: _Side, other: _Side, count: int, is_a_fault: bool = False) -> lineage.Rows:
    rows, before = lineage.rows_of(side.table.index), len(side.table)
    if side.is_repeated:
        source = lineage.Source("", before)
        columns = set(side.table.columns) - set(other.table.columns)
        repeats = lineage.Repeats(source, columns, _on_repeats(side, count), is_a_fault)
        rows = replace(rows, places=rows.places | {source: None}, repeats=(*rows.repeats, repeats))
    kept = before if side.keeps_all else before - side.unmatched
    step = {"how": "merge", "before": before, "after": kept, "repeated_to": count * is_a_fault}
    return rows.taken(side.indexer, step if kept < before or is_a_fault else None)


def _sides(merge: Any, indexers: list[Any], rows: int) -> tuple[_Side, _Side]:
    left, right = (np.arange(rows) if each is None else each for each in indexers)
    if not (is_matched := (left >= 0) & (right >= 0)).all():
        left, right = left[is_matched], right[is_matched]

    def side(name: str, indexer: Any, matches: Any) -> _Side:
        table, keys = getattr(merge, name), getattr(merge, f"{name}_join_keys")
        copies = np.bincount(matches, minlength=len(table))
        return _Side(
            table, keys, getattr(merge, f"{name}_on"), indexer, copies, merge.how in (name, "outer")
        )

    return side("left", indexers[0], left), side("right", indexers[1], right)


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
