"""Turns untrusted text into what the page may show."""

import re
from base64 import b64encode
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

import interpreter

_LONGEST_SHOWN = 20_000
# Not SVG, which is a document.
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_LARGEST_PICTURE = 3_000_000
_TIMES_OR_POWER = re.compile(r"(?<=[\w)\]])\*{1,2}(?=[\w(\[]|-\d)", re.ASCII)
# "1024." is an answer, not a list. A real list starts at 1, and has something in it.
_OPENING_NUMBER = re.compile(r"\A(\s*(?!1[.)] +\S)\d+)([.)])(?=\s|\Z)")


def _highlight(code: str, language: str, _attributes: str = "") -> str:
    try:
        lexer = get_lexer_by_name(language)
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


# No raw HTML, image or link: each would let the model send what it has seen to another site.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _highlight})
    .enable(["table", "strikethrough"])
    .disable(["image", "link", "autolink", "reference"])
)
_MARKDOWN.inline.ruler.before("emphasis", "operator", _keep_operator)


def prose(markdown: str) -> str:
    html = _MARKDOWN.render(_OPENING_NUMBER.sub(r"\1\\\2", markdown))
    return f'<div class="reply">{html}</div>'


def plain(text: str, style: str) -> str:
    if len(text) > _LONGEST_SHOWN:
        kept = _LONGEST_SHOWN // 2
        text = f"{text[:kept]}\n[... the middle is not shown ...]\n{text[-kept:]}"
    return f'<div class="plain {style}">{escape(text)}</div>'


def code(source: str, language: str) -> str:
    return f"<pre><code>{_highlight(source, language)}</code></pre>"


def made(file: interpreter.File) -> str:
    """A picture as itself, and any other file by its name."""
    if file.mime not in _PICTURES or len(file.data) > _LARGEST_PICTURE:
        return plain(f"The code made {file.name}, which this page cannot show.", "notice")
    source = f"data:{file.mime};base64,{b64encode(file.data).decode()}"
    return f'<img class="chart" src="{source}" alt="{escape(file.name)}">'
