"""Finds an OpenDocument workbook's markings."""

import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from lxml import etree

from ..errors import blaming_the_file
from ..tables.sheet import Area
from .markings import Markings, as_a_summary

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


def read(archive: ZipFile) -> dict[str, Markings]:
    found: dict[str, Markings] = {}
    markings, number = Markings(), 0
    for element in _elements(archive):
        if element.tag == f"{_TABLE}table":
            found[element.get(f"{_TABLE}name")] = markings
            markings, number = Markings(), 0
        else:
            repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            _row(element, number, repeats, markings)
            number += repeats
    return found


def _elements(archive: ZipFile) -> Iterator[Any]:
    with blaming_the_file(), archive.open("content.xml") as file:
        for _, element in etree.iterparse(file, tag=(f"{_TABLE}table", f"{_TABLE}table-row")):
            yield element
            element.clear()


def _row(row: Any, number: int, repeats: int, markings: Markings) -> None:
    column, filled_before = 0, markings.filled
    for cell in row:
        copies = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if len(cell) or cell.get(_VALUE_TYPE) or cell.get(f"{_TABLE}formula"):
            markings.height = number + repeats
            markings.width = max(markings.width, column + copies)
            markings.filled += copies * repeats
            _cell(cell, number, column, markings)
        column += copies
    is_hidden = row.get(f"{_TABLE}visibility", "visible") != "visible"
    is_in_an_outline = row.getparent().tag == f"{_TABLE}table-row-group"
    if is_hidden and not is_in_an_outline and markings.filled > filled_before:
        markings.hidden_rows += range(number, number + min(repeats, 1 << 20))


def _cell(cell: Any, row: int, column: int, markings: Markings) -> None:
    height = int(cell.get(f"{_TABLE}number-rows-spanned", 1))
    width = int(cell.get(f"{_TABLE}number-columns-spanned", 1))
    if height * width > 1:
        markings.merged.append(Area(row, column, row + height - 1, column + width - 1))
    formula = cell.get(f"{_TABLE}formula")
    if not formula:
        return
    has_a_value = len(cell) or any(key.endswith("value") for key in cell.attrib)
    if cell.get(_CALC_TYPE) == "error" or not has_a_value:
        markings.unknown.append((row, column))
    # It writes B2:B5 as [.B2:.B5], and puts another sheet's name before the point.
    in_excel = re.sub(r"(?<=[\[:])\.|[\[\]]", "", re.sub(r"(?<![\[:])\.(?=\$?[A-Z])", "!", formula))
    if (is_a_sum := as_a_summary(in_excel.partition("=")[2], column)) is not None:
        markings.summaries[column][row] = is_a_sum
