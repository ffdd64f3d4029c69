"""Every cell of a sheet or a text file, with its kind. Rows and columns are counted by position."""

import datetime
import numbers
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from . import numerals
from .cells import Kind, kinds_of, shapes_of

# The shapes with the first numbers are not those of texts.
BLANK, UNKNOWN, WHOLE, REAL, MOMENT, TRUTH, TIME, OTHER = range(8)
_OWN_KINDS = [
    Kind.EMPTY,
    Kind.ABSENT,
    *[Kind.NUMBER] * 2,
    Kind.DATE,
    Kind.LABEL,
    Kind.DATE,
    Kind.LABEL,
]
_OWN_SHAPES = pa.array([""] * len(_OWN_KINDS), pa.large_string())
_ROWS_WORTH_THREADS = 100_000
_PLAIN = f"^{numerals.PLAIN.pattern}$"


class Cells:
    """One column."""

    def __init__(self, series: Any) -> None:
        self.natives: Any = None
        if isinstance(series.dtype, pd.StringDtype):
            self.texts = pa.chunked_array(series.array.__arrow_array__()).cast(pa.large_string())
        else:
            self.natives = series.to_numpy(dtype=object)
            own = _own_shapes(self.natives)
            texts = np.where(own < 0, self.natives, None)
            self.texts = pa.chunked_array([pa.array(texts, pa.large_string())])
        chunks = [shapes_of(chunk) for chunk in self.texts.chunks if len(chunk)]
        coded = pa.chunked_array(chunks, pa.large_string()).dictionary_encode().chunks
        shapes = coded[-1].dictionary if coded else _OWN_SHAPES[:0]
        first = len(_OWN_KINDS)
        ids = [chunk.indices.fill_null(-first).to_numpy() for chunk in coded]
        self.ids = np.concatenate([np.empty(0, np.int32), *ids])
        self.ids += first
        if self.natives is not None:
            self.ids = np.where(own < 0, self.ids, own)
        self.shapes = pa.concat_arrays([_OWN_SHAPES, shapes])
        self.shape_kinds = np.concatenate([np.array(_OWN_KINDS, np.uint8), kinds_of(shapes)])

    def text(self, row: int) -> str:
        if self.ids[row] <= UNKNOWN:
            return ""
        cell = self.texts[row].as_py() if self.natives is None else self.natives[row]
        return str(cell).removesuffix(" 00:00:00").strip()


class Grid:
    def __init__(self, frame: Any) -> None:
        self.frame = frame
        self.height, self.width = frame.shape
        self.numbers = frame.index.to_numpy()
        """Each row's in the file."""
        self.keys = list(frame.columns)
        self.columns = self.map(Cells, [column for _, column in frame.items()])
        self.kinds = np.empty(frame.shape, dtype=np.uint8, order="F")
        for at, column in enumerate(self.columns):
            column.shape_kinds.take(column.ids, out=self.kinds[:, at], mode="clip")

    def map(self, function: Any, items: list[Any]) -> list[Any]:
        if self.height < _ROWS_WORTH_THREADS:
            return list(map(function, items))
        with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as threads:
            return list(threads.map(function, items))

    def row(self, row: int, columns: range) -> list[str]:
        return [self.columns[at].text(row) for at in columns]

    def erase(self, row: int, column: int, shape: int) -> None:
        self.columns[column].ids[row] = shape
        self.kinds[row, column] = _OWN_KINDS[shape]


