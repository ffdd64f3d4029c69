"""Writes all the rows of a DataFrame in the one form that the host reads: Arrow, in plain types."""

import contextlib
import hashlib
import importlib
import os
from collections.abc import Sequence
from typing import Any

import numpy
import pandas
import pyarrow

_FOLDER = "/tmp/.cache/rows"
_SAMPLE_ROWS = 1000
_NUMBERS_OR_TEXT = "integer", "floating", "mixed-integer-float", "string"
_COPIES = 3  # it is in memory as columns, as one batch and as a file


def write(names: list[str], columns: Sequence[Any], room: int) -> dict[str, Any] | None:
    """Give the size and digest of the file, which is named for that. None if it is too large."""
    free = importlib.import_module("sandbox_runner.processes").free_memory()
    room, rows = min(room, free / _COPIES), len(columns[0])
    if rows > _SAMPLE_ROWS:
        step = rows // _SAMPLE_ROWS
        sample = sum(plain(column.take(range(0, rows, step))).nbytes for column in columns)
        if sample * step > room:
            return None
    batch = pyarrow.record_batch([plain(column) for column in columns], names=names)
    if batch.nbytes > room:
        return None
    os.makedirs(_FOLDER, exist_ok=True)
    with open(path := f"{_FOLDER}/new", "w+b") as file:
        with pyarrow.ipc.new_stream(file, batch.schema) as stream:
            stream.write_batch(batch)
        size, _ = file.tell(), file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    os.replace(path, f"{_FOLDER}/{digest}")
    return {"size": size, "digest": digest}


def plain(column: Any) -> Any:
    """A Series or an Index. What has no plain type that holds it exactly becomes text."""
    with contextlib.suppress(pyarrow.ArrowException, OverflowError, TypeError, ValueError):
        if _is_of_one_kind(column):
            array = pyarrow.array(column, from_pandas=True)
            array = array.combine_chunks() if isinstance(array, pyarrow.ChunkedArray) else array
            if (found := _in_a_plain_type(array)) is not None:
                return found
    return pyarrow.array(map(_text, column), pyarrow.string())


def _is_of_one_kind(column: Any) -> bool:
    """Arrow would force a mixture into one type, and make a day in 1970 of a number among dates."""
    if isinstance(column.dtype, pandas.CategoricalDtype):
        column = column.dtype.categories
    if column.dtype != object or pandas.api.types.infer_dtype(column) in _NUMBERS_OR_TEXT:
        return True
    return len({(type(cell), getattr(cell, "tzinfo", None)) for cell in column.dropna()}) < 2


def _in_a_plain_type(array: Any) -> Any:
    types, kind = pyarrow.types, array.type
    if types.is_dictionary(kind):
        return _in_a_plain_type(array.dictionary_decode())
    if types.is_integer(kind):
        return array.cast(pyarrow.int64())
    if types.is_float32(kind):  # by way of its digits, or 0.1 would become 0.100000001
        return array.cast(pyarrow.string()).cast(pyarrow.float64())
    if types.is_string(kind) or types.is_large_string(kind) or types.is_null(kind):
        return array.cast(pyarrow.string())
    if types.is_timestamp(kind) and not kind.tz:
        times = array.cast(pyarrow.timestamp("us"))
        days = times.cast(pyarrow.date32(), safe=False)
        return days if days.cast(times.type).equals(times) else times
    if types.is_duration(kind):
        return array.cast(pyarrow.duration("us"))
    is_a_decimal = types.is_decimal128(kind) and 0 <= kind.scale <= kind.precision
    is_plain = kind in (pyarrow.bool_(), pyarrow.float64(), pyarrow.date32())
    return array if is_plain or is_a_decimal else None


def _text(cell: Any) -> str | None:
    if pandas.api.types.is_scalar(cell) and pandas.isna(cell):
        return None
    cell = cell.tolist() if isinstance(cell, numpy.ndarray) else cell  # or it would be abridged
    return str(cell).encode(errors="replace").decode()
