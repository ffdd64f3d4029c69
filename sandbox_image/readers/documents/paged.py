"""Loads the tables on pages, and writes the code that loads them again."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import pandas as pd

from .. import tables
from ..errors import check_table_count
from ..plan import Call, Doubt, Loaded, ReadAs, Reading
from ..tables.grid import Grid
from ..tables.sheet import Area, Sheet
from ..wording import listed
from . import extraction, joining, ruled, running, unruled, words
from .copies import copies_of
from .joining import Chain
from .layout import Page, Part, is_number

_UNSURE = 80


def read(name: str, pages: list[Page], unread: list[int], read_as: ReadAs, is_pdf: bool) -> Reading:
    """`unread` has the pages for which there was no time."""
    parts = [part for page in running.without_page_numbers(pages) for part in _parts(page)]
    chains = joining.chains(parts)
    check_table_count(len(chains))
    reading, counts, names = Reading(), Counter[int](), set()
    tabled = [run.part for chain in chains for run in chain.runs]
    for chain in chains:
        chain.doubts += _stray_figures(chain, tabled) + _unsure_figures(chain)
        # Named for where it starts, since next month's may be longer.
        counts[first := chain.pages[0].number] += 1
        names.add(sheet := f"page {first}" + f", table {counts[first]}" * (counts[first] > 1))
        found = _load(name, chain, sheet, read_as.for_sheet(sheet), is_pdf)
        if found and chain.pages[-1].number + 1 in unread and chain is chains[-1]:
            said = f"It may go on after page {chain.pages[-1].number}, so it may be incomplete."
            found[-1].plan.doubts.append(Doubt(f"{said} Split the file, and attach the parts."))
        reading.tables += found
    reading.tables = tables.main_ones_first(reading.tables)
    if scans := [page.number for page in pages if isinstance(page.source, str) and page.words]:
        which = "It was" if len(scans) == len(pages) else f"Its {page_list(scans)} had to be"
        reading.doubts.append(
            Doubt(
                f"{which} read by OCR, so figures may be misread or missed. Check them against "
                "the original, or attach the data as CSV or a workbook."
            )
        )
    if unread:
        said = f"There was no time to search {page_list(unread)} for tables."
        reading.doubts.append(Doubt(f"{said} Split the file, and attach the parts."))
    if unknown := read_as.sheets.keys() - names:
        said = f"`read_as` names {listed(sorted(unknown))}, which is no table of it."
        reading.doubts.append(Doubt(said))
    return reading


def page_list(numbers: list[int]) -> str:
    """Such as "pages 1-3, 7"."""
    numbers = sorted(known := set(numbers))
    starts, ends = ([n for n in numbers if n + step not in known] for step in (-1, 1))
    runs = [f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)]
    return f"page{'s' * (len(numbers) > 1)} {', '.join(runs[:20])}{', …' * (len(runs) > 20)}"


def _parts(page: Page) -> list[Part]:
    found = ruled.find(page)
    found += [] if page.is_an_index else unruled.find(page, found)
    return sorted(filter(_is_legible, found), key=lambda part: (part.ys[0], part.xs[0]))


def _is_legible(part: Part) -> bool:
    """OCR makes a few stray letters of a chart's bars."""
    if isinstance(part.page.source, int):
        return True
    clear = sum(word.confidence > _UNSURE and part.holds(word) for word in part.page.words)
    return clear > 0.25 * len(part.rows) * len(part.rows[0])


def _load(name: str, chain: Chain, sheet: str, read_as: ReadAs, is_pdf: bool) -> list[Loaded]:
    parts, merged = chain.geometry()
    cells = extraction.into_cells({page.number: page.words for page in chain.pages}, parts, merged)
    call = _call(name, chain.pages, parts, merged, is_pdf)
    grid = Grid(pd.DataFrame(cells, dtype="str"))
    found = tables.read(Sheet(grid, call, name=sheet, merged=merged), read_as)
    for plan, _, _ in found:
        plan.doubts += chain.doubts
        plan.place = f"{plan.place} on {page_list([page.number for page in chain.pages])}"
    for plan, _, _ in found[:1]:
        plan.title = chain.caption.text if chain.caption else plan.title
        plan.set_aside += chain.set_aside
    return found


def _unsure_figures(chain: Chain) -> list[Doubt]:
    """Those that tesseract doubts, and those that may have lost or gained a decimal mark."""
    runs = [run for run in chain.runs if isinstance(run.part.page.source, str)]
    unsure = []
    for column in zip(*(row for run in runs for row in run.rows), strict=True):
        numbers = list(filter(is_number, column))
        odd = [each for each in numbers if not re.search(r"[.,]\d\d\D*$", each)]
        unsure += odd if len(odd) < len(numbers) / 3 else []
    unsure += [
        word.text
        for run in runs
        for word in run.part.page.words
        if word.confidence < _UNSURE and run.part.holds(word) and any(map(str.isdigit, word.text))
    ]
    said = f"OCR is least sure of {listed(dict.fromkeys(unsure), 8)}. Check those first."
    return [Doubt(said)] if unsure else []


def _stray_figures(chain: Chain, tabled: list[Part]) -> list[Doubt]:
    """Lines that look like more rows, right above or below it, but are in no table."""
    strays = []
    for part in (run.part for run in chain.runs):
        others, near = [each for each in tabled if each.page is part.page], 3 * part.page.size
        for line in part.page.lines:
            amounts = [
                e for e in line.figures if is_number(e.text) and part.xs[1] < e.x < part.xs[-1]
            ]
            is_near = part.ys[0] - near < line.y < part.ys[-1] + near and len(line.phrases) > 1
            if is_near and any(not any(each.holds(a) for each in others) for a in amounts):
                strays.append(line.text)
    said = f"Lines with figures next to it are not in it: {listed(strays)}. Check if they belong."
    return [Doubt(said)] if strays else []


def _call(name: str, pages: list[Page], parts: Any, merged: list[Area], is_pdf: bool) -> Call:
    turns = {page.number: page.source for page in pages if isinstance(page.source, int)}
    sources = [f"{page.number}: {page.source}" for page in pages if page.number not in turns]
    needed: list[Callable[..., Any]] = [extraction.into_cells]
    if sources:
        opener = words.pdf_picture if is_pdf else words.open_picture
        needed += [opener, words.ink_of, words.tesseract, words.ocr_words]
    if turns:
        needed += [extraction.page_words, extraction.pdf_words]
        sources.append(f"**_pdf_words({name!r}, {turns})")
    preamble = f"{copies_of(*needed)}_words = {{{', '.join(sources)}}}\n"
    arguments = f"_into_cells(_words, {parts}, {[tuple(area) for area in merged]})"
    return Call("pd.DataFrame", arguments, {"dtype": "str"}, preamble)
