"""Finds fenced blocks a line at a time. A Markdown parser would start over for every line."""

import io
import re
from dataclasses import dataclass, field

from interpreter.core.languages import language_named

_OPENING = re.compile(
    r"(?P<quotes>(?: {0,3}> ?)*+)(?P<indent>(?:[ \t]|(?:[-*+]|\d{1,9}[.)])(?= ))*+)"
    r"(?P<marks>`{3,}+(?=[^`]*+$)|~{3,}+)(?P<info>.*)"
)
_OPENING_AFTER_PROSE = re.compile(
    r"[^`]*+(?:`[^`]++`[^`]*+)*+(?P<marks>`{3,}+)(?P<info>[\w.]++)\s*+"
)
_ON_ONE_LINE = re.compile(r"[^`]*+```(?P<info>[\w.]++) ++(?P<code>[^`]++)```[^`]*+")
_CLOSING_AFTER_CODE = re.compile(r"(?P<code>[^#`]*+)(?<=[\w)\]};'\"])`{3,}+\s*+")
_QUOTE = re.compile(r" {0,3}> ?")
_PYTHON_TOKEN = re.compile(r"""\\.|'''|\"\"\"|['"#]""")


@dataclass
class Fence:
    info: str
    start: int
    """The number of its opening line, from 0."""
    lines: list[str] = field(default_factory=list)
    closed: bool = False

    @property
    def tag(self) -> str:
        return re.split(r"[\s:,}]", self.info.strip().lstrip("{."), maxsplit=1)[0].lower()

    @property
    def content(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)


class Scanner:
    def __init__(self) -> None:
        self.open: Fence | None = None
        self._count = 0
        self._marks, self._quotes, self._indent = "", 0, 0
        self._is_code = self._may_be_python = False
        self._long_string: str | None = None
        self._end_in_string: int | None = None

    def add(self, line: str) -> Fence | None:
        """Take a line without its ending, and return the block that it ends."""
        self._count += 1
        if not (fence := self.open):
            return self._begin(line)
        rest = _unquoted(line, self._quotes)
        if rest is None:
            self.open = None
            self._begin(line)
            return fence
        fence.closed = self._closes(fence, rest)
        self.open = None if fence.closed else fence
        return fence if fence.closed else None

    def finish(self) -> Fence | None:
        """The block that is still open. If a string never ended, the fence in it was the end."""
        fence, self.open = self.open, None
        if fence and self._long_string and self._end_in_string is not None:
            fence.lines, fence.closed = fence.lines[: self._end_in_string], True
        return fence

    def _begin(self, line: str) -> Fence | None:
        if found := _OPENING.fullmatch(line):
            self._quotes, self._indent = found["quotes"].count(">"), len(found["indent"])
        elif (found := _OPENING_AFTER_PROSE.fullmatch(line)) and language_named(found["info"]):
            self._quotes = self._indent = 0
        elif (found := _ON_ONE_LINE.fullmatch(line)) and language_named(found["info"]):
            return Fence(found["info"], self._count - 1, [found["code"].rstrip()], closed=True)
        else:
            return None
        self.open, self._marks = Fence(found["info"], self._count - 1), found["marks"]
        language = language_named(self.open.tag)
        self._is_code = language is not None
        self._may_be_python = language == "python" or not self.open.tag
        self._long_string = self._end_in_string = None
        return None

    def _closes(self, fence: Fence, line: str) -> bool:
        """Whether the line ends the block. Whatever of it is content is added."""
        bare = line.lstrip(" \t")
        indent = len(line) - len(bare)
        if bare.startswith(self._marks) and len(line[:indent].expandtabs(4)) < self._indent + 4:
            after = bare.lstrip(self._marks[0]).strip()
            if not after or (self._is_code and not language_named(after)):
                if not self._long_string:
                    return True
                if self._end_in_string is None:
                    self._end_in_string = len(fence.lines)
        line = line[min(indent, self._indent) :]
        if self._may_be_python:
            self._long_string = _long_string_after(line, self._long_string)
            self._end_in_string = self._end_in_string if self._long_string else None
        may_end = self._is_code and self._marks == "```" and not self._long_string
        last = _CLOSING_AFTER_CODE.fullmatch(line) if may_end and "//" not in line else None
        fence.lines.append(last["code"] if last else line)
        return last is not None


def fences(markdown: str) -> list[Fence]:
    scanner = Scanner()
    found = [scanner.add(line) for line in lines_of(markdown)]
    return [fence for fence in (*found, scanner.finish()) if fence]


def lines_of(text: str) -> list[str]:
    return [line.removesuffix("\n") for line in io.StringIO(text, newline=None)]


def _unquoted(line: str, depth: int) -> str | None:
    at = 0
    for _ in range(depth):
        if not (quote := _QUOTE.match(line, at)):
            return None
        at = quote.end()
    return line[at:]


def _long_string_after(line: str, quote: str | None) -> str | None:
    """The triple quote that is still open after a line of Python."""
    for token in _PYTHON_TOKEN.findall(line):
        if quote:
            quote = None if token.startswith(quote) else quote
        elif token == "#":
            break
        elif token[0] != "\\":
            quote = token
    return quote if quote and len(quote) == 3 else None
