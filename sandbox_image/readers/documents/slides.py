"""Reads a PowerPoint presentation."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pptx

from ..errors import UnreadableError, blaming_the_file
from ..plan import START_CHARACTERS, Call, Document, Doubt, File, Reading
from ..tables.sheet import Area
from ..wording import counted, listed
from .contents import raise_digits, shapes_on, text_of_slide
from .copies import copies_of
from .found import Found, read_all
from .word import check_package


def read(file: File) -> Reading:
    check_package(file.name)
    with blaming_the_file():
        slides = dict(enumerate(pptx.Presentation(file.name).slides, 1))
        text = "\n".join(f"[page {n}]\n{text_of_slide(each)}" for n, each in slides.items())
        titles = {n: _title(each) for n, each in slides.items()}
    if not slides:
        raise UnreadableError("It has no slides. Check that it is the right file.")
    found = [
        table for n, each in slides.items() for table in _tables(file.name, n, each, titles[n])
    ]
    outline = [f"{title} (page {n})" for n, title in titles.items() if title]
    reading = Reading(
        read_all(found, file.read_as),
        Document(text[:START_CHARACTERS], outline, len(slides)),
        notes=[f"It is a presentation of {counted(len(slides), 'slide')}."],
    )
    if hidden := [n for n, each in slides.items() if each.element.get("show") in ("0", "false")]:
        reading.doubts.append(
            Doubt(f"These slides are hidden: {listed(hidden)}.", is_warning=False)
        )
    return reading


def _title(slide: Any) -> str:
    return " ".join(title.text.split()) if (title := slide.shapes.title) is not None else ""


def _tables(name: str, number: int, slide: Any, title: str) -> Iterator[Found]:
    functions = copies_of(raise_digits, cells_on)
    opening = f"import pptx\n{functions}_deck = pptx.Presentation({name!r})\n"
    tables = [shape.table for shape in shapes_on(slide) if getattr(shape, "has_table", False)]
    for at, (table, cells) in enumerate(zip(tables, cells_on(slide), strict=True)):
        arguments = f"_cells_on(_deck.slides[{number - 1}])[{at}]"
        call = Call("pd.DataFrame", arguments, {"dtype": "str"}, opening)
        merged = [
            Area(top, left, top + cell.span_height - 1, left + cell.span_width - 1)
            for top, row in enumerate(table.rows)
            for left, cell in enumerate(row.cells)
            if cell.is_merge_origin
        ]
        yield Found(pd.DataFrame(cells, dtype="str"), call, merged, title, f"slide {number}")


def cells_on(slide: "Any") -> "list[list[list[str | None]]]":
    def text(cell: "Any") -> "str | None":
        lines = "\n".join(each.text for each in cell.xpath(".//a:p")).replace("\v", "\n")
        return lines.strip() or None

    raise_digits(slide)
    tables = slide.element.xpath(".//a:tbl")
    return [[[text(cell) for cell in row.tc_lst] for row in table.tr_lst] for table in tables]
