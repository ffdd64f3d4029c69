"""Reads the tables in a file of separated values."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from . import dialect as dialects
from . import source, tables
from .dialect import Dialect
from .errors import UnreadableError, blaming_the_file, check_size
from .plan import Call, Loaded, ReadAs
from .tables.cells import Kind
from .tables.grid import Grid
from .tables.sheet import Sheet
from .text import TextFile

SAMPLE_CHARACTERS = 200_000
_AS_WRITTEN = {"dtype": str, "keep_default_na": False, "na_values": [""], "skip_blank_lines": False}


class _Records(NamedTuple):
    grid: Grid
    widths: Any
    """The number of fields in each."""


def read(text: TextFile, sample: str, dialect: Dialect, read_as: ReadAs) -> list[Loaded]:
    records = _records(text, sample, dialect)
    if _may_have_swallowed_rows(records.grid, dialect):
        unquoted = _records(text, sample, dialect.without_quoting)
        are_rows = _is_as_even(unquoted, records) and _is_as_typed(unquoted.grid, records.grid)
        if are_rows and not _has_quoted_values(unquoted.grid):
            dialect, records = dialect.without_quoting, unquoted
        else:
            _check_quotes(text, dialect)
    sheet = Sheet(
        records.grid,
        _call(text, sample, dialect, records.grid.width),
        plain=Call("pd.read_csv", repr(text.name), _options(text, sample, dialect)),
        separator=dialect.sep,
        widths=records.widths,
        quotes_its_text=sample.startswith('"'),
        bare_na_is_missing=_has_bare_na(text, sample),
    )
    if not (found := tables.read(sheet, read_as)):
        raise UnreadableError("It holds only blanks. Save or export it again.")
    return found


def _options(text: TextFile, sample: str, dialect: Dialect) -> dict[str, Any]:
    # pandas reads old Mac lines unasked, but miscounts blank ones.
    is_old_mac = "\r" in sample and "\n" not in sample and len(dialect.sep) == 1
    return dialect.options | text.options | ({"lineterminator": "\r"} if is_old_mac else {})


def _call(text: TextFile, sample: str, dialect: Dialect, width: int) -> Call:
    whole = {"header": None, "names": range(width), **_AS_WRITTEN}
    return Call("pd.read_csv", repr(text.name), _options(text, sample, dialect) | whole)


def _records(text: TextFile, sample: str, dialect: Dialect) -> _Records:
    """Arrow is several times as quick as pandas, but knows fewer dialects."""
    width = dialects.usual_width(dialect, sample)
    check_size(1, width)
    if len(dialect.sep.encode()) == 1 and not dialect.skipinitialspace:
        try:
            return _with_arrow(text, dialect, width)
        except pa.ArrowInvalid:  # such as a row of several megabytes
            pass
    with text.open() as file:
        widths = np.fromiter(map(len, dialect.records(file)), int)
    text.has_bad_bytes = any("\ufffd" in piece for piece in text.pieces())
    check_size(len(widths), width := max(int(widths.max(initial=0)), 1))
    with blaming_the_file():
        cells = source.read(_call(text, sample, dialect, width))
    return _Records(Grid(cells), widths)


class _Utf8(io.RawIOBase):
    def __init__(self, text: TextFile) -> None:
        self._pieces: Iterator[str] = text.pieces()

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return next(self._pieces, "").encode()


def _with_arrow(text: TextFile, dialect: Dialect, width: int) -> _Records:
    uneven: dict[int, str] = {}

    def take(row: Any) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    try:
        table = _parse(text, dialect, width, None)
    except pa.ArrowInvalid:
        table = _parse(text, dialect, width, take)
    widths = np.full(len(table) + len(uneven), width, dtype=np.int32)
    if uneven:
        rows = [
            next(dialect.records(io.StringIO(line, newline="")), []) for line in uneven.values()
        ]
        widths[list(uneven)] = list(map(len, rows))
        check_size(len(widths), int(widths.max()))
        table = _with_rows(table, list(uneven), rows)
        pa.default_memory_pool().release_unused()
    check_size(*table.shape)
    return _Records(Grid(table), widths)


def _parse(text: TextFile, dialect: Dialect, width: int, on_uneven_row: Any) -> Any:
    names = list(map(str, range(width)))
    is_quoted = dialect.quoting != csv.QUOTE_NONE
    return pyarrow.csv.read_csv(
        _Utf8(text),
        # With threads, it does not know the number of an uneven row.
        pyarrow.csv.ReadOptions(
            use_threads=not on_uneven_row, block_size=1 << 23, column_names=names
        ),
        pyarrow.csv.ParseOptions(
            delimiter=dialect.sep,
            quote_char=is_quoted and dialect.quotechar,
            escape_char=dialect.escapechar or False,
            newlines_in_values=text.has_double_quotes or dialect.quotechar != '"',  # it is slow
            ignore_empty_lines=False,
            invalid_row_handler=on_uneven_row,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _with_rows(table: Any, numbers: list[int], rows: list[list[str]]) -> Any:
    """Put the uneven rows back in their places."""
    is_uneven = np.zeros(len(table) + len(rows), dtype=bool)
    is_uneven[numbers] = True
    order = np.where(is_uneven, len(table) + np.cumsum(is_uneven), np.cumsum(~is_uneven)) - 1
    columns = {}
    for at in range(max(table.num_columns, *map(len, rows))):
        even = table[at].chunks if at < table.num_columns else [pa.nulls(len(table), "string")]
        more = pa.array([row[at] or None if at < len(row) else None for row in rows], "string")
        columns[str(at)] = pa.chunked_array([*even, more]).take(order)
    return pa.table(columns)


def _may_have_swallowed_rows(grid: Grid, dialect: Dialect) -> bool:
    """A stray quotation mark makes one value of all that follows, up to the next."""
    if dialect.quoting == csv.QUOTE_NONE or len(dialect.sep) > 1:
        return False
    separator = re.escape(dialect.sep) if grid.width > 1 else ""
    return _has_a_shape(grid, rf"[\r\n].*{separator}|{separator}.*[\r\n]")


def _is_as_even(unquoted: _Records, quoted: _Records) -> bool:
    """A real value of several lines would leave short rows, and a quoted separator long ones."""

    def uneven(records: _Records) -> int:
        widths = records.widths[records.grid.kinds.any(axis=1)]
        return len(widths) - int(np.bincount(widths).max())

    return unquoted.grid.width > 1 and uneven(unquoted) <= uneven(quoted)


def _is_as_typed(unquoted: Grid, quoted: Grid) -> bool:
    """The second line of an address may have a comma too, but puts words among the numbers."""
    words = [(grid.kinds[1:] == Kind.LABEL).any(axis=0) for grid in (unquoted, quoted)]
    has_rows = quoted.height > 2
    return not (has_rows and any(new and not old for new, old in zip(*words, strict=False)))


def _has_quoted_values(unquoted: Grid) -> bool:
    return _has_a_shape(unquoted, '^".*"$')


def _has_a_shape(grid: Grid, pattern: str) -> bool:
    shapes = pa.chunked_array([column.shapes for column in grid.columns])
    return bool(pc.any(pc.match_substring_regex(shapes, pattern)).as_py())


def _check_quotes(text: TextFile, dialect: Dialect) -> None:
    with text.open() as file:
        records, number = dialect.records(file, strict=True), 0
        while True:
            line = records.line_num  # type: ignore[attr-defined]
            try:
                number += 1
                next(records)
            except StopIteration:
                return
            except csv.Error as error:
                # A stray mark does no harm within one line.
                if records.line_num > line + 1 or "end of data" in str(error):  # type: ignore[attr-defined]
                    raise UnreadableError(
                        f"A quotation mark in or after row {number:,} is not closed, or the file "
                        "is cut off. Correct it, or export it again."
                    ) from None


def _has_bare_na(text: TextFile, sample: str) -> bool:
    """R puts quotation marks around all words, so that NA without them is no word."""
    header = re.split("[\r\n]", sample, maxsplit=1)[0]
    if not re.fullmatch(r'"[^"]*"(?:."[^"]*")*', header):
        return False
    return not any('"NA"' in piece for piece in text.pieces())
