"""Reads HTML: a web page, a bank's export named as a spreadsheet, or a converted document."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..errors import UnreadableError, blaming_the_file, check_table_count
from ..plan import START_CHARACTERS, Call, Document, Doubt, ReadAs, Reading
from ..tables import main_ones_first
from ..tables.sheet import Area
from ..text import TextFile
from .contents import HEADINGS, as_shown, text_of_html
from .copies import copies_of
from .found import Found, read_all

_NO_TABLE = "It is a web page or XML with no table. Open it in a spreadsheet and save as xlsx."
_LONGEST_CAPTION = 150


def read_export(text: TextFile, read_as: ReadAs) -> Reading:
    """Like a sheet, it is read with its hidden cells."""
    found = _tables("".join(text.pieces()), _opening(text), keeps_hidden=True)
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
    tree = as_shown(html)
    outline = [" ".join(each.text_content().split()) for each in tree.iter(*HEADINGS)]
    if not (text := text_of_html(tree)):
        raise UnreadableError("It has no text. If it holds pictures, attach them, or a PDF of it.")
    document = Document(text[:START_CHARACTERS], list(filter(None, outline)))
    reading = Reading([], document, notes=[f"It is {what} of {len(text):,} characters."])
    try:
        reading.tables = read_all(list(_tables(html, making, keeps_hidden=False)), read_as)
    except UnreadableError as error:
        reading.doubts.append(Doubt(f"Only its text was read, and not its tables. {error}"))
    return reading


def _opening(text: TextFile) -> str:
    return f"{text.opening()}_html = _file.read()"


def _tables(html: str, making: str, keeps_hidden: bool) -> Iterator[Found]:
    with blaming_the_file():
        frames = numbered_cells(tree := as_shown(html, keeps_hidden))
    check_table_count(len(frames))
    preamble = (
        f"{making}\n{copies_of(as_shown, numbered_cells, unnumbered)}"
        f"_tables = _numbered_cells(_as_shown(_html, {keeps_hidden}))\n"
    )
    captions = _captions(tree)
    for at, frame in enumerate(frames):
        cells = frame.astype("str").stack().dropna()
        if cells.empty or cells.str.contains("\ue000.*\ue000").any():
            continue  # it only lays out the tables inside it
        call = Call("_unnumbered", f"_tables[{at}]", {}, preamble)
        caption = captions.get(cells.iloc[0].split()[0], "")
        yield Found(unnumbered(frame), call, _merged(cells), caption)


def numbered_cells(tree: "Any") -> "list[Any]":
    """A number in each cell keeps pandas from converting it, and shows which span several."""
    import io

    import lxml.etree

    lxml.etree.strip_tags(tree, "thead", "tbody", "tfoot")  # or a title could become the header
    for number, cell in enumerate(cells := tree.xpath("//table//td|//table//th")):
        cell.tag, cell.text = "td", f"\ue000{number} {cell.text or ''}"
    page = io.StringIO(lxml.etree.tostring(tree, encoding="unicode", method="html"))
    return list(pd.read_html(page, flavor="lxml", displayed_only=False)) if cells else []


def unnumbered(cells: "Any") -> "Any":
    """A line break stays only between digits, where a space would make one number of two."""
    gap = "[ \ue001]*\ue001[ \ue001]*"
    cells = cells.astype("str").replace("^\ue000[0-9]+[ \ue001]*|[ \ue001]+$", "", regex=True)
    cells = cells.replace(f"([0-9]){gap}([0-9])", "\\1\n\\2", regex=True)
    return cells.replace(gap, " ", regex=True).replace("", None)


def _captions(tree: Any) -> dict[str, str]:
    """By the number of a table's first cell: its caption, the line above it, or its heading."""
    captions, heading = {}, ""
    for element in tree.iter("table", *HEADINGS):
        if element.tag != "table":
            heading = element.text_content()
        elif first := element.xpath("string((.//td)[1]/text()[1])").split():
            above = element.xpath("string(preceding-sibling::*[1][not(self::table)])").strip()
            is_a_line = len(above) <= _LONGEST_CAPTION and not above.endswith((".", "。"))
            caption = element.xpath("string(caption)") or above * is_a_line or heading
            captions[first[0]] = " ".join(caption.replace("\ue001", " ").split())[:_LONGEST_CAPTION]
    return captions


def _merged(cells: Any) -> list[Area]:
    repeated = cells[cells.duplicated(keep=False)]
    places = (np.array(group.index.tolist()) for _, group in repeated.groupby(repeated))
    return [Area(*each.min(axis=0).tolist(), *each.max(axis=0).tolist()) for each in places]
