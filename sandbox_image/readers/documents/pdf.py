"""Reads a PDF: the start of its text, its outline and its tables."""

import math
import re
import statistics
import time
from collections import Counter
from contextlib import ExitStack, closing
from itertools import islice, pairwise
from typing import Any

import pdfplumber
import pypdfium2
from pypdfium2 import raw

from ..errors import PROTECTED, UnreadableError, blaming_the_file
from ..plan import START_CHARACTERS, Document, Doubt, File, Reading
from ..wording import counted
from . import extraction, paged, picture, words
from .layout import Page, Rule, Word, joined_rules

_MOST_HEADINGS, _MOST_OBJECTS = 200, 50_000
_THICKEST_RULE = 3
_SECONDS_TO_LAY_OUT_A_PAGE = 0.05


def read(attached: File) -> Reading:
    name, read_as, deadline = attached.name, attached.read_as, attached.budget.deadline
    pages: list[Page] = []
    start, failed, illegible = "", [], []
    with ExitStack() as files:
        pdf = files.enter_context(closing(_open(name)))
        with blaming_the_file():
            count, outline = len(pdf), _bookmarks(pdf)
            parsed = files.enter_context(pdfplumber.open(name)).pages
        if not count:
            raise UnreadableError("It has no pages. Save or export it again.")
        if len(parsed) != count:
            raise UnreadableError("Its list of pages is damaged. Save or export it again.")
        unread = list(range(1, count + 1))
        while unread and time.monotonic() + _SECONDS_TO_LAY_OUT_A_PAGE * len(pages) < deadline:
            number = unread.pop(0)
            try:
                page = _page(name, pdf, parsed[number - 1])
            except UnreadableError:
                if count == 1:
                    raise
                failed.append(number)
                continue
            pages.append(page)
            illegible += [number] * (isinstance(page.source, str) and not page.words)
            if len(start) < START_CHARACTERS:
                ((_, text),) = words.pdf_text(name, [number])
                start = f"{start}\n\n{text}".strip()[:START_CHARACTERS]
    reading = paged.read(name, pages, unread, read_as, is_pdf=True)
    if failed:
        said = f"Its {paged.page_list(failed)} could not be searched for tables, being damaged or"
        reading.doubts.append(
            Doubt(f"{said} too intricate. Print it to a new PDF, and attach that.")
        )
    if illegible:
        said = f"OCR found no legible text on {paged.page_list(illegible)}."
        reading.doubts.append(Doubt(f"{said} If there is some, attach a sharper scan."))
    is_ocr = any(isinstance(page.source, str) and page.words for page in pages)
    reading.notes.insert(0, f"It is a PDF of {counted(count, 'page')}.")
    reading.document = Document(start, outline or _headings(pages), count, is_ocr)
    return reading


def _open(name: str) -> Any:
    with blaming_the_file():
        try:
            return pypdfium2.PdfDocument(name)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableError(PROTECTED) from None
            raise


def _page(name: str, pdf: Any, parsed: Any) -> Page:
    number = parsed.page_number
    with blaming_the_file():
        text, is_a_scan = words.stored_text(pdf, number)
    if not is_a_scan:
        with closing(parsed):
            page = _typeset(parsed, _turn(pdf, number))
        unmapped = [word for word in page.words if "(cid:" in word.text]
        if len(unmapped) <= 0.3 * len(page.words):
            page.is_an_index = _is_an_index(text, len(pdf))
            return page
    with blaming_the_file():
        image = words.pdf_picture(name, number)
    return picture.scanned(name, number, image, is_pdf=True)


def _is_an_index(text: str, pages: int) -> bool:
    """Whether its dots lead to nothing but the numbers of pages."""
    ends = re.findall(r"(?:\. ?){4}([^. \n].*)", text)
    numbers = (re.fullmatch(r"([1-9]\d{0,3})(, \d+)*\s*", end) for end in ends)
    return sum(bool(each and int(each[1]) <= pages) for each in numbers) > max(2, 0.8 * len(ends))


def _turn(pdf: Any, number: int) -> int:
    """A wide table may be printed sideways."""
    with blaming_the_file(), closing(pdf[number - 1]) as page, closing(page.get_textpage()) as text:
        if next(islice(page.get_objects(), _MOST_OBJECTS, None), None):
            raise UnreadableError("It is too intricate a drawing. Attach a picture of it instead.")
        angles = [raw.FPDFText_GetCharAngle(text, at) for at in range(0, text.count_chars(), 7)]
        turns = Counter(-round(angle / math.pi * 2) * 90 % 360 for angle in angles)
        return int(turns.most_common(1)[0][0] - page.get_rotation()) % 360 if turns else 0


def _typeset(parsed: Any, turn: int) -> Page:
    parsed.page_obj.rotate = (parsed.page_obj.rotate + turn) % 360
    with blaming_the_file():
        shapes = [*parsed.rects, *parsed.lines, *parsed.curves]
    found = [Word(*each) for each in extraction.page_words(parsed, 0)]
    across, down, curves = [], [], []
    for shape in shapes:
        left, top, right, bottom = (shape[key] for key in ("x0", "top", "x1", "bottom"))
        if bottom - top <= _THICKEST_RULE:
            across.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= _THICKEST_RULE:
            down.append(Rule((left + right) / 2, top, bottom))
        elif any(min(abs(a - c), abs(b - d)) > 15 for (a, b), (c, d) in pairwise(shape["pts"])) or (
            len(shape["pts"]) > 30
        ):
            curves.append(Word(left, top, right, bottom, ""))
        elif shape["stroke"]:
            across += [Rule(top, left, right), Rule(bottom, left, right)]
            down += [Rule(left, top, bottom), Rule(right, top, bottom)]
    rules = (joined_rules(each, _THICKEST_RULE) for each in (across, down))
    return Page(parsed.page_number, found, next(rules), next(rules), turn, curves)


def _bookmarks(pdf: Any) -> list[str]:
    found = []
    for each in islice((each for each in pdf.get_toc() if each.level < 2), _MOST_HEADINGS):
        index = target.get_index() if (target := each.get_dest()) else None
        found.append(each.get_title().strip() + ("" if index is None else f" (page {index + 1})"))
    return found


def _headings(pages: list[Page]) -> list[str]:
    """The lines in large type."""
    typeset = [page for page in pages if isinstance(page.source, int) and page.words]
    usual = statistics.median([page.size for page in typeset] or [0])
    found: dict[str, int] = {}
    for page in typeset:
        for line in page.lines:
            if line.size > 1.15 * usual and sum(map(str.isalpha, line.text)) > 2:
                found.setdefault(line.text[:100], page.number)
    return [f"{text} (page {number})" for text, number in found.items()][:_MOST_HEADINGS]
