"""Finds the first runnable fenced block in a reply, while the reply is still being written."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from interpreter.events import CodeEvent
from interpreter.languages import language_named

_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "html_block"])
_ENDS_LIKE_A_FENCE = re.compile(r"(```|~~~)\s*$")


class Fence(NamedTuple):
    tag: str
    content: str
    closed: bool
    preface: str


def fences(markdown: str) -> list[Fence]:
    """Every fenced block, by CommonMark's rules."""
    lines = re.split(r"\r\n?|\n", markdown)
    found = []
    for token in _MARKDOWN.parse(markdown if markdown.endswith("\n") else markdown + "\n"):
        if token.type == "fence" and token.map:
            first, end = token.map
            tag = re.split(r"[\s:,}]", token.info.strip().lstrip("{."))[0]
            closed = token.content.count("\n") == end - first - 2
            found.append(Fence(tag, token.content, closed, "\n".join(lines[:first]).strip()))
    return found


class Extractor:
    """Looks at whole lines only, so that how the stream was chunked cannot matter."""

    def __init__(self) -> None:
        self.text = ""
        self.block: CodeEvent | None = None
        self.left_open = False
        """Whether the text ends inside a runnable block."""
        self._line_start = 0

    def feed(self, chunk: str) -> str:
        """Return the part of the chunk that counts: what follows the block is dropped."""
        start = len(self.text)
        for piece in re.findall(r"[^\n]*\n|[^\n]+", chunk):
            if self.block:
                break
            self.text += piece
            if piece.endswith("\n"):
                if _ENDS_LIKE_A_FENCE.search(self.text, self._line_start):
                    self._look()
                self._line_start = len(self.text)
        return self.text[start:]

    def finish(self) -> None:
        """The reply is over, so its last line is whole too."""
        if not self.block:
            self._look()

    def _look(self) -> None:
        self.left_open = False
        for fence in fences(self.text):
            language = language_named(fence.tag)
            if language and not fence.closed:
                self.left_open = True
            elif language and fence.content.strip():
                code = fence.content.rstrip("\n")
                self.block = CodeEvent(code=code, language=language, preface=fence.preface)
                return
