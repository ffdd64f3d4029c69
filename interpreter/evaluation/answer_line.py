"""Asks for one line that holds only the answer, and finds that line in a reply."""

import re
from collections.abc import Sequence

_REQUEST = (
    "Once you have the result, end your reply with one line that holds only the answer, "
    "like this: Answer: "
)
_LABEL = re.compile(r".*\b(?:Answer|ANSWER) ?:|\W*(?i:(?:the )?(?:final )?answer ?(?::|$))")
_FRACTION = re.compile(r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}")
_LATEX = re.compile(r"\\(?:boxed|text\w*|math\w+)\{((?:[^{}]|\{[^{}]*\})*)\}")
# A star or an underscore inside a word is not emphasis.
_MARKUP = re.compile(r"^\s*(?:```|~~~).*|`|\\[][()]|\\(?=[$%_])|(?<!\w)[*_]+|[*_]++(?!\w)|\$(?!\d)")
_DASH_AS_A_SIGN = re.compile(r"(?<!\w)[–−](?=\$?\d)")


def request(names: Sequence[str] = ()) -> str:
    return _REQUEST + (", ".join(f"{name} = ..." for name in names) or "...")


def answer_line(reply: str, values: int = 1) -> str:
    """What follows the last label, or else the last line with any text, without markup.

    Below a bare label, each of several values may have a line of its own.
    """
    lines = [line for line in map(_plain, reply.splitlines()) if _has_text(line)]
    for number in reversed(range(len(lines))):
        if label := _LABEL.match(lines[number]):
            if _has_text(rest := lines[number][label.end() :].strip()):
                return rest
            return ", ".join(lines[number + 1 :][:values])
    return lines[-1] if lines else ""


def _has_text(line: str) -> bool:
    return any(character.isalnum() for character in line)


def _plain(line: str) -> str:
    line, count = _FRACTION.sub(r"\1/\2", line), 1
    while count:
        line, count = _LATEX.subn(r"\1", line)
    return _DASH_AS_A_SIGN.sub("-", _MARKUP.sub("", line)).strip().removeprefix("- ")
