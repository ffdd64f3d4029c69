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
_OWN_SHAPES = pa.array([""] * len(_OWN_KINDS), pa.string())
_ROWS_WORTH_THREADS = 100_000
_PART = 1 << 16  # NumPy widens indices first, which for a whole column takes much memory
_PLAIN = f"^{numerals.PLAIN.pattern}$"


class Cells:
    """One column, from a Series or from Arrow's strings."""

    def __init__(self, source: Any) -> None:
        self.natives: Any = None
        if isinstance(source, pa.ChunkedArray):
            self.texts = _in_larger_chunks(source)
        elif isinstance(source.dtype, pd.StringDtype):
            self.texts = pa.chunked_array(source.array.__arrow_array__()).cast(pa.string())
        else:
            self.natives = source.to_numpy(dtype=object)
            own = _own_shapes(self.natives)
            texts = np.where(own < 0, self.natives, None)
            self.texts = pa.chunked_array([pa.array(texts, pa.string())])
        shapes, self.ids = _encode(self.texts)
        if self.natives is not None:
            self.ids[own >= 0] = own[own >= 0]
        self.shapes = pa.concat_arrays([_OWN_SHAPES, shapes])
        self.shape_kinds = np.concatenate([np.array(_OWN_KINDS, np.uint8), kinds_of(shapes)])

    def text(self, row: int) -> str:
        if self.ids[row] <= UNKNOWN:
            return ""
        cell = self.texts[row].as_py() if self.natives is None else self.natives[row]
        return str(cell).removesuffix(" 00:00:00").strip()


class Grid:
    def __init__(self, cells: Any) -> None:
        """From a DataFrame, or from an Arrow table of strings, which takes less memory."""
        self._cells = cells
        self.height, self.width = cells.shape
        is_arrow = isinstance(cells, pa.Table)
        self.numbers = (
            np.arange(self.height, dtype=np.int32) if is_arrow else cells.index.to_numpy()
        )
        """Each row's in the file."""
        self.keys = list(range(self.width) if is_arrow else cells.columns)
        self.columns = self.map(Cells, cells.columns if is_arrow else [c for _, c in cells.items()])
        self.kinds = np.empty(cells.shape, dtype=np.uint8, order="F")
        for at, column in enumerate(self.columns):
            for part in _parts(self.height):
                self.kinds[part, at] = column.shape_kinds.take(column.ids[part])

    def into_a_frame(self) -> Any:
        """The grid is of no use afterwards, since a large one could not be held twice."""
        cells, self._cells, self.columns, self.kinds = self._cells, None, [], self.kinds[:0].copy()
        if not isinstance(cells, pa.Table):
            return cells
        frame = cells.to_pandas(self_destruct=True, split_blocks=True, use_threads=False)
        pa.default_memory_pool().release_unused()
        return frame.set_axis(self.keys, axis=1)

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
        size = max(_PART, len(cells.shapes))
        parts = (self.ids[at : at + size] for at in range(0, len(rows) + 1, size))
        counts: Any = sum(np.bincount(part, minlength=len(cells.shapes)) for part in parts)
        self._present = np.flatnonzero(counts)
        self._kinds = cells.shape_kinds[self._present]
        self._counts = (
            np.bincount(self._kinds, counts[self._present], len(Kind)).astype(int).tolist()
        )
        own = self._present[: OTHER + 1].tolist()
        self.natives = {each for each in own if WHOLE <= each <= OTHER}
        self._numbers: dict[str, Any] = {}
        self._shapes: dict[frozenset[Kind], Any] = {frozenset(): _OWN_SHAPES[:0]}

    def count(self, *kinds: Kind) -> int:
        return sum([self._counts[kind] for kind in kinds])

    def mostly(self, kind: Kind) -> bool:
        return self.count(kind) > 0.6 * self.count(Kind.LABEL, Kind.NUMBER, Kind.DATE)

    def shapes(self, *kinds: Kind) -> Any:
        """Those of its texts, in an Arrow array."""
        present = frozenset(kind for kind in kinds if self._counts[kind])
        if present not in self._shapes:
            is_wanted = np.array([kind in present for kind in range(len(Kind))])[self._kinds]
            ids = self._present[is_wanted & (self._present > OTHER)]
            self._shapes[present] = self.cells.shapes.take(ids)
        return self._shapes[present]

    @cached_property
    def number_shapes(self) -> list[str]:
        faint = self.shapes(Kind.LABEL)[:100].to_pylist() if self.count(Kind.NUMBER) else []
        faint = [shape for shape in faint if numerals.parse(shape.strip())]
        return [*self.shapes(Kind.NUMBER).to_pylist(), *faint]

    @cached_property
    def style(self) -> numerals.Style:
        return numerals.Style(self.number_shapes)

    @cached_property
    def texts(self) -> Any:
        """As they are written. Blanks, and cells that are not text, are null."""
        texts = self.cells.texts
        return (
            texts.slice(self.rows[0], len(self.rows)) if self._is_a_run else texts.take(self.rows)
        )

    def have_shape(self, shapes: Any) -> Any:
        is_wanted = pc.is_in(self.cells.shapes, pa.array(shapes, pa.string()))
        return is_wanted.to_numpy(zero_copy_only=False)[self.ids]

    def distinct(self, *kinds: Kind) -> Any:
        """The texts, trimmed, as a Series, in the order in which they first occur."""
        is_all = self.count(*kinds, Kind.EMPTY) == len(self.rows)
        texts = self.texts if is_all else self.texts.filter(self.have_shape(self.shapes(*kinds)))
        trimmed = pc.utf8_trim_whitespace(texts.unique().drop_null()).to_pandas()
        return trimmed[trimmed != ""].drop_duplicates().reset_index(drop=True)

    def numbers(self, decimal: str, out: Any = None) -> Any:
        """NaN for the cells that are none. From now on they are kept in `out`, if that is given."""
        if out is not None and decimal in self._numbers:
            out[:] = self._numbers[decimal]
        elif decimal not in self._numbers:
            out = np.empty(len(self.rows)) if out is None else out
            self._parse(decimal, out)
        return self._numbers.setdefault(decimal, out)

    def _parse(self, decimal: str, out: Any) -> None:
        if self.number_shapes:
            start = 0
            for chunk in self._as_pandas_reads_them(decimal).chunks:
                out[start : start + len(chunk)] = chunk.cast(pa.float64())
                start += len(chunk)
        else:
            out[:] = np.nan
        if self.natives & {WHOLE, REAL}:
            are_native = (self.ids == WHOLE) | (self.ids == REAL)
            out[are_native] = self._of(self.cells.natives)[are_native]

    def _as_pandas_reads_them(self, decimal: str) -> Any:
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
        return texts

    def _of(self, array: Any) -> Any:
        return array[self.rows[0] : self.rows[-1] + 1] if self._is_a_run else array[self.rows]


