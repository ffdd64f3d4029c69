"""Lays a table out as lists and dicts, in the way that a type asks for.

The layout never depends on how many rows there happen to be, unless the type wants just one.
"""

from typing import Any

from interpreter.core.interchange.errors import UnsupportedError
from interpreter.core.schemas import Schema


def laid_out(table: Any, wanted: Schema, room: int) -> object:
    """One that does not fit is given as its rows, for the validation to refuse."""
    from interpreter.core.interchange.from_arrow import as_pandas  # noqa: PLC0415

    table = table if hasattr(table, "iloc") else as_pandas(table, room)
    if wanted.kind == "scalar" and table.size == 1:
        return table.squeeze()
    return _of_series(table, wanted) if table.ndim == 1 else _of_frame(table, wanted)


def _of_series(series: Any, wanted: Schema) -> object:
    is_labelled = _has_labels(series.index)
    is_numbered = not is_labelled and len(series) and list(series.index) == [*range(len(series))]
    if wanted.kind == "dict" and is_numbered:
        raise UnsupportedError("has only the numbers of its rows as labels, and a dict needs keys")
    if wanted.kind in ("dict", "fields") or (wanted.kind == "any" and is_labelled):
        return _by_label(series.index, series)
    holds_rows = wanted.items.kind in ("dict", "fields", "list") and series.dtype != object
    if holds_rows and is_labelled:
        is_named = series.name not in (None, *series.index.names)
        return series.to_frame(series.name if is_named else "value")
    return series.tolist()


def _of_frame(frame: Any, wanted: Schema) -> object:
    if not frame.columns.is_unique:
        raise UnsupportedError("has two columns with the same name")
    width = frame.shape[1]
    if wanted.kind == "dict" and wanted.of_key().kind in ("dict", "fields"):
        labels = frame.index if _has_labels(frame.index) or not width else frame.iloc[:, 0]
        return _by_label(labels, frame.to_dict("records"))
    if wanted.kind == "dict" and width == 2 and not _has_labels(frame.index):
        return _by_label(frame.iloc[:, 0], frame.iloc[:, 1])
    if width == 1 and (wanted.kind == "dict" or wanted.items.kind == "scalar"):
        return frame.iloc[:, 0]
    rows = _with_its_labels(frame).to_dict("records")
    if wanted.kind == "fields" and len(rows) == 1:
        return rows[0]
    return [list(row.values()) for row in rows] if wanted.items.kind == "list" else rows


def _has_labels(index: Any) -> bool:
    """As opposed to the numbers of its rows."""
    return index.names != [None] or (index.dtype.kind not in "iu" and len(index) > 0)


def _with_its_labels(frame: Any) -> Any:
    repeats_its_columns = all(name in frame for name in frame.index.names)
    return frame.reset_index(drop=repeats_its_columns or not _has_labels(frame.index))


def _by_label(labels: Any, values: Any) -> dict[Any, Any]:
    if len(found := dict(zip(labels, values, strict=True))) < len(labels):
        raise UnsupportedError("has the same label twice, which a dict cannot have")
    return found
