"""Makes a DataFrame of another library's table, by way of Arrow, and loses no value."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .errors import TooLargeError, UnsupportedError
from .values import kind_of


def as_pandas(value: Any, room: float) -> Any:
    """A single column gives a Series."""
    if "Object" in map(str, getattr(value, "dtypes", [getattr(value, "dtype", "")])):
        raise UnsupportedError("has a column of Polars' type Object")  # it would give addresses
    try:
        if isinstance(value, pa.ChunkedArray) or len(getattr(value, "shape", ())) == 1:
            return _series(pa.chunked_array(value)).rename(getattr(value, "name", None) or None)
        table = _whole(pa.RecordBatchReader.from_stream(value), room)
        frame = pd.DataFrame(dict(enumerate(map(_series, table.columns))), copy=False)
    except (pa.ArrowException, ValueError) as error:
        raise UnsupportedError(f"is a {kind_of(value)} that Arrow cannot read ({error})") from None
    return frame.set_axis(table.column_names, axis="columns")


def _whole(stream: Any, room: float) -> Any:
    """A query may have more rows than there is memory for."""
    batches = []
    for batch in stream:
        if (room := room - batch.get_total_buffer_size()) < 0:
            raise TooLargeError("is too large")
        batches.append(batch)
    return pa.Table.from_batches(batches, stream.schema)


def _series(column: Any) -> Any:
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        values = pa.large_string() if types.is_string_view(kind.value_type) else kind.value_type
        array = column.cast(pa.dictionary(pa.int32(), values, kind.ordered)).combine_chunks()
        codes, categories = array.indices.fill_null(-1), _series(array.dictionary)
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(categories), kind.ordered))
    if types.is_nested(kind):
        return pd.Series(column.to_pylist(), dtype=object)
    if column.null_count and (types.is_integer(kind) or types.is_boolean(kind)):
        # Or they would become floats, which round a long number.
        nullable = pd.array(np.empty(0, kind.to_pandas_dtype())).dtype
        return column.to_pandas(types_mapper={kind: nullable}.get)
    # As objects, dates would equal no text such as "2024-01-05", and raise no error either.
    return column.to_pandas(date_as_object=False)