def _in_larger_chunks(texts: Any) -> Any:
    """Those of a wide file hold only a few rows each."""
    if texts.num_chunks > 1 and len(texts) < 5_000 * texts.num_chunks:
        parts = (texts[part].combine_chunks() for part in _parts(len(texts)))
        return pa.chunked_array(parts, texts.type)
    return texts


def _parts(length: int) -> list[slice]:
    return [slice(at, at + _PART) for at in range(0, length, _PART)]


def _encode(texts: Any) -> tuple[Any, Any]:
    """The distinct shapes, and for each cell the number of its own."""
    first = len(_OWN_KINDS)

    def narrow(count: int) -> Any:
        return np.min_scalar_type(first + count)

    chunks = []
    for chunk in filter(len, texts.chunks):
        coded = shapes_of(chunk).dictionary_encode()
        own = coded.indices.fill_null(len(coded.dictionary)).to_numpy()
        chunks.append((coded.dictionary, own.astype(narrow(len(coded.dictionary)))))
    if len(chunks) == 1:
        shapes, own = chunks[0]
        return shapes, np.where(own == len(shapes), BLANK, own + first).astype(own.dtype)
    if not chunks:
        return _OWN_SHAPES[:0], np.empty(0, np.uint8)
    merged = pa.chunked_array([shapes for shapes, _ in chunks]).combine_chunks().dictionary_encode()
    numbers = (merged.indices.to_numpy() + first).astype(narrow(len(merged.dictionary)))
    ids, start = [], 0
    for shapes, own in chunks:
        ids.append(
            np.append(numbers[start : start + len(shapes)], numbers.dtype.type(BLANK)).take(own)
        )
        start += len(shapes)
    return merged.dictionary, np.concatenate(ids)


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
