"""Splits code into lines of words, so that it can be compared whatever its spacing and quotes.

This is for finding our own code in a cell. It never tells what other code does.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from typing import NamedTuple

QUOTE = "\0"
"""It stands on both sides of a string's text, in place of its quotation marks."""
_TOKEN = re.compile(
    r"""(?P<ignored>\#[^\n]*|\\\n|,(?=\s*[)\]}]))"""
    r"""|(?P<marks>'''|\"\"\")(?P<long>.*?)(?P=marks)"""
    r"""|(?P<mark>['"])(?P<short>(?:\\.|(?!(?P=mark))[^\\\n])*+)(?P=mark)"""
    r"""|\w+|\S|\n""",
    re.DOTALL,
)


class Token(NamedTuple):
    text: str
    start: int
    end: int


class Line(NamedTuple):
    """It goes on for as long as a bracket is open."""

    tokens: list[Token]
    indent: int

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def key(self) -> str:
        return key_of(self.tokens)

    @property
    def target(self) -> str | None:
        """The `x` of `x = ...`."""
        first, second, third, *_ = [*(each.text for each in self.tokens[:3]), "", ""]
        return first if second == "=" != third else None


def key_of(tokens: Iterable[Token]) -> str:
    """The same for code that differs only in spacing, comments and quotation marks."""
    return " ".join(each.text for each in tokens)


def key(code: str) -> str:
    return " ".join(line.key for line in lines(code))


def digest(code: str) -> str:
    return sha256(key(code).encode(errors="replace")).hexdigest()[:16]


def lines(code: str) -> list[Line]:
    found, tokens, depth = [], list[Token](), 0
    for token in (*_tokens(code), Token("", len(code), len(code))):
        depth = max(depth + nesting(token), 0)
        if token.text not in ("\n", ""):
            tokens.append(token)
        elif tokens and not (depth and token.text):
            start = tokens[0].start
            found.append(Line(tokens, start - code.rfind("\n", 0, start) - 1))
            tokens = []
    return found


def statements(some: list[Line]) -> list[Line]:
    """Each line with those that are indented below it, for as long as none stands further out."""
    found: list[Line] = []
    for line in some:
        if line.indent < some[0].indent:
            break
        if line.indent > some[0].indent:
            found[-1].tokens.extend(line.tokens)
        else:
            found.append(Line([*line.tokens], line.indent))
    return found


def nesting(token: Token) -> int:
    return (token.text in ("(", "[", "{")) - (token.text in (")", "]", "}"))


def closing(tokens: list[Token], opening: int) -> int:
    """The place of the bracket that closes that one, or else the last place."""
    depth = 0
    for at in range(opening, len(tokens)):
        if not (depth := depth + nesting(tokens[at])):
            return at
    return len(tokens) - 1


def with_variables(code: str, names: Mapping[str, str]) -> str:
    """Strings are left alone."""
    return _TOKEN.sub(lambda found: names.get(found[0], found[0]), code)


def _tokens(code: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(code):
        text = found["long"] if found["marks"] else found["short"]
        if text is not None:
            yield Token(QUOTE + re.sub(r"\\(['\"`])", r"\1", text) + QUOTE, *found.span())
        elif not found["ignored"]:
            yield Token(found[0], *found.span())
