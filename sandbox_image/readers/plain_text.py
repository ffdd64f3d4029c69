"""Reads a file that no other reader claims: a table of text, JSON, markup, or any other text."""

import os
import re

from . import delimited, dialect, records, text
from .errors import UnreadableError
from .plan import START_CHARACTERS, Document, Doubt, File, Reading

DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".xls")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")
_MAYBE_DELIMITED = (".txt", ".dat", ".data", ".log", "")
_JSON = (".json", ".jsonl", ".ndjson")
_WEB_PAGES, _MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown")
_MARKUP = re.compile(r"\s*<(?:[!?]|html|table|meta|head|body|style|div)", re.IGNORECASE)
_NOT_READ = "It was not read, because we do not know this kind of file."
UNKNOWN = f"{_NOT_READ} It may also be encrypted or damaged. Code can still open it."
_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "docx"),
    **dict.fromkeys((".ppt", ".odp"), "pptx"),
    **dict.fromkeys((".7z", ".rar"), "zip"),
}


def read(file: File) -> Reading:
    ending, read_as = file.ending, file.read_as
    if ending in text.COMPRESSED:
        ending = os.path.splitext(file.name.lower().removesuffix(ending))[1]
    if ending in (".zip", ".tar", ".tgz"):  # in a folder
        return Reading(doubts=[Doubt("It was not unpacked. Attach it by itself.")])
    if ending in _SAVE_AS:
        return Reading(
            doubts=[Doubt(f"{_NOT_READ} Save it as .{_SAVE_AS[ending]}, and attach that.")]
        )
    if file.budget.is_too_large(file.name) and ending in DELIMITED + _MAYBE_DELIMITED:
        from . import views

        if reading := views.read(file, ending in DELIMITED, read):
            return reading
    as_text = text.open_text(file.name, read_as.encoding, read_as.precedent.encoding)
    reading = _read(as_text, ending, file)
    if reading.tables or reading.document:
        reading.encoding = as_text.encoding
        reading.doubts += text.doubts_about(as_text)
    return reading


def _read(as_text: text.TextFile, ending: str, file: File) -> Reading:
    sample, read_as = as_text.start(delimited.SAMPLE_CHARACTERS), file.read_as
    surely_a_table = ending in DELIMITED or bool(read_as.separator)
    if not text.is_text(sample):
        promised = ending in _JSON + WORKBOOKS + _WEB_PAGES + _MARKDOWN
        return _not_text(as_text, should_be=surely_a_table or promised)
    if not sample.strip() and not surely_a_table:
        raise UnreadableError("It holds only blanks. Save or export it again.")
    is_an_export = (surely_a_table or ending in WORKBOOKS) and _MARKUP.match(sample)
    if is_an_export or ending in _WEB_PAGES + _MARKDOWN:
        from .documents import markup

        if is_an_export:
            return markup.read_export(as_text, read_as)
        return (markup.read_markdown if ending in _MARKDOWN else markup.read_page)(as_text, read_as)
    if ending in WORKBOOKS:
        raise UnreadableError("It is damaged, or not a workbook. Save it again, or as CSV.")
    if ending in _JSON or (ending in _MAYBE_DELIMITED and records.begins_with_one(sample)):
        reading = records.read(as_text, read_as, by_line=ending != ".json")
        reading.document = None if reading.tables else Document(sample[:START_CHARACTERS])
        return reading
    may_be_a_table = surely_a_table or ending in _MAYBE_DELIMITED
    if may_be_a_table and (found := dialect.detect(sample, surely_a_table, read_as.separator)):
        return Reading(delimited.read(as_text, sample, found, read_as))
    start = "\n".join(sample[:START_CHARACTERS].splitlines())
    return Reading(document=Document(start), notes=["It is text, but not a table."])


def _not_text(as_text: text.TextFile, should_be: bool) -> Reading:
    if choices := text.wide_encodings(as_text):
        cause = f"It seems to be in {choices[0].label}. Choose that encoding, or save it as UTF-8."
        raise UnreadableError(cause, choices)
    if should_be:
        raise UnreadableError("It is not text, so it is damaged or misnamed. Export it again.")
    return Reading(doubts=[Doubt(UNKNOWN)])
