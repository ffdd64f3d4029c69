"""Reads a screenshot, a photo or a scan by OCR."""

import subprocess
import time
from typing import Any

import numpy as np
from PIL import Image

from ..errors import UnreadableError, blaming_the_file
from ..plan import START_CHARACTERS, Document, Doubt, File, Reading
from . import paged, words
from .layout import Page, Rule, Word, joined_rules

_MOST_PIXELS = 50_000_000


def read(attached: File) -> Reading:
    name, read_as, deadline = attached.name, attached.read_as, attached.budget.deadline
    too_large = "It is too large to search for text. Scale it down, or split it."
    with blaming_the_file():
        try:
            with Image.open(name) as file:
                note = f"It is a picture of {file.width} by {file.height}, for PIL.Image."
        except Image.DecompressionBombError:
            return Reading(doubts=[Doubt(too_large)])
        count = words.picture_pages(name)
    pages: list[Page] = []
    while len(pages) < count and time.monotonic() < deadline:
        with blaming_the_file():
            with Image.open(name) as file:
                file.seek(len(pages))
                file.draft("L", (4000, 4000))
                if file.width * file.height > _MOST_PIXELS:
                    return Reading(notes=[note], doubts=[Doubt(too_large)])
            picture = words.open_picture(name, len(pages) + 1)
        pages.append(scanned(name, len(pages) + 1, picture, is_pdf=False))
    unread = list(range(len(pages) + 1, count + 1))
    reading = paged.read(name, pages, unread, read_as, is_pdf=False)
    reading.notes.append(note)
    texts = (words.scan(name, page.number, is_pdf=False).text for page in pages)
    if start := "\n\n".join(filter(None, texts))[:START_CHARACTERS]:
        reading.document = Document(start, pages=count if count > 1 else None, is_ocr=True)
    else:
        reading.notes.append("OCR found no legible text in it.")
    return reading


def scanned(name: str, number: int, picture: Any, is_pdf: bool) -> Page:
    try:
        found, (zoom, angle, language) = words.scan(name, number, is_pdf)
    except subprocess.TimeoutExpired:
        raise UnreadableError(
            "OCR took too long on it. Crop it to the part that you need."
        ) from None
    opening = f"_{'pdf' if is_pdf else 'open'}_picture({name!r}, {number})"
    source = f"_ocr_words({opening}, {zoom}, {angle}, {language!r})"
    page = Page(number, [Word(*each) for each in found], [], [], source)
    if found:
        _, across, down = words.ink_of(picture, zoom, angle)
        page.across, page.down = (_rules(each, 0.3 * page.size) for each in (across, down.T))
    return page


def _rules(pixels: Any, slack: float) -> list[Rule]:
    rows, edges = np.nonzero(np.diff(pixels, prepend=False, append=False))
    runs = zip(rows[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True)
    return joined_rules((Rule(*run) for run in runs), slack)
