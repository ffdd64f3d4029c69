"""Sorts, filters and pages a whole table, for the grid on the page."""

from functools import reduce
from pathlib import Path
from typing import Any

import pyarrow
from pyarrow import compute
from pydantic import BaseModel, Field

from interpreter.core.errors import InputError, SandboxError
from interpreter.core.html.cells import plain_type
from interpreter.core.interchange import arrow_stream
from interpreter.core.interchange.errors import DamagedError
from interpreter.core.results import Table
from interpreter.server.page.columns import as_text, matches, sort_keys, style_of

MOST_ROWS, MOST_COLUMNS = 5_000_000, 1_000
_LONGEST_CELL = 2_000


class Query(BaseModel):
    start: int = Field(0, ge=0, le=MOST_ROWS)
    length: int = Field(100, ge=0, le=1000)
    sort: int | None = Field(None, ge=0)
    descending: bool = False
    filters: dict[int, str] = {}
    """By the column's place."""


def load(rows: Path | Table) -> pyarrow.RecordBatch:
    if isinstance(rows, Path):
        try:
            with pyarrow.memory_map(str(rows)) as file:
                return arrow_stream.read(file.read_buffer())
        except DamagedError:
            raise SandboxError("The saved table is damaged. Run its code again.") from None
    if any(len(row) != len(rows.columns) for row in rows.rows):
        raise InputError("This table is damaged. Run its code again.")
    columns = ([row[at] for row in rows.rows] for at in range(len(rows.columns)))
    return pyarrow.record_batch([*map(_column_of, columns)], names=rows.columns)


class Grid:
    """It keeps the order of the last query, so that paging through that costs nothing."""

    def __init__(self, batch: pyarrow.RecordBatch) -> None:
        if batch.num_rows > MOST_ROWS or batch.num_columns > MOST_COLUMNS:
            raise InputError(
                f"A table of more than {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns cannot be "
                "opened here. Download it."
            )
        self._batch = batch
        self._styles = [*map(style_of, batch.columns)]
        self._last: tuple[object, Any] = (), None

    def page(self, query: Query) -> dict[str, Any]:
        batch, order = self._batch, self._order_for(query)
        window = slice(query.start, query.start + query.length)
        part = batch[window] if order is None else batch.take(order[window])
        texts = (
            [_in_brief(style.text(value)) for value in as_text(column).to_pylist()]
            for column, style in zip(part.columns, self._styles, strict=True)
        )
        return {
            "columns": [{"name": f.name, "type": plain_type(f.type)} for f in batch.schema],
            "rows": [*zip(*texts, strict=True)],
            "total": batch.num_rows,
            "matching": batch.num_rows if order is None else len(order),
        }

    def _order_for(self, query: Query) -> Any:
        """The numbers of the rows, or None for all of them as they are."""
        filters = {at: text.strip() for at, text in query.filters.items() if text.strip()}
        asked, (last_asked, order) = (query.sort, query.descending, filters), self._last
        if asked == last_asked:
            return order
        columns, names = self._batch.columns, self._batch.schema.names
        if not all(0 <= at < len(columns) for at in [*filters, query.sort or 0]):
            raise InputError("This table has no such column. Open it again.")
        masks = [matches(columns[at], names[at], text) for at, text in filters.items()]
        order = compute.indices_nonzero(reduce(compute.and_, masks)) if masks else None
        if query.sort is not None:
            keys = sort_keys(
                columns[query.sort] if order is None else columns[query.sort].take(order)
            )
            places = compute.array_sort_indices(
                keys, "descending" if query.descending else "ascending"
            )
            order = places if order is None else order.take(places)
        self._last = asked, order
        return order


def _column_of(values: list[Any]) -> Any:
    kinds = {type(value) for value in values if value is not None}
    are_exact = all(abs(value) <= 2**53 for value in values if type(value) is int)
    if kinds == {bool} or (kinds and kinds <= {int, float} and are_exact):
        return pyarrow.array(values)
    return pyarrow.array([None if v is None else str(v) for v in values], pyarrow.string())


def _in_brief(text: str) -> str:
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
