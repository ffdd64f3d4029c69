"""Compares programs by their text, since the host never parses them."""

import re

_STRING_OR_FILLER = re.compile(r"""'([^'\n]*+)'|"([^"\n]*+)"|(?:#|(?<!\S)// (?=[A-Z])).*|[ \t;]+""")
_PRINTED_OR_ASSIGNED = re.compile(r"(?:print|console\.log)\((.*)\)|\w+=(?!=)(.*)")


def essence(code: str) -> list[str]:
    """Its lines, apart from comments, spacing and the kind of quote. Indentation counts."""
    lines = []
    for line in code.splitlines():
        margin = line[: len(line) - len(line.lstrip())]
        if bare := _STRING_OR_FILLER.sub(_plain, line):
            lines.append(margin + bare)
    return lines


def _plain(found: re.Match[str]) -> str:
    return "" if found.lastindex is None else repr(found[found.lastindex])


def is_a_quotation(code: str, source: str) -> bool:
    """Whether it is an unbroken run of the source's lines, or what one prints or assigns."""
    quoted, lines = _without_imports(code), _without_imports(source)
    parts = [found[1] or found[2] for found in map(_PRINTED_OR_ASSIGNED.fullmatch, lines) if found]
    runs = [lines[at : at + len(quoted)] for at in range(len(lines))]
    return bool(quoted) and (quoted in runs or quoted in ([part] for part in parts))


def _without_imports(code: str) -> list[str]:
    return essence(re.sub(r"(?m)^(?:from \S+ )?import .*", "", code))
