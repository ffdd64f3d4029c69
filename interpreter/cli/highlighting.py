"""Colours the code in a reply as it streams. Prose passes at once, and code line by line."""

import re

from rich.syntax import Syntax
from rich.text import Text

from interpreter.core.text import line_pieces

_FENCE = re.compile(r"\s*(?P<marks>`{3,}|~{3,})\s*(?P<language>[\w.+-]*)[^`]*")
_START_OF_A_FENCE = re.compile(r"\s*(`{0,2}|~{0,2}|```.*|~~~.*)")
# A line's colours depend on those above it, as in a long string.
_MOST_CONTEXT = 4_000


class Highlighter:
    def __init__(self) -> None:
        self._held = self._marks = self._language = self._code = ""
        self._is_in_prose_line = False

    def add(self, text: str) -> Text:
        """What can be shown now."""
        shown = Text()
        for piece in line_pieces(text):
            self._held += piece
            if piece.endswith("\n") or not self._must_wait:
                shown += self._release()
        return shown

    def finish(self) -> Text:
        """What was held back. The next text is another reply."""
        rest = self._release()
        self._marks, self._is_in_prose_line = "", False
        return rest

    @property
    def _must_wait(self) -> bool:
        may_open = not self._is_in_prose_line and _START_OF_A_FENCE.fullmatch(self._held)
        return bool(self._marks or may_open)

    def _release(self) -> Text:
        line, self._held = self._held, ""
        fence = None if self._is_in_prose_line else _FENCE.fullmatch(line)
        if not self._marks and fence:
            self._marks, self._language, self._code = fence["marks"], fence["language"], ""
        elif not self._marks:
            self._is_in_prose_line = not line.endswith("\n")
            return Text(line)
        elif fence and fence["marks"].startswith(self._marks) and not fence["language"]:
            self._marks = ""
        else:  # in code, a carriage return ends a line too
            return Text.assemble(*map(self._coloured, line_pieces(re.sub("\r\n?", "\n", line))))
        return Text(line, "dim")

    def _coloured(self, line: str) -> Text:
        if len(line) > _MOST_CONTEXT:
            return Text(line)
        above = self._code if len(self._code) <= _MOST_CONTEXT else ""
        self._code = above + line
        # The terminal's own colours, which suit its background.
        syntax = Syntax("", self._language.lower() or "python", theme="ansi_dark")
        coloured = syntax.highlight(self._code).split(allow_blank=True)[above.count("\n")]
        return Text.assemble(coloured, "\n" * line.endswith("\n"))
