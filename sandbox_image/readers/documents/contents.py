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
    """What Word shows, with tracked changes accepted. The code on a card has a copy of this."""
    import html
    import re
    import zipfile

    from lxml import etree

    with zipfile.ZipFile(name) as package:
        parser = etree.XMLParser(resolve_entities=False)
        parts = {
            found[1]: etree.fromstring(package.read(found[0]), parser)
            for each in package.namelist()
            if (found := re.fullmatch(r"word/(document|styles|footnotes|endnotes)\d*\.xml", each))
        }
    w = parts["document"].tag.removesuffix("document")
    styles = {each.get(f"{w}styleId"): each for each in parts.get("styles", ())}

    def setting(element: "Any", path: str) -> "Any":
        """Its own, or else that of its style."""
        for _ in range(9):
            if element is None:
                break
            if (found := element.find(path.replace("w:", w))) is not None:
                return found.get(f"{w}val", "1")
            uses = (
                element.find(f"{w}{e}") for e in (f"rPr/{w}rStyle", f"pPr/{w}pStyle", "basedOn")
            )
            element = next((styles.get(e.get(f"{w}val")) for e in uses if e is not None), None)
        return None

    def render(element: "Any") -> str:
        tag = str(element.tag).rpartition("}")[2]
        if tag == "t":
            return html.escape(element.text or "")
        is_hidden = tag == "r" and setting(element, "w:rPr/w:vanish") in ("1", "true", "on")
        if (
            is_hidden
            or tag in ("del", "moveFrom", "Fallback", "pPr")
            or setting(element, "w:trPr/w:del")
        ):
            return ""
        inner = "".join(map(render, element))
        if tag == "r" and setting(element, "w:rPr/w:vertAlign") == "superscript":
            return f"<sup>{inner}</sup>"
        if tag == "r" and setting(element, "w:rPr/w:strike") in ("1", "true", "on"):
            return f"<s>{inner}</s>"
        if tag == "p":
            level = setting(element, "w:pPr/w:outlineLvl") or "9"
            return f"<h2>{inner}</h2>" if level < "9" else f"<p>{inner}</p>"
        if tag == "tr":
            skipped = int(setting(element, "w:trPr/w:gridBefore") or 0)
            return f"<tr>{'<td></td>' * min(skipped, 99)}{inner}</tr>"
        if tag == "tc":
            span = int(setting(element, "w:tcPr/w:gridSpan") or 1)
            goes_on = setting(element, "w:tcPr/w:vMerge") in ("1", "continue")
            return f"<td colspan={span}{' data-goes-on' * goes_on}>{inner}</td>"
        marks = {"br": "<br>", "cr": "<br>", "tab": "<br>", "noBreakHyphen": "-"}
        return f"<table>{inner}</table>" if tag == "tbl" else marks.get(tag, inner)

    return "".join(render(parts[e]) for e in ("document", "footnotes", "endnotes") if e in parts)


def as_shown(html: str, keeps_hidden: bool = False) -> "Any":
    """A page's tree, in which digits that stand apart cannot run together. A card has a copy."""
    import re

    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    spaced = re.sub(r"(?:[\0- \ufffe\uffff]|&#0*[12]?\d;)+", " ", f"<meta>{html}")
    tree = lxml.html.document_fromstring(spaced.encode(errors="replace"), parser)
    style = "translate(@style, ' ', '')"
    hidden = "" if keeps_hidden else f"|//*[@hidden or contains({style}, 'display:none')]"
    for each in tree.xpath(f"//script|//style|//del|//sup[a]{hidden}"):
        if each.getparent() is not None:
            each.drop_tree()
    for each in tree.xpath(f"//sup|//*[contains({style}, 'vertical-align:super')]"):
        each.text = each.text_content().translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
        del each[:]
    for each in tree.xpath("//td//*|//th//*"):
        if each.tag in ("br", "div", "h2", "li", "p", "s"):  # \ue001 stands for a line break
            each.text, each.tail = f"\ue001{each.text or ''}", f"\ue001{each.tail or ''}"
    for table in tree.xpath("//table[tr/td/@data-goes-on]"):  # Word has a cell for each merged row
        above: dict[int, Any] = {}
        for row in table.iterchildren("tr"):
            column = 0
            for cell in list(row):
                if "data-goes-on" in cell.attrib and column in above:
                    above[column].set("rowspan", str(int(above[column].get("rowspan", 1)) + 1))
                    row.remove(cell)
                else:
                    above[column] = cell
                column += int(cell.get("colspan", 1))
    return tree


def text_of_html(tree: Any) -> str:
    """With a line for each paragraph and for each row of a table. It changes the tree."""
    for element in tree.iter("td", "th", *_BLOCKS, *HEADINGS):
        if element.tag in ("td", "th"):
            element.tail = f" | {element.tail or ''}"
        elif element.tag == "tr" or not element.xpath("ancestor::td|ancestor::th"):
            element.text = "\n" + "# " * (element.tag in HEADINGS) + (element.text or "")
            element.tail = f"\n{element.tail or ''}"
    text = re.sub(r"(?<=\d)[ \ue001]*\ue001[ \ue001]*(?=\d)", "; ", tree.text_content())
    lines = (" ".join(line.split()) for line in text.replace("\ue001", " ").split("\n"))
    return "\n".join(filter(None, (line.removesuffix(" |") for line in lines)))


def shapes_on(slide: Any) -> Iterator[Any]:
    """Those in groups too."""
    for shape in slide.shapes:
        yield from shapes_on(shape) if hasattr(shape, "shapes") else [shape]


def raise_digits(slide: "Any") -> None:
    """Or 12 with the footnote 1 would be 121. The code on a card has a copy of this."""
    for run in slide.element.xpath(".//a:r[a:rPr/@baseline > 0]"):
        run.text = run.text.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def text_of_slide(slide: Any) -> str:
    raise_digits(slide)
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
        yield 0, text_of_html(as_shown(html_of_word(name)))
    elif ending in (".html", ".htm", ".xhtml"):
        yield 0, text_of_html(as_shown("\n".join(_pieces(name, ending))))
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
