"""Keeps WeasyPrint from leaving a picture or a table's columns out of a PDF, unremarked."""

import functools
import gc
import logging
import sys
from pathlib import Path
from typing import Any

_THREAD_NAME = Path("/proc/thread-self/comm")
_STYLE = """
html { font-family: "Noto Sans", sans-serif; font-size: 11pt }
img { max-width: 100%; max-height: 24cm; object-fit: contain }
pre { white-space: pre-wrap }
table { border-collapse: collapse }
td, th { padding: 2pt 5pt; border-bottom: 0.5pt solid #ccc }
tr { break-inside: avoid }
.dataframe td { text-align: right }
"""


def watch(weasyprint: Any) -> None:
    html, style = weasyprint.HTML, weasyprint.CSS(string=_STYLE)
    create, defaults, render = html.__init__, html._ua_stylesheets, html.render

    @functools.wraps(create)
    def created(this: Any, *arguments: Any, **keywords: Any) -> None:
        create(this, *arguments, **keywords)
        this.base_url = this.base_url or f"{Path.cwd().as_uri()}/"

    @functools.wraps(render)
    def rendered(this: Any, *arguments: Any, **keywords: Any) -> Any:
        document = render(this, *arguments, **keywords)
        if widened := sum(map(_widen, document.pages)):
            print(f"{widened} of the PDF's pages were widened to fit a table.", file=sys.stderr)
        return document

    html.__init__, html.render = created, rendered
    html._ua_stylesheets = lambda *given, **named: [*defaults(*given, **named), style]
    weasyprint.LOGGER.addFilter(_report)


def watch_threads(weasyprint: Any) -> None:
    """Pango starts one for each font configuration. A checkpoint would wait for it for ever."""
    fonts = weasyprint.text.fonts.FontConfiguration
    create, write = fonts.__init__, weasyprint.HTML.write_pdf

    @functools.wraps(create)
    def created(this: Any) -> None:
        # The thread inherits this name, by which `checkpoint` knows that it would be missed.
        own_name = _THREAD_NAME.read_text().strip()
        _THREAD_NAME.write_text("pango")
        try:
            create(this)
        finally:
            _THREAD_NAME.write_text(own_name)

    @functools.wraps(write)
    def written(*arguments: Any, **keywords: Any) -> Any:
        try:
            return write(*arguments, **keywords)
        finally:
            gc.collect()  # which ends the thread, unless the code keeps its configuration

    fonts.__init__, weasyprint.HTML.write_pdf = created, written


def read_as_utf8(inputstream: Any) -> None:
    """Code writes its pages in that, and seldom says so in them."""
    stream = inputstream.HTMLBinaryInputStream
    stream.__init__ = functools.partialmethod(stream.__init__, default_encoding="utf-8")


def _report(record: logging.LogRecord) -> bool:
    """A missing picture or character is worth a line, unlike each bit of CSS that is skipped."""
    if is_a_loss := record.levelno >= logging.ERROR or ".notdef" in str(record.msg):
        print(f"WeasyPrint: {record.getMessage()}", file=sys.stderr)
    return not is_a_loss


def _widen(page: Any) -> bool:
    """Whether a table ran over the page's edge."""
    box = page._page_box
    edges = _table_edges(box)
    left, right = min(edges, default=0), max(edges, default=0)
    if is_over_the_right := right > page.width + 1:
        page.width = right + box.margin_right
    if is_over_the_left := left < -1:  # as in Arabic
        page.bleed["left"] = box.margin_left - left
    return bool(is_over_the_right or is_over_the_left)


def _table_edges(box: Any) -> list[float]:
    """On the way, boxes stop clipping tables, which on paper cannot be scrolled."""
    edges = [edge for child in getattr(box, "children", ()) for edge in _table_edges(child)]
    if type(box).__name__.endswith("TableBox"):
        edges += [box.border_box_x(), box.border_box_x() + box.border_width()]
    if edges and max(edges) - min(edges) > box.border_width():
        box.style["overflow"] = "visible"
    return edges
