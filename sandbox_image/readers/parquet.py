"""Reads a Parquet file, whose columns have their types already."""

import pandas as pd
import pyarrow.parquet

from . import source
from .errors import UnreadableError, blaming_the_file, check_size
from .plan import Call, Loaded, Table
from .wording import counted, listed

_ROWS_TO_WEIGH = 1_000


def read(name: str, room: int) -> Loaded:
    """`room` is the memory that it may take."""
    _check_room(name, room)
    call = Call("pd.read_parquet", repr(name))
    with blaming_the_file():
        table = source.read(call)
    names = list(table.index.names)
    if any(names) or not table.index.equals(pd.RangeIndex(len(table))):
        free = [f"{each}_index" if each in table.columns else each for each in names]
        call.suffix = ("" if free == names else f".rename_axis({free!r})") + ".reset_index()"
        table = table.rename_axis(free).reset_index()
    return Loaded(Table(call, None, [], plain=call), table)


def _check_room(name: str, room: int) -> None:
    """Repeated values take almost no space in the file, so a few rows are weighed."""
    with blaming_the_file(), pyarrow.parquet.ParquetFile(name) as file:
        rows, columns = file.metadata.num_rows, file.schema_arrow.names
        check_size(1, len(columns))
        first = next(file.iter_batches(_ROWS_TO_WEIGH), None) if rows else None
    needed = rows * first.nbytes // len(first) if first else 0
    if needed > room:
        raise UnreadableError(
            f"Its {counted(rows, 'row')} would take about {needed // 10**6:,} MB of memory. "
            f"Code can query it with duckdb, or you can raise `memory`. Its columns are "
            f"{listed(columns, 60)}."
        )
