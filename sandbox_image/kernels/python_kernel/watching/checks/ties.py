"""Notices when code takes one of several that are equal as the largest or the smallest."""

import ast
import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.core.groupby.generic import SeriesGroupBy
from pandas.core.indexing import _LocationIndexer

from ..calls import Call, Steps, watch
from ..syntax import attributes_in
from . import wording

_MOST_NAMED = 6
_EQUALS_AN_EXTREME = re.compile(r"==[^=&|]{1,100}\.(max|min)\(\)")
# After these, the first row is another one, or each group has its own.
_REORDERS = {"sort_values", "sort_index", "groupby", "sample", "query", "drop_duplicates"}


@watch(pd.Series.idxmax, pd.Series.idxmin, pd.Series.argmax, pd.Series.argmin)
def _place_of_an_extreme(call: Call) -> Steps:
    column = call["self"]
    # With truth values, that is the usual way to find the first True.
    if column.dtype.kind != "b" and not _is_beside(call.parent, column.name):
        yield
        is_largest = call.function.endswith("max")
        _note(call, column, column.max() if is_largest else column.min(), is_largest)


@watch(SeriesGroupBy.idxmax, SeriesGroupBy.idxmin)
def _places_in_groups(call: Call) -> Steps:
    grouped, extreme = call["self"], call.function.removeprefix("idx")
    places = yield
    is_extreme = (grouped.obj == grouped.transform(extreme)).to_numpy(bool, na_value=False)
    tied = np.bincount(grouped._grouper.ids[is_extreme], minlength=len(places)) > 1
    if tied.any() and grouped.obj.dtype.kind != "b":
        call.found(
            "tie",
            f"In {tied.sum():,} of {len(places):,} groups, such as "
            f"{wording.value(grouped._grouper.result_index[tied.argmax()])}, several rows tie for "
            f"{_superlative(grouped.obj, extreme == 'max')}. Only one of each was taken.",
        )


@watch(pd.Series.nlargest, pd.Series.nsmallest, pd.DataFrame.nlargest, pd.DataFrame.nsmallest)
def _top_rows(call: Call) -> Steps:
    table = call["self"]
    key = _only_key(table, table.ndim > 1 and call["columns"])
    takes_the_key = any(_picks(steps, key) for steps in call.uses)
    if call["n"] == 1 and call["keep"] != "all" and not takes_the_key:
        top = yield
        _note(call, _keys(table, key), _keys(top, key).iloc[0], call.function == "nlargest")


@watch(pd.Series.sort_values, pd.DataFrame.sort_values, pd.Series.value_counts)
def _sorting(call: Call) -> Steps:
    table, is_ascending = call["self"], bool(np.all(call["ascending"]))
    key = _only_key(table, table.ndim > 1 and call["by"])
    result = yield
    column = _keys(table if result is None else result, key)  # with `inplace`
    for end in (0, -1):
        is_tied = column.iloc[end] == column.iloc[-2 if end else 1]
        if is_tied and any(_takes_a_label(steps, end, key) for steps in call.uses):
            _note(call, column, column.iloc[end], is_largest=is_ascending == bool(end))


@watch(pd.DataFrame.__getitem__, _LocationIndexer.__getitem__)
def _rows_equal_to_an_extreme(call: Call) -> Steps:
    source, key = call["self"], call["key"]
    mask = key[0] if isinstance(key, tuple) else key
    if isinstance(mask, pd.Series) and (found := _EQUALS_AN_EXTREME.search(call.line)):
        column = (source.obj if isinstance(source, _LocationIndexer) else source)[mask.name]
        yield
        if any(_takes_a_label(steps, 0, mask.name) for steps in call.uses):
            _note(call, column[mask], column[mask].iloc[0], found[1] == "max")


@watch(pd.Series.mode)
def _mode(call: Call) -> Steps:
    modes = yield
    if len(modes) > 1 and any(_takes_one(step, 0) for steps in call.uses for step in steps):
        call.found(
            "tie",
            f"{len(modes):,} values tie for the most common{wording.in_column(modes.name)}: "
            f"{wording.values(modes[:_MOST_NAMED])}. Only one was taken.",
            tied=[str(each) for each in modes[:_MOST_NAMED]],
        )


def _note(call: Call, column: Any, extreme: object, is_largest: bool) -> None:
    labels = column.index[(column == extreme).to_numpy(bool, na_value=False)]
    if len(labels) < 2:
        return
    are_names = labels.name is not None or labels.dtype.kind not in "iu"
    named = list(labels[:_MOST_NAMED]) if are_names else []
    call.found(
        "tie",
        f"{len(labels):,} {'entries' if are_names else 'rows'} tie for "
        f"{_superlative(column, is_largest)}, {wording.value(extreme)}"
        f"{': ' * are_names}{wording.values(named)}. Only one was taken.",
        tied=[str(each) for each in named],
    )


def _superlative(column: Any, is_largest: bool) -> str:
    name = wording.column(column.name) if isinstance(column.name, str) else "value"
    return f"the {'largest' if is_largest else 'smallest'} {name}"


def _only_key(table: Any, keys: Any) -> Any:
    """It raises if there are more, since those settle a tie."""
    (key,) = keys if isinstance(keys, list) else [keys]
    return key if table.ndim > 1 else None


def _keys(table: Any, key: Any) -> Any:
    return table if key is None else table[key]


def _takes_a_label(steps: list[ast.AST], end: int, key: Any) -> bool:
    """The tied value itself is right whichever row it comes from."""
    at = next((at for at, step in enumerate(steps) if _takes_one(step, end)), None)
    if at is None or not _REORDERS.isdisjoint(before := attributes_in(steps[:at])):
        return False
    picked = [step.slice for step in steps if isinstance(step, ast.Subscript)]
    if any(isinstance(each, ast.Compare | ast.BinOp) for each in picked):  # another filter
        return False
    if key is None:
        return isinstance(steps[at], ast.Call) or not {"index", "reset_index"}.isdisjoint(before)
    return not _picks(steps, key)


def _picks(steps: list[ast.AST], column: object) -> bool:
    picked = (ast.unparse(step.slice) for step in steps if isinstance(step, ast.Subscript))
    return repr(column) in picked or column in attributes_in(steps)


def _is_beside(node: ast.AST | None, column: object) -> bool:
    """As in `df.loc[df.price.idxmax(), "price"]`."""
    return isinstance(node, ast.Tuple) and ast.unparse(node.elts[-1]) == repr(column)


def _takes_one(step: ast.AST, end: int) -> bool:
    match step:
        case ast.Call(ast.Attribute(attr=name), [ast.Constant(1)]):
            return name == ("tail" if end else "head")
        case ast.Subscript(slice=ast.Tuple([row, _]) | row):
            return ast.unparse(row) in (("-1", "-1:") if end else ("0", ":1", "0:1"))
    return False
