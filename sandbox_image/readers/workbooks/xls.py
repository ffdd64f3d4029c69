"""Finds the markings of a workbook from before Excel 2007. xlrd does not show its formulas."""

import io
from typing import Any

import xlrd

from ..errors import PROTECTED, UnreadableError, blaming_the_file
from ..tables.sheet import Area
from .markings import Markings, zeros_in


def read(name: str) -> dict[str, Markings]:
    with blaming_the_file():
        try:
            book = xlrd.open_workbook(
                name,
                io.StringIO(),
                formatting_info=True,
                ragged_rows=True,
                ignore_workbook_corruption=True,
            )
        except xlrd.XLRDError as error:
            if "encrypted" in str(error):
                raise UnreadableError(PROTECTED) from None
            raise
    formats = (book.format_map.get(style.format_key) for style in book.xf_list)
    padding = [zeros_in(each.format_str or "") if each else 0 for each in formats]
    return {sheet.name: _markings(sheet, padding) for sheet in book.sheets()}


def _markings(sheet: Any, padding: list[int]) -> Markings:
    markings = Markings()
    for top, below, left, beyond in sheet.merged_cells:
        markings.merged.append(Area(top, left, below - 1, beyond - 1))
    rows = sheet.rowinfo_map.items()
    markings.hidden_rows = [number for number, row in rows if row.hidden and not row.outline_level]
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind == xlrd.XL_CELL_ERROR:
                markings.unknown.append((row, column))
            elif kind == xlrd.XL_CELL_NUMBER and (
                zeros := padding[sheet.cell_xf_index(row, column)]
            ):
                markings.zero_padding[column][row] = zeros
    return markings
