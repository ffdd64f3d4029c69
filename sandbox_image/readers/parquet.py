"""Reads a Parquet file, whose columns have their types already."""

import pandas as pd
import pyarrow.parquet

from . import source, sql
from .errors import blaming_the_file, check_size
from .plan import Call, File, Loaded, OnDisk, Reading, Table

_ROWS_TO_WEIGH = 1_000


def read(file: File) -> Reading:
    """Repeated values take almost no space in the file, so a few rows are weighed."""
    with blaming_the_file(), pyarrow.parquet.ParquetFile(file.name) as parquet:
        rows = parquet.metadata.num_rows
        check_size(1, len(parquet.schema_arrow.names))
        first = next(parquet.iter_batches(_ROWS_TO_WEIGH), None) if rows else None
    needed, budget = rows * first.nbytes // len(first) if first else 0, file.budget
    fits = needed <= (budget.memory if budget.largest_text is None else 2 * budget.largest_text)
    return Reading([_frame(file.name) if fits else _view(file.name, rows)])


def _frame(name: str) -> Loaded:
    call = Call("pd.read_parquet", repr(name))
    with blaming_the_file():
        table = source.read(call)
    names = list(table.index.names)
    if any(names) or not table.index.equals(pd.RangeIndex(len(table))):
        free = [f"{each}_index" if each in table.columns else each for each in names]
        call.suffix = ("" if free == names else f".rename_axis({free!r})") + ".reset_index()"
        table = table.rename_axis(free).reset_index()
    return Loaded(Table(call, None, [], plain=call), table)


def _view(name: str, rows: int) -> Loaded:
    call = Call("duckdb.sql", repr(f"FROM read_parquet({sql.path(name)})"), {}, "import duckdb\n")
    with blaming_the_file():
        view = source.read(call)
        sample = view.limit(_ROWS_TO_WEIGH).df()
    on_disk = OnDisk("view", rows, list(map(str, view.types)))
    return Loaded(Table(call, None, [], on_disk=on_disk), sample)
