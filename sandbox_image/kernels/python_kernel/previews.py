"""Describes variables in brief. It calls no method that a block may have written."""

import contextlib
import datetime
import decimal
import itertools
import reprlib
import sys
import types
from collections.abc import Iterable
from typing import Any

_MOST_VARIABLES, _MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 100, 5, 12, 300
_KINDS: dict[type, str] = {
    **dict.fromkeys([int, float, decimal.Decimal], "number"),
    **dict.fromkeys([list, tuple, set], "list"),
    **dict.fromkeys([datetime.date, datetime.datetime], "date"),
    bool: "yes or no",
    str: "text",
    dict: "dictionary",
    types.NoneType: "nothing",
    types.FunctionType: "function",
}
_SCALARS = ("numpy", "pandas", "datetime", "decimal")


class _Brief(reprlib.Repr):
    def repr1(self, x: Any, level: int) -> str:
        kind = type(x)
        if kind.__module__ == "builtins" and kind in _KINDS and kind is not types.FunctionType:
            return super().repr1(x, level)
        is_known = kind.__module__.partition(".")[0] in _SCALARS and not hasattr(kind, "__len__")
        return str(x)[:_LONGEST_TEXT] if is_known else f"<{kind.__name__}>"

    def repr_dict(self, x: dict[Any, Any], level: int) -> str:
        """Python's own would sort it first, which may take long."""
        pairs = itertools.islice(x.items(), self.maxlist if level > 0 else 0)
        parts = [f"{self.repr1(k, level - 1)}: {self.repr1(v, level - 1)}" for k, v in pairs]
        return f"{{{', '.join(parts + ['...'] * (len(x) > len(parts)))}}}"

    def repr_set(self, x: set[Any], level: int) -> str:
        return f"{{{self.repr_list([*itertools.islice(x, self.maxlist + 1)], level)[1:-1]}}}"


_BRIEF = _Brief()
_BRIEF.maxlevel, _BRIEF.maxstring = 2, _LONGEST_TEXT


def of(
    names: Iterable[str], namespace: dict[str, Any], most: int = _MOST_VARIABLES
) -> dict[str, Any]:
    previews = {}
    for name in itertools.islice(filter(namespace.__contains__, names), most):
        with contextlib.suppress(Exception):
            if not issubclass(type(value := namespace[name]), types.ModuleType):
                previews[name] = _preview(value)
    return previews


def _preview(value: Any) -> dict[str, Any]:
    kind, pandas, numpy = type(value), sys.modules.get("pandas"), sys.modules.get("numpy")
    if pandas and kind in (pandas.DataFrame, pandas.Series):
        return {"kind": "table", "table": _corner(value)}
    if numpy and kind is numpy.ndarray:
        first = _text(value.flat[: _BRIEF.maxlist + 1].tolist())
        return {"kind": "array", "items": value.size, "text": first}
    if numpy and issubclass(kind, numpy.number):
        return {"kind": "number", "text": _text(value)}
    items = {"items": len(value)} if kind in (list, tuple, set, dict) else {}
    text = "" if (text := _text(value)).startswith("<") else text
    return {"kind": _KINDS.get(kind, kind.__name__), "text": text, **items}


def _corner(value: Any) -> dict[str, Any]:
    from .tables import as_table

    frame = value.to_frame(value.name or "value") if value.ndim == 1 else value
    corner = frame.iloc[:_MOST_ROWS, :_MOST_COLUMNS].copy()
    for at in [at for at, kind in enumerate(corner.dtypes) if kind == "object"]:
        corner.isetitem(at, [_cell(each) for each in corner.iloc[:, at]])
    return as_table(corner) | {"total_rows": len(frame), "total_columns": frame.shape[1]}


def _cell(value: Any) -> Any:
    return value if type(value) in (str, int, float, bool, types.NoneType) else _text(value)


def _text(value: Any) -> str:
    return _BRIEF.repr(value)[:_LONGEST_TEXT].encode(errors="replace").decode()
