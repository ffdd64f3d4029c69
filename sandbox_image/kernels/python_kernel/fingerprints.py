"""A short checksum of a value, which is the same in another process if the value is.

It is taken after every block, so its cost is bounded: numbers in arrays and tables all count, but
of a great many texts or objects only a sample does.
"""

import contextlib
import io
import itertools
import pickle
import sys
import time
import types
import zlib
from typing import Any

from . import databases

PARTIAL = "~"
"""Begins a fingerprint that may stay the same although the value changes."""
_MOST_BYTES = 8 << 20
_MOST_ITEMS = 20_000
_MOST_BYTES_FOR_A_CRC = 1 << 20
_FEWEST_ROWS = 100


class _FullError(Exception):
    """What has been read is enough."""


class _Checksum:
    def __init__(self) -> None:
        self.value = self.size = 0

    def write(self, data: Any) -> None:
        self.value, self.size = zlib.crc32(data, self.value), self.size + memoryview(data).nbytes
        if self.size > _MOST_BYTES:
            raise _FullError


def of(value: object, deadline: float) -> str | None:
    """None if its state cannot be seen, as with a generator, or if time has run out."""
    checksum = _Checksum()
    try:
        connection = databases.connection_of(value)
        seen = databases.contents(connection) if connection else _sampled(value)
        with contextlib.suppress(_FullError):
            _Pickler(checksum, deadline).dump(seen)
    except Exception:  # noqa: BLE001  (the block's objects may do anything when looked at)
        return None
    return f"{PARTIAL if connection else ''}{checksum.value:08x}"


def is_whole(fingerprint: str | None) -> bool:
    return fingerprint is not None and not fingerprint.startswith(PARTIAL)


class _Pickler(pickle.Pickler):
    def __init__(self, checksum: _Checksum, deadline: float) -> None:
        super().__init__(checksum, protocol=4)
        self.fast = True  # with no memo, equal values give equal bytes whether shared or not
        self._deadline = deadline
        self._numpy: Any = sys.modules.get("numpy")
        self._pandas: Any = sys.modules.get("pandas")

    def reducer_override(self, value: Any) -> Any:
        if value is tuple:
            return NotImplemented
        if time.monotonic() > self._deadline:
            raise TimeoutError
        essence = self._essence(value)
        return NotImplemented if essence is None else (tuple, (essence,))

    def _essence(self, value: Any) -> tuple[Any, ...] | None:
        """What counts of it, where that is not what pickle would write."""
        numpy, pandas = self._numpy, self._pandas
        if type(value).__module__.startswith("matplotlib.") or databases.connection_of(value):
            raise TypeError("it has more state than can be compared")
        if isinstance(value, types.ModuleType):
            return (value.__name__,)
        if isinstance(value, types.FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            own = (value.__defaults__, cells) if value.__module__ == "__main__" else ()
            return value.__qualname__, *own
        if isinstance(value, type):
            return (value.__qualname__,)
        if isinstance(value, io.IOBase) and value.closed:
            return ()
        if numpy and type(value) is numpy.ndarray:
            return value.shape, self._of_array(value, _MOST_ITEMS)
        if pandas and isinstance(value, pandas.DataFrame):
            rows = max(_MOST_ITEMS // (value.shape[1] + 1), _FEWEST_ROWS)
            columns = [self._of_column(column, rows) for _, column in value.items()]
            return value.columns, self._of_column(value.index, rows), columns
        if pandas and isinstance(value, pandas.Series | pandas.Index):
            index = value.index if isinstance(value, pandas.Series) else None
            return value.name, index, self._of_column(value, _MOST_ITEMS)
        return None

    def _of_column(self, column: Any, most: int) -> object:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        if isinstance(column, self._pandas.RangeIndex):
            return column.start, column.stop, column.step
        if isinstance(column.dtype, self._numpy.dtype) and not hasattr(column, "levels"):
            return self._of_array(column.to_numpy(), most)
        if getattr(column.dtype, "tz", None):
            return str(column.dtype), self._of_array(column.array.asi8, most)
        cells = column if isinstance(column, self._pandas.Index) else column.array
        return len(cells), cells.take(range(0, len(cells), len(cells) // most + 1)).tolist()

    def _of_array(self, array: Any, most: int) -> object:
        if array.dtype.names:  # the bytes between its fields may be anything
            return [self._of_array(array[name], most) for name in array.dtype.names]
        if array.dtype.kind in "OT":
            return array.size, array.flat[:: array.size // most + 1].tolist()
        if array.nbytes <= _MOST_BYTES_FOR_A_CRC or array.itemsize not in (1, 2, 4, 8):
            return array.dtype.str, zlib.crc32(array.tobytes())
        # A sum is ten times as quick, and the sample tells the order.
        total = int(array.view(f"u{array.itemsize}").sum(dtype="u8"))
        return array.dtype.str, total, array.flat[:: array.size // 1000].tobytes()


def _sampled(value: Any) -> object:
    if type(value) in (set, frozenset):  # its order depends on its history
        with contextlib.suppress(TypeError):
            return sorted(value) if len(value) <= _MOST_ITEMS else len(value)
    if type(value) in (list, tuple, dict, str, bytes) and len(value) > _MOST_ITEMS:
        step = len(value) // _MOST_ITEMS + 1
        if type(value) is dict:
            return len(value), list(itertools.islice(value.items(), 0, None, step))
        is_short_text = isinstance(value, str | bytes) and len(value) < _MOST_BYTES
        return value if is_short_text else (len(value), value[::step])
    return value
