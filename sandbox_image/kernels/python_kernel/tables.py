"""Turns the DataFrames and Series that a block shows or prints into plain values."""

import contextlib
import datetime
import json
import math
import numbers
import sys
from typing import Any

_MOST_TABLES = 100
_MOST_ROWS = 100
_MOST_COLUMNS = 100
_LONGEST_CELL = 500
_LARGEST_TABLE = 90_000  # bytes of JSON, since a result or a saved chat holds them all

Table = dict[str, Any]


class Tables:
    def __init__(self) -> None:
        self.shown: list[Table] = []
        self._tries_left = self._room_for_rows = 0

    def begin(self, wanted: bool, room_for_rows: int) -> None:
        """Within that many bytes, each table is also written whole."""
        self.shown, self._tries_left = [], _MOST_TABLES if wanted else 0
        self._room_for_rows = room_for_rows

    def as_json(self) -> str | None:
        return json.dumps(self.shown) if self.shown else None

    def watch(self, pandas: Any) -> None:
        def printed(value: object) -> str:
            # Libraries put frames into their own messages too.
            if sys._getframe(1).f_code.co_filename.startswith("<block"):
                self.take(value)
            return repr(value)

        pandas.DataFrame.__str__ = pandas.Series.__str__ = printed
        # This is the default, but unless it is set each read warns that it will change.
        pandas.set_option("io.excel.xlsx.reader", "openpyxl")

    def take(self, value: Any) -> None:
        pandas = sys.modules.get("pandas")
        if not (pandas and self._tries_left):
            return
        if type(value).__name__ == "Styler":
            value = value.data
        if isinstance(value, pandas.Series):
            value = value.to_frame("value" if value.name is None else value.name)
        if isinstance(value, pandas.DataFrame):
            self._tries_left -= 1
            with contextlib.suppress(Exception):  # its text is shown all the same
                if (table := as_table(value) | self._write_whole(value)) not in self.shown:
                    self.shown.append(table)
                    self._room_for_rows -= table["whole"]["size"] if table.get("whole") else 0

    def _write_whole(self, frame: Any) -> Table:
        if self._room_for_rows > 0 and frame.size:
            from . import arrow_stream

            index, names = frame.index, _index_names(frame)
            columns = [index.get_level_values(at) for at in range(len(names))]
            columns += [column for _, column in frame.items()]
            names += map(label, frame.columns)
            with contextlib.suppress(OSError, MemoryError):  # its first rows are still shown
                return {"whole": arrow_stream.write(names, columns, self._room_for_rows)}
        return {}


def plain_rows(frame: Any) -> list[list[object]]:
    return [[_plain(cell) for cell in row] for row in frame.itertuples(index=False, name=None)]


def label(name: object) -> str:
    parts = name if isinstance(name, tuple) else [name]
    return _text(" ".join(str(part) for part in parts if part != ""))


def as_table(frame: Any) -> Table:
    head = frame.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    columns, rows = [label(name) for name in head.columns], plain_rows(head)
    if names := _index_names(frame):
        index, columns = head.index, names + columns
        keys = [[*map(_plain, key if index.nlevels > 1 else [key])] for key in index]
        rows = [key + row for key, row in zip(keys, rows, strict=True)]
    left_out = frame.shape[1] - head.shape[1]
    table = {"columns": columns, "total_rows": len(frame), "total_columns": len(columns) + left_out}
    while rows and len(json.dumps([table, rows])) > _LARGEST_TABLE:
        rows = rows[: len(rows) // 2]
    return table | {"rows": rows}


def _index_names(frame: Any) -> list[str]:
    """None if it only counts the rows."""
    index = frame.index
    if index.names == [None] and index.equals(sys.modules["pandas"].RangeIndex(len(index))):
        return []
    return ["" if name is None else label(name) for name in index.names]


def _plain(cell: Any) -> object:
    pandas, numpy = sys.modules["pandas"], sys.modules["numpy"]
    if pandas.api.types.is_scalar(cell) and pandas.isna(cell):
        return None
    if isinstance(cell, bool | numpy.bool_):
        return bool(cell)
    if isinstance(cell, int | numpy.integer) and abs(int(cell)) < 10**100:
        return int(cell)
    if isinstance(cell, numbers.Real) and math.isfinite(cell):
        return float(cell)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return _text(str(cell))


def _text(text: str) -> str:
    text = text.encode(errors="replace").decode()
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
