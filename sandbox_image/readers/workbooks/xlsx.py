"""Finds an xlsx file's markings. openpyxl would take ten times as long to show them."""

import posixpath
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from lxml import etree

from ..errors import blaming_the_file, check_table_count
from .markings import Markings, area_of, as_a_summary, currency_in, place_of, zeros_in


def read(archive: ZipFile) -> dict[str, Markings]:
    book = _parse(archive, "xl/workbook.xml")
    paths = dict(_related(archive, "xl/workbook.xml"))
    sheets = list(book.iter("{*}sheet"))
    check_table_count(len(sheets))
    formats = _number_formats(archive)
    # A program that cannot work formulas out asks Excel to, and may save 0 for each.
    is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iter("{*}calcPr"))
    found = {}
    for sheet in sheets:
        path = next((paths.get(value) for key, value in sheet.items() if key.endswith("}id")), None)
        if path and _has(archive, path):
            found[sheet.get("name")] = _Scan(formats).of(archive, path, is_stale)
    return found


class _Scan:
    def __init__(self, formats: dict[str, str]) -> None:
        self._markings = Markings(cells_by_openpyxl=True)
        self._padding = {
            style: zeros for style, code in formats.items() if (zeros := zeros_in(code))
        }
        signs = {style: sign for style, code in formats.items() if (sign := currency_in(code))}
        self._currencies = signs if len({*signs.values()}) > 1 else {}
        tests = ["@t = 'e'", "*[local-name() = 'f']"]
        if styles := " ".join([*self._padding, *self._currencies]):
            tests.append(f"contains(' {styles} ', concat(' ', @s, ' '))")
        self._notable_cells = etree.XPath(f"*[{' or '.join(tests)}]")
        self._shared: dict[str, bool | None] = {}
        self._zeros: list[tuple[int, int]] = []
        self._has_worked_formulas = False

    def of(self, archive: ZipFile, path: str, is_stale: bool) -> Markings:
        markings, number = self._markings, -1
        for element in _elements(archive, path):
            if element.tag.endswith("row"):
                number = int(element.get("r") or number + 2) - 1
                self._row(element, number)
            elif element.get("ref"):
                markings.merged.append(area_of(element.get("ref")))
        if is_stale and not self._has_worked_formulas:
            markings.unknown += self._zeros
        for _, related in _related(archive, path):
            if "/tables/" in related and _has(archive, related):
                table = _parse(archive, related)
                if table.get("headerRowCount") != "0":
                    markings.defined_tables[table.get("displayName")] = area_of(table.get("ref"))
        return markings

    def _row(self, row: Any, number: int) -> None:
        markings = self._markings
        if row.get("hidden") in ("1", "true") and row.get("outlineLevel", "0") == "0":
            markings.hidden_rows.append(number)
        last = next((cell for cell in row.iterchildren(reversed=True) if len(cell)), None)
        if last is None:
            return
        markings.height = number + 1
        markings.width = max(markings.width, _column(last) + 1)
        markings.filled += len(row)
        for cell in self._notable_cells(row):
            self._cell(cell, number, _column(cell))

    def _cell(self, cell: Any, row: int, column: int) -> None:
        markings, formula, value = self._markings, cell.find("{*}f"), cell.findtext("{*}v")
        if (zeros := self._padding.get(cell.get("s"))) and cell.get("t", "n") == "n" and value:
            markings.zero_padding[column][row] = zeros
        if value and (sign := self._currencies.get(cell.get("s"))):
            markings.currencies[column][row] = sign
        is_unworked = formula is not None and not value and cell.get("t", "n") == "n"
        if is_unworked or cell.get("t") == "e":
            markings.unknown.append((row, column))
        if formula is None:
            return
        if value == "0":
            self._zeros.append((row, column))
        elif value:
            self._has_worked_formulas = True
        # Copies of a formula only name the first, and refer to cells at the same distances.
        if formula.text:
            self._shared[formula.get("si")] = as_a_summary(formula.text, column)
        if (is_a_sum := self._shared.get(formula.get("si"))) is not None:
            markings.summaries[column][row] = is_a_sum


def _column(cell: Any) -> int:
    reference = cell.get("r")
    return place_of(reference)[1] if reference else int(cell.getparent().index(cell))


def _elements(archive: ZipFile, path: str) -> Iterator[Any]:
    with blaming_the_file(), archive.open(path) as file:
        for _, element in etree.iterparse(file, tag=("{*}row", "{*}mergeCell")):
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def _number_formats(archive: ZipFile) -> dict[str, str]:
    """For each style that has one of its own."""
    if not _has(archive, "xl/styles.xml"):
        return {}
    styles = _parse(archive, "xl/styles.xml")
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iter("{*}numFmt")}
    formats = [codes.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/{*}xf")]
    return {str(style): code for style, code in enumerate(formats) if code}


def _related(archive: ZipFile, path: str) -> Iterator[tuple[str, str]]:
    folder, name = posixpath.split(path)
    if _has(archive, relations := f"{folder}/_rels/{name}.rels"):
        for each in _parse(archive, relations).iter("{*}Relationship"):
            target = posixpath.normpath(posixpath.join(folder, each.get("Target", "")))
            yield each.get("Id"), target.lstrip("/")


def _has(archive: ZipFile, path: str) -> bool:
    return path in archive.NameToInfo


def _parse(archive: ZipFile, path: str) -> Any:
    with blaming_the_file():
        return etree.fromstring(archive.read(path))
