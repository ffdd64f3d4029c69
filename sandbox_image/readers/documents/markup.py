"""Reads HTML: a web page, a bank's export named as a spreadsheet, or a converted document."""

import io
import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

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
# pandas fails on a table of blanks, and takes no backslash in this pattern.
_ANY_WRITING = "[!-~¡-￥]"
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
    for pattern, replacement in _TIDYING.items():
        html = re.sub(pattern, replacement, html)
    # pandas repeats a cell that spans several, so a page of numbered cells shows which do.
    numbers = itertools.count()
    numbered = re.sub(r"(?i)<td\b[^>]*>", lambda cell: f"{cell[0]}\ue000{next(numbers)} ", html)
    if not any(each.text_content().strip() for each in tree_of(html).iter("td")):
        return
    options: dict[str, Any] = {"match": _ANY_WRITING, "flavor": "lxml", "displayed_only": only_shown}
    with blaming_the_file():
        try:
            spans = pd.read_html(io.StringIO(numbered), **options)
        except ValueError:  # all are hidden
            return
        check_table_count(len(spans))
        options |= {"keep_default_na": False, "na_values": [""], "thousands": None}
        width = max(each.shape[1] for each in spans)
        converters = dict.fromkeys(range(width), str)
        frames = pd.read_html(io.StringIO(html), converters=converters, **options)
    preamble = _preamble(making, options, width)
    captions = _captions(numbered)
    # A table with no text has numbered cells, but no frame.
    spans = [each for each in spans if _cells(each).str.contains(r"\s\S").any()]
    for at, frame in enumerate(frames):
        is_alike = len(frames) == len(spans) and frame.shape == spans[at].shape
        cells = _cells(spans[at]) if is_alike else pd.Series([], dtype=str)
        if cells.str.contains("\ue000.*\ue000").any():
            continue  # it only lays out the tables inside it
        call = Call("pd.DataFrame", f"_tables[{at}]", {}, preamble, ".astype('str')")
        caption = captions.get(cells.iloc[0].split()[0], "") if is_alike else ""
        yield Found(frame.astype("str"), call, _merged(cells), caption)


def _preamble(making: str, options: dict[str, Any], width: int) -> str:
    given = ", ".join(f"{name}={value!r}" for name, value in options.items())
    return (
        f"import io, re\n{making}\n"
        f"for _old, _new in {list(_TIDYING.items())!r}:\n    _html = re.sub(_old, _new, _html)\n"
        f"_tables = pd.read_html(io.StringIO(_html), {given}, "
        f"converters=dict.fromkeys(range({width}), str))\n"
    )


def _cells(numbered: Any) -> Any:
    return numbered.set_axis(range(numbered.shape[1]), axis=1).astype("str").stack().dropna()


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
