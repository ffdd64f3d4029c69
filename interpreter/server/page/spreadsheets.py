"""Writes a whole table as CSV or as a workbook. Its text never becomes a formula."""

import io
import math
import tempfile
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

import pyarrow
import xlsxwriter
from pyarrow import compute, csv, types

from interpreter.core.errors import InputError
from interpreter.core.html.cells import plain_type
from interpreter.server.page.columns import as_text

_CELLS_AT_ONCE = 500_000
_LIKE_A_FORMULA = r"^([\t\r]|\s*[-=+@＝＋－＠])"
_HARMLESS = r"^(-|[-+]?\d[\d.,]*%?)$"
# Excel's own limits.
_MOST_ROWS, _LONGEST_TEXT, _MOST_DIGITS = 1_048_575, 32_767, 15
_FIRST_DAY = "1900-03-01"
_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", timedelta: "[h]:mm:ss"}


def as_csv(batch: pyarrow.RecordBatch) -> Iterator[bytes]:
    yield "\ufeff".encode()  # or Excel would not take it for UTF-8
    names = _inert(pyarrow.array(batch.schema.names, pyarrow.string())).to_pylist()
    for at, part in enumerate(_parts_of(batch)):
        columns = [_inert(c) if types.is_string(c.type) else as_text(c) for c in part.columns]
        options = csv.WriteOptions(include_header=not at)
        csv.write_csv(pyarrow.record_batch(columns, names=names), file := io.BytesIO(), options)
        yield file.getvalue()


def as_workbook(batch: pyarrow.RecordBatch) -> bytes:
    _check_that_it_fits(batch)
    file = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        ) as book,
    ):
        sheet = book.add_worksheet()
        formats = {kind: book.add_format({"num_format": code}) for kind, code in _FORMATS.items()}
        bold = book.add_format({"bold": True})
        for at, field in enumerate(batch.schema):
            least = 19 if types.is_timestamp(field.type) else 12
            sheet.set_column(at, at, min(max(len(field.name) + 4, least), 40))
            sheet.write_string(0, at, field.name, bold)
        sheet.freeze_panes(1, 0)
        rows = (
            row
            for part in _parts_of(batch)
            for row in zip(*map(_values, part.columns), strict=True)
        )
        for number, row in enumerate(rows, 1):
            for at, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(number, at, value)
                elif value is not None:
                    sheet.write(number, at, value, formats.get(type(value)))
    return file.getvalue()


def _parts_of(batch: pyarrow.RecordBatch) -> Iterator[pyarrow.RecordBatch]:
    step = _CELLS_AT_ONCE // max(batch.num_columns, 1)
    return (batch.slice(start, step) for start in range(0, batch.num_rows or 1, step))


def _inert(texts: Any) -> Any:
    """CSV has no types, so an apostrophe is all that can keep a spreadsheet from running it."""
    is_active = compute.and_not(
        compute.match_substring_regex(texts, _LIKE_A_FORMULA),
        compute.match_substring_regex(texts, _HARMLESS),
    )
    return compute.if_else(is_active, compute.binary_join_element_wise("'", texts, ""), texts)


def _check_that_it_fits(batch: pyarrow.RecordBatch) -> None:
    if batch.num_rows > _MOST_ROWS:
        raise InputError(f"An Excel sheet holds only {_MOST_ROWS:,} rows. Download it as CSV.")
    texts = (column for column in batch.columns if types.is_string(column.type))
    if any((compute.max(compute.utf8_length(each)).as_py() or 0) > _LONGEST_TEXT for each in texts):
        raise InputError(
            f"An Excel cell holds only {_LONGEST_TEXT:,} characters. Download it as CSV."
        )


def _values(column: Any) -> list[Any]:
    """What Excel cannot hold exactly is text."""
    if plain_type(column.type) == "date":
        texts = as_text(column)
        fits = compute.and_(
            compute.greater_equal(texts, _FIRST_DAY),
            compute.match_substring_regex(texts, r"^\d{4}-"),
        )
    elif types.is_duration(column.type):
        texts = as_text(column)
        fits = compute.match_substring_regex(texts, r"^\d{1,7}:")
    else:
        return [str(value) if _is_beyond_excel(value) else value for value in column.to_pylist()]
    values = compute.if_else(fits, column, None).to_pylist()
    return [text if v is None else v for v, text in zip(values, texts.to_pylist(), strict=True)]


def _is_beyond_excel(value: object) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, Decimal):
        return len(value.as_tuple().digits) > _MOST_DIGITS and Decimal(f"{value:.15g}") != value
    return isinstance(value, int) and abs(value) >= 10**_MOST_DIGITS
