"""Makes Markdown inert. Jupyter would load what an image, a tag or a diagram names."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARK = "\ue000"
_MARKED = re.compile(f"{_MARK}([0-9]+){_MARK}")
# Dollars and backslashes open mathematics, which Jupyter takes out before it looks for code.
_ACTIVE = re.compile(
    rf"\\\\(?=[(\[]|begin)|(?P<plain>\\\\)|\\?(?:<(?=[a-z/!?])|\$)|\\(?=begin)|(?<=!)\["
    rf"|mermaid|{_MARK}",
    re.IGNORECASE,
)
# An underscore within a word is no markup. A renderer makes a link of an address by its signs.
_MARKUP = re.compile(r"[\\`*\[\]<>&~$#|@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
# A table's bars can split a span of code, so it is code only if both say so.
_PARSERS = MarkdownIt("commonmark"), MarkdownIt("commonmark").enable("table")


def inert(markdown: str) -> str:
    """Code stays as it is written, since nothing in it is active, and no escape works there."""
    found: list[str] = []

    def mark(match: re.Match[str]) -> str:
        found.append(match[0])
        return match["plain"] or f"{_MARK}{len(found) - 1}{_MARK}"

    marked = _ACTIVE.sub(mark, markdown)
    parsed = [parser.parse(marked) for parser in _PARSERS]
    in_code = set.intersection(*({*_marks_in_code(tokens)} for tokens in parsed))
    languages = {n for tokens in parsed for each in tokens for n in _MARKED.findall(each.info)}

    def restore(match: re.Match[str]) -> str:
        text = found[int(match[1])]
        if text.isalpha():
            return "text" if match[1] in languages else text
        return text if match[1] in in_code else f"&#{ord(text[-1])};"

    return _MARKED.sub(restore, marked)


def _marks_in_code(tokens: list[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type in ("code_inline", "code_block", "fence"):
            yield from _MARKED.findall(token.content)
        yield from _marks_in_code(token.children or [])


def literal(text: str) -> str:
    """A title or a file's name, which is to read as it is written."""
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", text)


def as_a_message(text: str) -> str:
    """Ours name files and columns, and put commands between backticks."""
    parts = re.split(r"(`[^`\n]+`)", text)
    return "".join(part if at % 2 else literal(part) for at, part in enumerate(parts))
