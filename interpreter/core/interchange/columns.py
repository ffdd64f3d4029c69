"""A column of pandas' as Arrow arrays of plain types, and a node that says how to make it again."""

import contextlib
import re
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from . import arrow_stream
from .errors import DamagedError, TooLargeError, require
from .values import Decoder, Encoder, Node, zone_in, zone_node

_NUMPY = re.compile(r"bool|u?int(8|16|32|64)|float(16|32|64)|(datetime|timedelta)64\[[mun]?s\]")
_MASKED = pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray
_TEXT = "string[python]", "string[pyarrow]"


class ColumnEncoder:
    def __init__(self, values: Encoder) -> None:
        self.values = values

    def column(self, column: Any) -> Node:
        """A Series or an Index."""
        kind, array = column.dtype, column.array
        match kind:
            case np.dtype() if _NUMPY.fullmatch(kind.name):
                return self._numpy(column.to_numpy())
            case pd.CategoricalDtype():
                codes = self._numpy(array.codes)
                return ["category", codes, self.column(kind.categories), bool(kind.ordered)]
            case pd.DatetimeTZDtype():
                in_utc = self._numpy(array.tz_convert(None).to_numpy())
                return ["zoned", in_utc, zone_node(kind.tz)]
            case pd.PeriodDtype():
                return ["period", self._numpy(array.asi8), array.freqstr]
            case pd.IntervalDtype():
                return ["interval", self.column(array.left), self.column(array.right), kind.closed]
            case pd.SparseDtype():
                return self.column(pd.Series(np.asarray(array)))
            case pd.StringDtype():
                self._add(pa.array(array).cast(pa.string()))
                return ["text", f"string[{kind.storage}]" if kind.na_value is pd.NA else "str"]
            case pd.ArrowDtype():
                return self._arrow(pa.array(array))
        if isinstance(array, _MASKED):
            filled = array.to_numpy(kind.numpy_dtype, na_value=0)
            return ["masked", self._numpy(filled), self._numpy(array.isna())]
        return self._objects(column.tolist())

    def _numpy(self, values: Any) -> Node:
        self._add(pa.array(_as_plain(values)))
        return ["numpy", values.dtype.name]

    def _arrow(self, array: Any) -> Node:
        kind, types = array.type, pa.types
        if arrow_stream.is_plain(kind):
            self._add(array)
            return ["arrow", None, None]
        if types.is_floating(kind) or types.is_large_string(kind):
            self._add(array.cast(pa.float64() if types.is_floating(kind) else pa.string()))
        elif types.is_integer(kind) or types.is_timestamp(kind) or types.is_duration(kind):
            self._add(array.cast(pa.int64(), safe=False))
        else:
            return self._objects(array.to_pylist())
        if types.is_timestamp(kind) and kind.tz:
            zone = pa.scalar(0, kind).as_py().tzinfo
            return ["arrow", f"timestamp[{kind.unit}]", zone_node(zone)]
        return ["arrow", str(kind), None]

    def _objects(self, cells: list[Any]) -> Node:
        kinds = {*map(type, cells)}
        is_text_or_nan = kinds == {str, float} and all(c != c for c in cells if type(c) is float)
        if kinds <= {str, NoneType} or is_text_or_nan:
            with contextlib.suppress(UnicodeError):  # JSON can hold half a character
                self._add(pa.array(cells, pa.string(), from_pandas=True))
                return ["texts", np.nan if is_text_or_nan else None]
        return ["objects", self.values.each(cells)]

    def _add(self, array: Any) -> None:
        whole = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        self.values.add_column(arrow_stream.write(whole))


class ColumnDecoder:
    def __init__(self, values: Decoder) -> None:
        self.values = values

    def column(self, node: Node) -> Any:
        """A Series."""
        array = self._array(node)
        return pd.Series(array, dtype=array.dtype, copy=False)

    def as_index(self, node: Node) -> Any:
        array = self._array(node)
        return pd.Index(array, dtype=array.dtype, tupleize_cols=False)

    def _array(self, node: Node) -> Any:
        match node:
            case ["numpy", str(name)] if _NUMPY.fullmatch(name):
                return self._next_numbers(np.dtype(name)).astype(name, copy=False)
            case ["masked", filled, mask]:
                array = pd.array(self._array(filled))
                array[self._array(mask).astype(bool)] = pd.NA
                return array
            case ["category", codes, categories, bool(is_ordered)]:
                codes, categories = self._array(codes), self.as_index(categories)
                return pd.Categorical.from_codes(codes, categories, is_ordered)
            case ["zoned", in_utc, zone]:
                return (
                    self.as_index(in_utc).tz_localize("UTC").tz_convert(zone_in(zone)).array.copy()
                )
            case ["period", ordinals, frequency]:
                kind = pd.PeriodDtype(frequency_in(frequency))
                return pd.arrays.PeriodArray(self._array(ordinals), dtype=kind)
            case ["interval", left, right, str(closed)]:
                ends = self.as_index(left), self.as_index(right)
                return pd.arrays.IntervalArray.from_arrays(*ends, closed)
            case ["text", name]:
                text = self._next("string").to_pandas().rename(None)
                return text.astype(name).array if name in _TEXT else text
            case ["texts", None | float() as blank]:
                texts = self._next("string")
                cells = texts.to_numpy(zero_copy_only=False, writable=True)
                cells[texts.is_null().to_numpy(zero_copy_only=False)] = blank
                return cells
            case ["arrow", name, zone]:
                return pd.arrays.ArrowExtensionArray(_cast(self._next(), name, zone))
            case ["objects", list(cells)]:
                return np.fromiter(self.values.each(cells), object, len(cells))
        raise DamagedError

    def _next(self, kind: str | None = None) -> Any:
        column = _column_in(next(self.values.columns))
        require(kind is None or column.type == kind)
        return column

    def _next_numbers(self, wanted: Any) -> Any:
        """They stay where they are if the buffer can be changed. Arrow's own view never can."""
        column = _column_in(part := next(self.values.columns))
        require(not column.null_count)
        self.values.room -= len(column) * wanted.itemsize
        if self.values.room < 0:
            raise TooLargeError("is too large")
        view = column.to_numpy(zero_copy_only=column.type != "bool")
        if part.readonly or view.dtype.kind not in "if" or not len(view):
            return view.copy()
        return np.frombuffer(
            part, view.dtype, len(view), view.ctypes.data - pa.py_buffer(part).address
        )


def frequency_in(node: Node) -> str:
    require(re.fullmatch(r"-?\d{0,9}[A-Za-z]{1,4}(-\w{3,4})?", node))
    return str(node)


def _as_plain(values: Any) -> Any:
    """Whole numbers travel in the narrowest type that holds them. Times are whole numbers too."""
    if values.dtype.kind in "bf":
        return values.astype(float, copy=False) if values.dtype.kind == "f" else values
    whole = values.view("int64") if values.itemsize == 8 else values
    largest = max(-1 - int(whole.min(initial=0)), int(whole.max(initial=0)))
    return whole.astype(np.min_scalar_type(-1 - largest), copy=False)


def _column_in(part: memoryview) -> Any:
    (column,) = arrow_stream.read(pa.py_buffer(part)).columns
    return column


def _cast(array: Any, name: str | None, zone: Node) -> Any:
    if name is None:
        return array
    kind = pa.type_for_alias(name)
    return array.cast(kind if zone is None else pa.timestamp(kind.unit, zone_in(zone)), safe=False)
