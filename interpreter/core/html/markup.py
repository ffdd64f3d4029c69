"""Turns untrusted text into what a browser may show."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from interpreter.core.html import math
from interpreter.core.text import shorten

LinkTo = Callable[[str, str, bool], Markup | None]
"""Given an address, its label and whether it is for a picture. None if it is no file of ours."""
FiguresIn = Callable[[str], Iterable[tuple[int, int]]]
"""Where each figure in a text starts and ends."""

_LONGEST_SHOWN = 20_000
_LONGEST_HIGHLIGHTED = 50_000
_FIGURE = Markup('<a class="figure" href="#origin" data-action="showOrigin">{}</a>')
_COMMAND = re.compile(r"`([^`\n]+)`")
_LINK = re.compile(
    r"""!?\[(?P<label>[^][\n]{0,300})\]"""
    r"""\(<?(?P<address>(?:[^()<>"\n]|\(\d+\)){1,500}?)>?(?: "[^"\n]{0,300}")?\)"""
)
# Not the letters of every script: in Chinese and Japanese, emphasis has no spaces around it.
_OPERAND = r"\w\u0391-\u03c9²³"
_TIMES_OR_POWER = re.compile(rf"(?<=[{_OPERAND})\]])\*{{1,2}}(?=[{_OPERAND}(\[√]|-\d)", re.ASCII)
_UNDERSCORES = re.compile("_+")
_PATH = re.compile(r"""\b[A-Za-z]:(?:\\[^\s`"|]*[^\s`"|*]|\\\*)|\\\\[\w.-]+\\[^\s`"|]*[^\s`"|*]""")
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


def _keep_as_written(state: StateInline, silent: bool) -> bool:
    """Markdown would show 2*3*4 as 234, __init__ as init, and C:\\*.csv without its backslash."""
    source, at, end = state.src, state.pos, state.posMax
    found = _TIMES_OR_POWER.match(source, at, end) or _UNDERSCORES.match(source, at, end)
    if not found and source[at] == "\\":  # its drive's letter has been read already
        found = _PATH.match(source, max(at - 2, 0), end) or _PATH.match(source, at, end)
    if not found or found.end() <= at:
        return False
    state.pending += "" if silent else source[at : found.end()]
    state.pos = found.end()
    return True


def _formula(state: StateInline, silent: bool) -> bool:
    if not (found := math.formula_at(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = math.typeset(found.latex, found.is_inline)
    state.pos = found.end
    return True


def _with_figures(_: object, tokens: Sequence[Token], at: int, __: object, env: Any) -> str:
    text, done, parts = tokens[at].content, 0, []
    for start, end in env["figures_in"](text) if env["figures_in"] else ():
        parts += [escape(text[done:start]), _FIGURE.format(text[start:end])]
        done = end
    html = "".join([*parts, escapeHtml(text[done:])])
    return f"<code>{html}</code>" if tokens[at].type == "code_inline" else html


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
_MARKDOWN.inline.ruler.before("escape", "as_written", _keep_as_written)
_MARKDOWN.inline.ruler.before("escape", "formula", _formula)
_MARKDOWN.inline.ruler.before("emphasis", "file", _link_to_a_file)
_MARKDOWN.add_render_rule("text", _with_figures)
_MARKDOWN.add_render_rule("code_inline", _with_figures)


def prose(
    markdown: str, link_to: LinkTo | None = None, figures_in: FiguresIn | None = None
) -> Markup:
    literal = _OPENING_COMPARISON.sub(r"\\", _OPENING_NUMBER.sub(r"\1\\\2", markdown))
    return Markup(_MARKDOWN.render(literal, {"link_to": link_to, "figures_in": figures_in}))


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
