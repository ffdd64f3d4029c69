"""Gives a program's output as a terminal would leave it: plain, and each bar in its last state."""

import re

_ESCAPE = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]{0,2000}+(?:\x07|\x1b\\)|[()][0-B])"
_ESCAPES = re.compile(_ESCAPE)
_CONTROLS = re.compile(rf"(\r*+\n|\r++|\x08++|{_ESCAPE})")
_CURSOR_UP = re.compile(r"\x1b\[(\d{0,4})[AF]")


def without_escapes(text: str) -> str:
    """Those for colours, the cursor and the like."""
    return _ESCAPES.sub("", text)


def as_shown(output: str) -> str:
    """A line that is written again is replaced whole, so that no digit of the old one stays."""
    if not any(control in output for control in "\r\x08\x1b"):
        return output
    lines: list[list[str]] = [[]]
    row, starts_over = 0, False
    for at, part in enumerate(_CONTROLS.split(output)):
        if at % 2 == 0:
            if part and starts_over:
                lines[row], starts_over = [], False
            lines[row] += part
        elif part.endswith("\n"):
            row, starts_over = row + 1, True
            lines += [[]] * (row == len(lines))
        elif part.startswith("\x08"):
            del lines[row][-len(part) :]
        elif up := _CURSOR_UP.fullmatch(part):
            row, starts_over = max(row - int(up[1] or 1), 0), True
        elif part.startswith("\r") or part in ("\x1b[G", "\x1b[0G", "\x1b[1G"):
            starts_over = True
        elif part == "\x1b[2K" or (starts_over and part in ("\x1b[K", "\x1b[0K")):
            lines[row] = []
    return "\n".join(map("".join, lines))
