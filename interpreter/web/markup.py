"""Turns untrusted text into what the page may show."""

from html import escape

from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_LONGEST_SHOWN = 20_000


def _highlight(code: str, language: str, _attributes: str = "") -> str:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        return ""
    return highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="syntax-"))


# No raw HTML, image or link: each would let the model send what it has seen to another site.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _highlight})
    .enable(["table", "strikethrough"])
    .disable(["image", "link", "autolink", "reference"])
)


def prose(markdown: str) -> str:
    return f'<div class="reply">{_MARKDOWN.render(markdown)}</div>'


def plain(text: str, style: str) -> str:
    if len(text) > _LONGEST_SHOWN:
        kept = _LONGEST_SHOWN // 2
        text = f"{text[:kept]}\n[... the middle is not shown ...]\n{text[-kept:]}"
    return f'<div class="plain {style}">{escape(text)}</div>'


def code(source: str, language: str) -> str:
    return f"<pre><code>{_highlight(source, language)}</code></pre>"
