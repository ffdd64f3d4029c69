"""Reads HTML: a web page, a bank's export named as a spreadsheet, or a converted document."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .. import source
from ..errors import UnreadableError, blaming_the_file, check_table_count
from ..plan import START_CHARACTERS, Call, Document, Doubt, ReadAs, Reading
from ..tables import main_ones_first
from ..tables.sheet import Area
from ..text import TextFile
from .contents import HEADINGS, text_of_html, tree_of
from .found import Found, read_all

_TIDYING = {
    # pandas would take these for column names, and they may be titles.
    r"(?i)<(/?)th\b": r"<\1td",
    r"(?i)</?t(?:head|body|foot)\b[^>]*>|<\?xml[^>]*>": "",
    # It would also make 121 of 12 and a footnote's mark, or of two paragraphs.
    r"(?is)<sup\b[^>]*>\s*<a\b.*?</sup>": "",
    r"(?i)<sup\b[^>]*>(?=\d)": "<sup>^",
    r"(?i)</(p|div|li)>": r" </\1>",
}
_NO_TABLE = "It is a web page or XML with no table. Open it in a spreadsheet and save as xlsx."
_CELL, _MARK = r"(?i)<td\b[^>]*>", "\ue000"
_MARKED = rf"^{_MARK}\d+\s*"
_LONGEST_CAPTION = 150


def read_export(text: TextFile, read_as: ReadAs) -> Reading:
    """Like a sheet, it is read with its hidden cells."""
    found = _tables("".join(text.pieces()), _opening(text), only_shown=False)
    if not (tables := [table for each in found for table in each.read(None, read_as)]):
        raise UnreadableError(_NO_TABLE)
    return Reading(main_ones_first(tables))


def read_page(text: TextFile, read_as: ReadAs) -> Reading:
    return read("".join(text.pieces()), _opening(text), "a web page", read_as)


def read_markdown(text: TextFile, read_as: ReadAs) -> Reading:
    from markdown_it import MarkdownIt

    html = MarkdownIt().enable("table").render("".join(text.pieces()))
    making = "_html = markdown_it.MarkdownIt().enable('table').render(_file.read())"
    return read(html, f"import markdown_it\n{text.opening()}{making}", "Markdown", read_as)


def read(html: str, making: str, what: str, read_as: ReadAs) -> Reading:
    """`making` is the code that puts the same HTML into `_html`."""
    if not (text := text_of_html(html)):
        raise UnreadableError("It has no text. If it holds pictures, attach them, or a PDF of it.")
    outline = (" ".join(each.text_content().split()) for each in tree_of(html).iter(*HEADINGS))
    document = Document(text[:START_CHARACTERS], list(filter(None, outline)))
    reading = Reading([], document, notes=[f"It is {what} of {len(text):,} characters."])
    try:
        reading.tables = read_all(list(_tables(html, making, only_shown=True)), read_as)
    except UnreadableError as error:
        reading.doubts.append(Doubt(f"Only its text was read, and not its tables. {error}"))
    return reading


def _opening(text: TextFile) -> str:
    return f"{text.opening()}_html = _file.read()"


def _tables(html: str, making: str, only_shown: bool) -> Iterator[Found]:
    """A mark at the start of each cell keeps pandas from converting it.

    Ours also have a number: pandas repeats a cell that spans several, and that shows which do.
    """
    for pattern, replacement in _TIDYING.items():
        html = re.sub(pattern, replacement, html)
    numbers = itertools.count()
    numbered = re.sub(_CELL, lambda cell: f"{cell[0]}{_MARK}{next(numbers)} ", html)
    with blaming_the_file():
        try:
            frames = pd.read_html(io.StringIO(numbered), flavor="lxml", displayed_only=only_shown)
        except ValueError:  # there is none
            return
    check_table_count(len(frames))
    edits = [*_TIDYING.items(), (_CELL, rf"\g<0>{_MARK}0 ")]
    preamble = (
        f"import io, re\n{making}\nfor _old, _new in {edits!r}:\n"
        "    _html = re.sub(_old, _new, _html)\n"
        f"_tables = pd.read_html(io.StringIO(_html), flavor='lxml', displayed_only={only_shown})\n"
    )
    unmarking = f".astype('str').replace({_MARKED!r}, '', regex=True).replace('', None)"
    captions = _captions(numbered)
    for at, frame in enumerate(frames):
        cells = frame.astype("str").stack().dropna()
        if cells.empty or cells.str.contains(f"{_MARK}.*{_MARK}").any():
            continue  # it only lays out the tables inside it
        texts = source.read(Call("pd.DataFrame", "frame", suffix=unmarking), frame=frame)
        call = Call("pd.DataFrame", f"_tables[{at}]", {}, preamble, unmarking)
        yield Found(texts, call, _merged(cells), captions.get(cells.iloc[0].split()[0], ""))


def _captions(numbered: str) -> dict[str, str]:
    """By the number of a table's first cell: its caption, the line above it, or its heading."""
    captions, heading = {}, ""
    for element in tree_of(numbered).iter("table", *HEADINGS):
        if element.tag != "table":
            heading = element.text_content()
        elif first := element.xpath("string((.//td)[1]/text()[1])").split():
            above = element.xpath("string(preceding-sibling::*[1][not(self::table)])").strip()
            is_a_line = len(above) <= _LONGEST_CAPTION and not above.endswith((".", "。"))
            caption = element.xpath("string(caption)") or above * is_a_line or heading
            captions[first[0]] = " ".join(caption.split())[:_LONGEST_CAPTION]
    return captions


def _merged(cells: Any) -> list[Area]:
    repeated = cells[cells.duplicated(keep=False)]
    places = (np.array(group.index.tolist()) for _, group in repeated.groupby(repeated))
    return [Area(*each.min(axis=0).tolist(), *each.max(axis=0).tolist()) for each in places]
