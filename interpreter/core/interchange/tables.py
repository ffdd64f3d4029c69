"""DataFrames and Series, with their labels, their index and the types of their columns.

Arrow's own notes on a DataFrame are not used. Its reader trusts them, and they lose some types.
"""

import contextlib
from typing import Any

import pandas as pd

from .columns import ColumnDecoder, ColumnEncoder, frequency_in
from .errors import DamagedError, UnsupportedError, require
from .from_arrow import as_pandas
from .values import Node


class TableEncoder(ColumnEncoder):
    def value(self, value: Any) -> Node:
        match value:
            case pd.DataFrame():
                columns = [self._labelled(label, column) for label, column in value.items()]
                labels = self._index(value.columns)
                index = self._index(value.index, has_a_known_length=bool(columns))
                return {"frame": [columns, labels, index]}
            case pd.Series():
                name = self.values.value(value.name)
                return {"series": [name, self.column(value), self._index(value.index)]}
            case pd.Index() | pd.api.extensions.ExtensionArray():
                return self.values.each(value)
            case pd.Period() | pd.Interval() | pd.Timestamp() | pd.Timedelta():
                return {"cell": self.column(pd.Series([value]))}
            case _ if value is pd.NA or value is pd.NaT:
                return {"missing": str(value)}
        return self.value(as_pandas(value, self.values.room))

    def _labelled(self, label: object, column: Any) -> Node:
        try:
            return self.column(column)
        except UnsupportedError as error:
            if type(error) is UnsupportedError:
                raise UnsupportedError(f"{error}, in the column {str(label)[:100]!r}") from None
            raise

    def _index(self, index: Any, has_a_known_length: bool = True) -> Node:
        names = self.values.each(index.names)
        if isinstance(index, pd.RangeIndex) and has_a_known_length:
            return ["range", names, index.start, index.step]
        levels = [self.column(index.get_level_values(at)) for at in range(index.nlevels)]
        if isinstance(index, pd.MultiIndex):
            return ["levels", names, levels]
        is_regular = isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex) and index.freq
        return ["level", names, *levels, index.freqstr if is_regular else None]


class TableDecoder(ColumnDecoder):
    def value(self, kind: str, content: Node) -> Any:
        match kind, content:
            case "frame", [nodes, labels, index]:
                columns = [self.column(node) for node in nodes]
                lengths = {*map(len, columns)}
                require(len(lengths) < 2)
                labels = self._index(labels, len(columns))
                index = self._index(index, next(iter(lengths), None))
                frame = pd.DataFrame(dict(enumerate(columns)), index=range(len(index)), copy=False)
                frame.columns, frame.index = labels, index
                return frame
            case "series", [name, node, index]:
                series = self.column(node)
                series.name, series.index = self.values.value(name), self._index(index, len(series))
                return series
            case "cell", node:
                (cell,) = self.column(node)
                return cell
            case "missing", name:
                return pd.NaT if name == "NaT" else pd.NA
        raise DamagedError

    def _index(self, node: Node, length: int | None) -> Any:
        match node:
            case ["range", _, int(start), int(step)] if length is not None:
                index = pd.RangeIndex(start, start + length * step, step)
            case ["levels", _, levels]:
                index = pd.MultiIndex.from_arrays([self.as_index(level) for level in levels])
            case ["level", _, level, frequency]:
                index = self.as_index(level)
                if frequency:
                    with contextlib.suppress(ValueError):  # its name does not tell its holidays
                        index.freq = frequency_in(frequency)
            case _:
                raise DamagedError
        index.names = self.values.each(node[1])
        return index
