# Writes a DataFrame as lines of JSON, from which Node makes an array of row objects.
import datetime
import decimal
import json
from typing import IO, Any

_ROWS_OF_A_LINE = 20_000
_LARGEST_EXACT = 2**53 - 1
_NOTES = {
    "bigint": "{!r} holds BigInts, since its numbers are too long for JavaScript's.",
    "duration": "{!r} is in milliseconds.",
    "zone": "{!r} has its local times, without their time zone.",
}


def write_rows(frame: Any, file: IO[bytes]) -> None:
    frame = with_its_labels(frame)
    names, kinds = [str(name) for name in frame], [_kind(column) for _, column in frame.items()]
    notes = [_NOTES[k].format(name) for name, k in zip(names, kinds, strict=True) if k in _NOTES]
    in_node = ["date" if kind == "zone" else kind for kind in kinds]
    file.write(f"{json.dumps({'columns': names, 'kinds': in_node, 'notes': notes})}\n".encode())
    for start in range(0, len(frame), _ROWS_OF_A_LINE):
        part = frame.iloc[start : start + _ROWS_OF_A_LINE]
        columns = (_json(part.iloc[:, at], kind) for at, kind in enumerate(kinds))
        file.write(f"[{','.join(columns)}]\n".encode())


def with_its_labels(frame: Any) -> Any:
    """As columns, unless they only number its rows or repeat its columns."""
    index = frame.index
    has_labels = any(index.names) or (index.dtype.kind not in "iu" and len(index))
    is_repeated = all(name in frame for name in index.names)
    return frame.reset_index() if has_labels and not is_repeated else frame


def _kind(column: Any) -> str:
    import pandas as pd  # a notebook with no table may lack it

    match pd.api.types.infer_dtype(column):
        case "datetime64" | "datetime" | "date":
            return (
                "zone" if str(getattr(column.dtype, "tz", None)) not in ("None", "UTC") else "date"
            )
        case "timedelta64" | "timedelta":
            return "duration"
        case "integer":
            is_long = (column > _LARGEST_EXACT) | (column < -_LARGEST_EXACT)
            return "bigint" if is_long.any() else "plain"
        case "floating" | "decimal":
            return "float"
    return "plain"


def _json(column: Any, kind: str) -> str:
    import pandas as pd

    if kind == "zone":  # so that each row stays in the day that it has in Python
        column = column.dt.tz_localize(None)
    if kind in ("date", "zone"):
        column = pd.to_datetime(column, utc=True).dt.as_unit("ms") - pd.Timestamp(
            0, tz="UTC"
        ).as_unit("ms")
    if kind in ("date", "zone", "duration"):
        column = column / pd.Timedelta(milliseconds=1).as_unit("ms")
    cells = column.astype(object).where(column.notna(), None).tolist()
    if kind == "bigint":
        cells = [None if cell is None else str(cell) for cell in cells]
    text = json.dumps(cells, default=_plain)
    return text.replace("Infinity", "1e999") if kind == "float" else text


def _plain(cell: Any) -> object:
    if isinstance(cell, decimal.Decimal):
        return float(cell)
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return cell.tolist() if hasattr(cell, "tolist") else str(cell)
