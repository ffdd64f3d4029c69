"""Picks a file's reader. Exports are often misnamed, so first bytes count before the ending."""

import importlib
import mmap
import re
import warnings
from typing import NamedTuple

from interpreter.core.interchange.files import SIGNATURE

from . import plain_text
from .errors import PROTECTED, UnreadableError
from .plan import Doubt, File, Reading

_OLE = b"\xd0\xcf\x11\xe0"
_ZIP_OR_OLE = b"PK\x03\x04|" + _OLE
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")


class _Format(NamedTuple):
    reader: str
    """A module with a function `read`. It is imported when it is needed, since that is slow."""
    endings: tuple[str, ...] = ()
    signature: bytes = b""
    needs_both: bool = False


_FORMATS = (
    _Format("frames", signature=SIGNATURE),
    _Format("parquet", (".parquet", ".pq"), b"PAR1"),
    _Format("databases", (".sqlite", ".sqlite3", ".duckdb"), rb"SQLite format 3\0|.{8}DUCK.\0"),
    _Format("labelled", (".dta", ".sav", ".zsav", ".por", ".sas7bdat", ".xpt")),
    _Format("workbooks", plain_text.WORKBOOKS + plain_text.DELIMITED, _ZIP_OR_OLE, needs_both=True),
    _Format("documents.pdf", (".pdf",), b"%PDF-"),
    _Format("documents.word", (".docx", ".docm")),
    _Format("documents.slides", (".pptx", ".pptm")),
    _Format("documents.picture", PICTURES),
)
BINARY = tuple(
    ending for each in _FORMATS for ending in each.endings if ending not in plain_text.DELIMITED
)
"""The endings of files that cannot be read while they are compressed."""


def read(file: File) -> Reading:
    """One that cannot be read says why."""
    try:
        with warnings.catch_warnings(action="ignore"):
            reading = _read(file)
    except UnreadableError as error:
        doubt = Doubt(f"It could not be read. {error}", error.choices)
        return Reading(doubts=[doubt], is_readable=False)
    for table in reading.tables:
        table.plan.is_in_a_document = bool(reading.document)
    return reading


def _read(file: File) -> Reading:
    with open(file.name, "rb") as source:
        start = source.read(16)
    if not start:
        raise UnreadableError("It is empty. Save or export it again.")
    if start.startswith(_OLE):
        _check_for_a_password(file.name)
    signed = [f for f in _FORMATS if f.signature and re.match(f.signature, start, re.DOTALL)]
    named = [f for f in _FORMATS if file.ending in f.endings]
    for each in (*signed, *named):
        if not each.needs_both or (each in signed and each in named):
            reading: Reading = importlib.import_module(f".{each.reader}", __package__).read(file)
            return reading
    return plain_text.read(file)


def _check_for_a_password(name: str) -> None:
    """Office keeps an encrypted document in a stream of this name."""
    with open(name, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data.find("EncryptedPackage".encode("utf-16-le")) >= 0:
            raise UnreadableError(PROTECTED)
