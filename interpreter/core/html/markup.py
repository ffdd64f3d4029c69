"""Turns untrusted text into what a browser may show."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from interpreter.core.text import shorten

LinkTo = Callable[[str, str, bool], Markup | None]
"""Given an address, its label and whether it is for a picture. None if it is no file of ours."""

_LONGEST_SHOWN = 20_000
_LONGEST_HIGHLIGHTED = 50_000
_COMMAND = re.compile(r"`([^`\n]+)`")
_LINK = re.compile(
    r"""!?\[(?P<label>[^][\n]{0,300})\]"""
    r"""\(<?(?P<address>(?:[^()<>"\n]|\(\d+\)){1,500}?)>?(?: "[^"\n]{0,300}")?\)"""
)
# Not the letters of every script: in Chinese and Japanese, emphasis has no spaces around it.
_OPERAND = r"\w\u0391-\u03c9²³"
_TIMES_OR_POWER = re.compile(rf"(?<=[{_OPERAND})\]])\*{{1,2}}(?=[{_OPERAND}(\[√]|-\d)", re.ASCII)
# "1024." is an answer, not a list. A real list starts at 1, and has something in it.
_OPENING_NUMBER = re.compile(r"\A(\s*(?!1[.)] +\S)\d+)([.)])(?=\s|\Z)")
# Likewise, "> 50" is no quotation.
_OPENING_COMPARISON = re.compile(r"\A\s*(?=>=? *[-$€£]?\d)")


def _highlight(code: str, language: str, _attributes: str = "") -> str:
    """Empty if it is better left plain."""
    if len(code) > _LONGEST_HIGHLIGHTED:
        return ""
    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return ""
    return highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="syntax-"))


def _keep_operator(state: StateInline, silent: bool) -> bool:
    """Markdown would read the stars of 2*3*4 as emphasis, and show 234."""
    operator = _TIMES_OR_POWER.match(state.src, state.pos, state.posMax)
    if operator:
        state.pending += "" if silent else operator[0]
        state.pos = operator.end()
    return bool(operator)


def _link_to_a_file(state: StateInline, silent: bool) -> bool:
    link_to, found = state.env["link_to"], _LINK.match(state.src, state.pos, state.posMax)
    if not (link_to and found):
        return False
    if not (html := link_to(unquote(found["address"]), found["label"], found[0].startswith("!"))):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = html
    state.pos = found.end()
    return True


# No raw HTML, image or link: each would let the model send what it has seen to another site.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _highlight})
    .enable(["table", "strikethrough"])
    .disable(["image", "link", "autolink", "reference"])
)
_MARKDOWN.inline.ruler.before("emphasis", "operator", _keep_operator)
_MARKDOWN.inline.ruler.before("emphasis", "file", _link_to_a_file)


def prose(markdown: str, link_to: LinkTo | None = None) -> Markup:
    literal = _OPENING_COMPARISON.sub(r"\\", _OPENING_NUMBER.sub(r"\1\\\2", markdown))
    return Markup(_MARKDOWN.render(literal, {"link_to": link_to}))


@lru_cache(maxsize=32)  # a turn is drawn again many times a second while it is under way
def code(source: str, language: str) -> Markup:
    return Markup(_highlight(source, language)) or escape(source)


def notice(text: str) -> Markup:
    """Our messages put commands between backticks."""
    return Markup(_COMMAND.sub(r"<code>\1</code>", str(escape(text))))


def clipped(text: str, cut_before: int = 0) -> str:
    return shorten(text, _LONGEST_SHOWN, cut_before)


def duration(seconds: float) -> str:
    return f"{max(seconds * 1000, 1):.0f} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def cells(rows: list[list[Any]]) -> list[list[tuple[str, bool]]]:
    """Each as text, and whether it is a number. Those of a column get the same decimals."""
    decimals: Counter[int] = Counter()
    for row in rows:
        decimals |= Counter({at: _decimals(v) for at, v in enumerate(row) if isinstance(v, float)})
    return [[_cell(value, decimals[at]) for at, value in enumerate(row)] for row in rows]


def _decimals(number: float) -> int:
    return len(_fixed(number, 6).rstrip("0").partition(".")[2]) if _is_ordinary(number) else 0


def _cell(value: object, decimals: int) -> tuple[str, bool]:
    if isinstance(value, float):
        return _fixed(value, decimals) if _is_ordinary(value) else f"{value:.6g}", True
    return "" if value is None else str(value), type(value) is int


def _fixed(number: float, decimals: int) -> str:
    """By way of its shortest form: formatted as a float, 25000000000.1 would end in .099998."""
    return f"{Decimal(repr(number)):.{decimals}f}"


def _is_ordinary(number: float) -> bool:
    return number == 0 or 0.001 <= abs(number) < 1e15