class Values:
    """A column's cells in some rows, which are in order."""

    def __init__(self, cells: Cells, rows: Any) -> None:
        self.cells, self.rows = cells, rows
        self._is_a_run = bool(len(rows)) and rows[-1] - rows[0] + 1 == len(rows)
        self.ids = self._of(cells.ids)
        counts = np.bincount(self.ids, minlength=len(cells.shapes))
        self._present = np.flatnonzero(counts)
        self._counts, self._kinds = counts[self._present], cells.shape_kinds[self._present]
        self.natives = {int(each) for each in self._present[: OTHER + 1] if WHOLE <= each <= OTHER}
        self._numbers: dict[str, Any] = {}

    def count(self, *kinds: Kind) -> int:
        return sum(int(self._counts[self._kinds == kind].sum()) for kind in kinds)

    def mostly(self, kind: Kind) -> bool:
        return self.count(kind) > 0.6 * self.count(Kind.LABEL, Kind.NUMBER, Kind.DATE)

    def shapes(self, *kinds: Kind) -> Any:
        """Those of its texts, in an Arrow array."""
        is_wanted = np.zeros(len(Kind), dtype=bool)
        is_wanted[list(kinds)] = True
        return self.cells.shapes.take(
            self._present[is_wanted[self._kinds] & (self._present > OTHER)]
        )

    @cached_property
    def number_shapes(self) -> list[str]:
        faint = self.shapes(Kind.LABEL)[:100].to_pylist() if self.count(Kind.NUMBER) else []
        faint = [shape for shape in faint if numerals.parse(shape.strip())]
        return [*self.shapes(Kind.NUMBER).to_pylist(), *faint]

    @cached_property
    def style(self) -> numerals.Style:
        return numerals.Style.of(self.number_shapes)

    @cached_property
    def texts(self) -> Any:
        """As they are written. Blanks, and cells that are not text, are null."""
        texts = self.cells.texts
        return (
            texts.slice(self.rows[0], len(self.rows)) if self._is_a_run else texts.take(self.rows)
        )

    def have_shape(self, shapes: Any) -> Any:
        is_wanted = pc.is_in(self.cells.shapes, pa.array(shapes, pa.large_string()))
        return is_wanted.to_numpy(zero_copy_only=False)[self.ids]

    def with_shape(self, shapes: Any) -> Any:
        """Those texts, trimmed, as a Series."""
        texts = pc.utf8_trim_whitespace(self.texts.filter(self.have_shape(shapes)))
        return texts.to_pandas()

    def distinct(self, *kinds: Kind) -> Any:
        """The texts, trimmed, as a Series, in the order in which they first occur."""
        is_all = self.count(*kinds, Kind.EMPTY) == len(self.rows)
        texts = self.texts if is_all else self.texts.filter(self.have_shape(self.shapes(*kinds)))
        trimmed = pc.utf8_trim_whitespace(texts.unique().drop_null()).to_pandas()
        return trimmed[trimmed != ""].drop_duplicates().reset_index(drop=True)

    def numbers(self, decimal: str) -> Any:
        """NaN for the cells that are none."""
        if decimal not in self._numbers:
            found = self._parse(decimal) if self.number_shapes else np.full(len(self.rows), np.nan)
            if self.natives & {WHOLE, REAL}:
                are_native = (self.ids == WHOLE) | (self.ids == REAL)
                found = np.array(found)
                found[are_native] = self._of(self.cells.natives)[are_native]
            self._numbers[decimal] = found
        return self._numbers[decimal]

    def _parse(self, decimal: str) -> Any:
        texts, shapes = self.texts, self.number_shapes
        if len(shapes) + (self._present[0] == BLANK) < len(self._present):
            texts = pc.if_else(self.have_shape(shapes), texts, None)
        replacements = self.style.replacements(decimal)
        if replacements or not all(map(numerals.PLAIN.fullmatch, shapes)):
            texts = pc.utf8_trim_whitespace(texts)
            texts = pc.utf8_normalize(texts, "NFKC") if self.style.is_wide else texts
            for pattern, replacement in replacements:
                texts = pc.replace_substring_regex(texts, pattern, replacement)
            texts = pc.if_else(pc.match_substring_regex(texts, _PLAIN), texts, None)
        return texts.cast(pa.float64()).to_numpy()

    def _of(self, array: Any) -> Any:
        return array[self.rows[0] : self.rows[-1] + 1] if self._is_a_run else array[self.rows]


def _own_shapes(cells: Any) -> Any:
    """-1 for a text."""
    codes, types = pd.factorize(np.frompyfunc(type, 1, 1)(cells))
    shapes = np.array([_own_shape(each) for each in types], np.int32)[codes]
    shapes[pd.isna(cells)] = BLANK
    return shapes


def _own_shape(kind: type) -> int:
    order = {
        str: -1,
        bool: TRUTH,
        np.bool_: TRUTH,
        numbers.Integral: WHOLE,
        numbers.Real: REAL,
        datetime.date: MOMENT,
        datetime.time: TIME,
        datetime.timedelta: TIME,
    }
    return next((shape for base, shape in order.items() if issubclass(kind, base)), OTHER)
