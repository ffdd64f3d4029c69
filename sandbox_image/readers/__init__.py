"""Works out how an attached file is to be read, and reads it so. It runs only in the sandbox."""

import os
import re
import warnings

from . import delimited, dialect, documents, records, text
from .errors import UnreadableError
from .plan import Doubt, ReadAs, Reading
from .precedent import Precedent
from .wording import listed

__all__ = ["Precedent", "ReadAs", "Reading", "read"]

_ZIP, _OLE, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".xls")
_MAYBE_DELIMITED = (".txt", ".dat", ".data", ".log", "")
_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")
_MARKUP = re.compile(r"\s*<(?:[!?]|html|table|meta|head|body|style|div)", re.IGNORECASE)


def read(name: str, read_as: ReadAs, room: int) -> Reading:
    """`room` is the memory that its tables may take. One that cannot be read says why."""
    try:
        with warnings.catch_warnings(action="ignore"):
            reading = _read(name, read_as, room)
    except UnreadableError as error:
        doubt = Doubt(f"It could not be read. {error}", error.choices)
        return Reading(doubts=[doubt], is_readable=False)
    columns = {str(name) for table in reading.tables for name in table.frame.columns}
    if unknown := {*read_as.text_columns, *read_as.number_columns} - columns:
        said = f"`read_as` names {listed(sorted(unknown))}, which is no column of it."
        reading.doubts.append(Doubt(said))
    return reading


def _read(name: str, read_as: ReadAs, room: int) -> Reading:
    """Exports are often named for the program that should open them, so first bytes count too."""
    stem, ending = os.path.splitext(name.lower())
    with open(name, "rb") as file:
        start = file.read(8)
    if not start:
        raise UnreadableError("It is empty. Save or export it again.")
    if start.startswith(_OLE):
        documents.check_for_a_password(name)
    if start.startswith(_PARQUET) or ending in (".parquet", ".pq"):
        from . import parquet  # these imports are slow

        return Reading([parquet.read(name, room)])
    if ending in _WORKBOOKS + _DELIMITED and start.startswith((_ZIP, _OLE)):
        from . import workbooks

        return workbooks.read(name, read_as)
    if ending in documents.ENDINGS:
        return documents.read(name, ending)
    if ending in text.COMPRESSED:
        ending = os.path.splitext(stem)[1]
    file_as_text = text.open_text(name, read_as.encoding, read_as.precedent.encoding)
    reading = _read_text(file_as_text, ending, read_as)
    if reading.tables:
        reading.encoding = file_as_text.encoding
        reading.doubts += text.doubts_about(file_as_text)
    return reading


def _read_text(file: text.TextFile, ending: str, read_as: ReadAs) -> Reading:
    sample = file.start(delimited.SAMPLE_CHARACTERS)
    surely_a_table = ending in _DELIMITED or bool(read_as.separator)
    if not text.is_text(sample):
        return _not_text(file, should_be=surely_a_table or ending in _JSON + _WORKBOOKS)
    if (surely_a_table or ending in _WORKBOOKS) and _MARKUP.match(sample):
        from . import webpage

        return Reading(webpage.read(file, read_as))
    if ending in _WORKBOOKS:
        raise UnreadableError("It is damaged, or not a workbook. Save it again, or as CSV.")
    if ending in _JSON or (ending in _MAYBE_DELIMITED and records.begins_with_one(sample)):
        return records.read(file, read_as, by_line=ending != ".json")
    may_be_a_table = surely_a_table or ending in _MAYBE_DELIMITED
    if may_be_a_table and (found := dialect.detect(sample, surely_a_table, read_as.separator)):
        return Reading(delimited.read(file, sample, found, read_as))
    return Reading(notes=["It is text, but not a table."])


def _not_text(file: text.TextFile, should_be: bool) -> Reading:
    if choices := text.wide_encodings(file):
        cause = f"It seems to be in {choices[0].label}. Choose that encoding, or save it as UTF-8."
        raise UnreadableError(cause, choices)
    if should_be:
        raise UnreadableError("It is not text, so it is damaged or misnamed. Export it again.")
    said = "It was not read, because we do not know this kind of file. Code can still open it."
    return Reading(doubts=[Doubt(said)])
