"""The text of a document, for the code in a block. An exported notebook carries a copy."""

import bz2
import functools
import gzip
import io
import lzma
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..encoding import detect_encoding
from .words import pdf_text, picture_text

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")
_BLOCKS = "br", "caption", "dd", "div", "dt", "li", "p", "pre", "section", "table", "tr"
HEADINGS = "h1", "h2", "h3", "h4", "h5", "h6"
_MOST_MATCHES, _CHARACTERS_AROUND = 40, 300


class Text(str):
    """As a block's last value, it shows with its line breaks."""

    __repr__ = str.__str__


def read_text(name: str, pages: int | Iterable[int] | None = None) -> str:
    """The text of a document, a picture or a text file. Pages and slides count from 1."""
    wanted = [pages] if isinstance(pages, int) else None if pages is None else list(pages)
    parts = _parts(os.fspath(name), wanted)
    return Text("\n".join(f"[page {page}]\n{text}" if page else text for page, text in parts))


def search_text(name: str, words: str) -> str:
    """The passages that have these words in any case, or else those with the most of them."""
    wanted = words.casefold().split()
    found: list[str] = []
    best = count = 0
    for page, text in _parts(os.fspath(name), None):
        lines = text.splitlines()
        for at, line in enumerate(lines):
            folded = " ".join(line.casefold().split())
            score = sum(word in folded for word in wanted) + (" ".join(wanted) in folded)
            if score > best:
                found, best, count = [], score, 0
            if score and score == best and (count := count + 1) <= _MOST_MATCHES:
                # On a page, a sentence runs on from line to line.
                passage = " ".join(lines[max(at - 1, 0) : at + 2]) if page else line
                found.append(f"[page {page}] " * bool(page) + _around(passage, wanted))
    shown = f" The first {len(found)} are:" * (count > len(found))
    what = "with" if best > len(wanted) or not best else "with some or all of the words in"
    return Text("\n".join([f"Lines {what} {words!r}: {count:,}.{shown}", *found]))


def html_of_word(name: str) -> str:
    import mammoth

    no_pictures = mammoth.images.img_element(lambda _: {})
    return str(mammoth.convert_to_html(name, convert_image=no_pictures).value)


def tree_of(html: str) -> Any:
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    return lxml.html.document_fromstring(f"<meta>{html}".encode(errors="replace"), parser)


def text_of_html(html: str) -> str:
    """With a line for each paragraph and for each row of a table."""
    tree = tree_of(re.sub(r"\s+", " ", html))
    for element in tree.xpath("//script|//style|//*[contains(translate(@style,' ',''),'y:none')]"):
        element.drop_tree()
    for element in tree.iter("td", "th", "sup", *_BLOCKS, *HEADINGS):
        is_in_a_cell = element.tag != "tr" and element.xpath("parent::td|parent::th")
        end = {"td": " | ", "th": " | ", "sup": ""}.get(element.tag, " " if is_in_a_cell else "\n")
        start = "^" if element.tag == "sup" else "# " * (element.tag in HEADINGS)
        element.text, element.tail = start + (element.text or ""), end + (element.tail or "")
    lines = (" ".join(line.split()).removesuffix(" |") for line in tree.text_content().split("\n"))
    return "\n".join(filter(None, lines))


def shapes_on(slide: Any) -> Iterator[Any]:
    """Those in groups too."""
    for shape in slide.shapes:
        yield from shapes_on(shape) if hasattr(shape, "shapes") else [shape]


def text_of_slide(slide: Any) -> str:
    lines = []
    for shape in shapes_on(slide):
        if shape.has_text_frame:
            lines.append(shape.text_frame.text)
        elif getattr(shape, "has_table", False):
            lines += (" | ".join(cell.text for cell in row.cells) for row in shape.table.rows)
        elif getattr(shape, "has_chart", False):
            for plot in shape.chart.plots:
                lines.append(" | ".join(["Chart", *map(str, plot.categories)]))
                lines += (" | ".join(map(str, [each.name, *each.values])) for each in plot.series)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) and notes.text:
        lines.append(f"Notes: {notes.text}")
    return "\n".join(filter(None, lines)).replace("\v", "\n")


def _parts(name: str, pages: list[int] | None) -> Iterator[tuple[int, str]]:
    """Each with its page's number, or 0 if the file has no pages."""
    ending = os.path.splitext(name)[1].lower()
    if ending == ".pdf":
        yield from pdf_text(name, pages)
    elif ending in (".pptx", ".pptm"):
        import pptx

        slides = enumerate(pptx.Presentation(name).slides, 1)
        yield from ((n, text_of_slide(each)) for n, each in slides if pages is None or n in pages)
    elif pages not in (None, [1]):
        raise ValueError(f"{name} has no pages. Take a part of its text, as in text[:4000].")
    elif ending in _PICTURES:
        yield 0, f"[read by OCR, so figures may be wrong]\n{picture_text(name)}"
    elif ending in (".docx", ".docm"):
        yield 0, text_of_html(html_of_word(name))
    elif ending in (".html", ".htm", ".xhtml"):
        yield 0, text_of_html("\n".join(_pieces(name, ending)))
    else:
        yield from ((0, piece) for piece in _pieces(name, ending))


def _pieces(name: str, ending: str) -> Iterator[str]:
    """Of whole lines, so that a log of any size can be searched."""
    openers: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
    with openers.get(ending, open)(name, "rb") as file:
        chunks = iter(functools.partial(file.read, 1 << 18), b"")
        encoding = detect_encoding(next((each for each in chunks if not each.isascii()), b""))
        file.seek(0)
        text = io.TextIOWrapper(file, encoding, "replace")
        while lines := text.readlines(1 << 20):
            yield "".join(lines).removeprefix("\ufeff").removesuffix("\n")


def _around(passage: str, words: list[str]) -> str:
    first = min(at for word in words if (at := passage.casefold().find(word)) >= 0)
    start, end = max(first - _CHARACTERS_AROUND, 0), first + 2 * _CHARACTERS_AROUND
    return "…" * bool(start) + passage[start:end].strip() + "…" * (end < len(passage))
