"""Reads each sheet of an Excel or OpenDocument workbook."""

import zipfile
from collections import defaultdict
from contextlib import ExitStack
from typing import Any

import pandas as pd
from python_calamine import PasswordError, SheetTypeEnum, SheetVisibleEnum

from .. import source, tables
from ..errors import (
    PROTECTED,
    UnreadableError,
    blaming_the_file,
    check_size,
    check_table_count,
    check_unpacked_size,
)
from ..plan import Call, Doubt, File, Reading
from ..tables.grid import Grid
from ..tables.sheet import Sheet
from ..wording import listed, quoted
from . import ods, xls, xlsx
from .markings import Markings

_AS_WRITTEN = {"header": None, "dtype": object, "keep_default_na": False, "na_values": [""]}
# calamine fills the whole rectangle between a sheet's corners.
_MOSTLY_EMPTY, _MOST_EMPTY_CELLS = 1_000_000, 20_000_000


def read(file: File) -> Reading:
    name, read_as = file.name, file.read_as
    markings: dict[str, Markings] = defaultdict(Markings, _markings(name))
    reading, empty = Reading(), []
    with ExitStack() as files:
        book = files.enter_context(_open(name))
        sheets = [each for each in book.book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        check_table_count(len(sheets))
        for each in sheets:
            try:
                sheet = _sheet(name, book, each.name, markings[each.name])
            except UnreadableError as error:
                if len(sheets) == 1:
                    raise
                reading.doubts.append(Doubt(f"Sheet {quoted(each.name)} was not read. {error}"))
                continue
            if not (found := tables.read(sheet, read_as.for_sheet(each.name))):
                empty.append(each.name)
            elif each.visible != SheetVisibleEnum.Visible:
                reading.notes.append(f"Sheet {quoted(each.name)} is hidden in the workbook.")
            reading.tables += found
            check_table_count(len(reading.tables))
    if unknown := read_as.sheets.keys() - {each.name for each in sheets}:
        reading.doubts.append(Doubt(f"`read_as` names {listed(unknown)}, which is no sheet of it."))
    if not reading.tables:
        cause = reading.doubts[0].text if reading.doubts else "Its sheets are empty."
        raise UnreadableError(f"{cause} Check that it is the right file.")
    if empty:
        reading.notes.append(f"Left out as empty: {listed(empty)}.")
    return reading


def _markings(name: str) -> dict[str, Markings]:
    with open(name, "rb") as file:
        is_a_zip = file.read(2) == b"PK"
    if is_a_zip and not zipfile.is_zipfile(name):
        raise UnreadableError("It is damaged: its end is missing. Copy it again.")
    if not is_a_zip:
        return xls.read(name)
    with blaming_the_file():
        archive = zipfile.ZipFile(name)
    with archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        members = set(archive.namelist())
        if "content.xml" in members:
            return ods.read(archive)
        return xlsx.read(archive) if "xl/workbook.xml" in members else {}


def _open(name: str) -> Any:
    with blaming_the_file():
        try:
            return pd.ExcelFile(name, engine="calamine")
        except PasswordError:
            raise UnreadableError(PROTECTED) from None


def _sheet(name: str, book: Any, sheet: str, markings: Markings) -> Sheet:
    area = markings.height * markings.width
    if area > _MOSTLY_EMPTY + 20 * markings.filled and markings.cells_by_openpyxl:
        call, cells = _sparse(name, sheet)
        return markings.on(Sheet(Grid(cells), call, name=sheet))
    check_size(markings.height, markings.width)
    if area > _MOST_EMPTY_CELLS + 20 * markings.filled:
        raise UnreadableError(
            "It has stray cells far from its table. Delete them, or save as xlsx."
        )
    options = {"sheet_name": sheet, "engine": "calamine"}
    with blaming_the_file():
        cells = book.parse(sheet, **_AS_WRITTEN)
    whole, plain = (Call("pd.read_excel", repr(name), options | more) for more in (_AS_WRITTEN, {}))
    return markings.on(Sheet(Grid(cells), whole, plain, sheet))


def _sparse(name: str, sheet: str) -> tuple[Call, Any]:
    """Only the rows and columns that are in use."""
    preamble = (
        f"import openpyxl\n_book = openpyxl.load_workbook({name!r}, True, data_only=True)\n"
        f"_book[{sheet!r}].reset_dimensions()\n"
    )
    cells = "{n: cell for n, cell in enumerate(row) if cell is not None}"
    rows = f"{{at: {cells} for at, row in enumerate(_book[{sheet!r}].values) if row}}"
    suffix = ".sort_index(axis=0).sort_index(axis=1)"
    call = Call(
        "pd.DataFrame.from_dict", rows, {"orient": "index", "dtype": object}, preamble, suffix
    )
    call.skips_blank_rows = True
    with blaming_the_file():
        return call, source.read(call)
