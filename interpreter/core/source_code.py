"""Finds the statements of a program by its look. Code is never parsed on the host."""

import re
from itertools import pairwise

from interpreter.core.results import Execution

_SHORT_STRING = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_LONG_STRING = r'''"""(?:\\.|[^\\])*?(?:"""|\Z)|\'\'\'(?:\\.|[^\\])*?(?:\'\'\'|\Z)'''
_TEMPLATE = r"`(?:\\.|[^`\\])*+`?"
_STRING_OR_COMMENT = {
    "python": re.compile(rf"(?P<string>{_LONG_STRING}|{_SHORT_STRING})|#[^\n]*", re.DOTALL),
    "javascript": re.compile(
        rf"(?P<string>{_TEMPLATE}|{_SHORT_STRING})|(?<!\\)//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL
    ),
}


def without_comments(code: str, language: str) -> str:
    """Each line stays where it was."""
    pattern = _STRING_OR_COMMENT[language]
    return pattern.sub(lambda found: found["string"] or "\n" * found[0].count("\n"), code)


def statements(code: str, language: str = "python") -> list[tuple[int, str]]:
    """Each on one line, without its strings and comments, after the index of its first line."""
    bare = _STRING_OR_COMMENT[language].sub(lambda found: "\\\n" * found[0].count("\n"), code)
    found, depth, goes_on = list[tuple[int, list[str]]](), 0, False
    for number, line in enumerate(bare.split("\n")):
        if not goes_on:
            found.append((number, []))
        found[-1][1].append(line.removesuffix("\\"))
        depth = max(depth + sum(map(line.count, "([{")) - sum(map(line.count, ")]}")), 0)
        goes_on = depth > 0 or line.endswith("\\")
    return [(number, "".join(parts)) for number, parts in found]


def statements_with_strings(code: str, language: str) -> list[str]:
    lines = without_comments(code, language).split("\n")
    starts = [start for start, _ in statements(code, language)]
    return [" ".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]


_TOP_FRAME = re.compile(r'^ {2}File "<block \d+>", line (\d{1,7}), in <module>$', re.MULTILINE)
_BAD_SYNTAX = re.compile(r"^(?:Syntax|Indentation|Tab)Error", re.MULTILINE)
_HAS_A_BODY = re.compile(r"\s|@|(?:for|while|if|elif|else|with|try|except|finally|match)\b|.*;")


def part_that_ran(done: Execution) -> str | None:
    """The statements that ran to their end. None if it broke off inside one that did other work."""
    if done.status == "ok":
        return done.code
    error = done.error or ""
    if not (frames := _TOP_FRAME.findall(error)):
        was_refused = _BAD_SYNTAX.search(error) and "\n    at " not in error  # as JSON.parse's is
        return "" if was_refused or not done.isolation.checks else None
    lines, failed_at = done.code.split("\n"), max(int(frames[-1]) - 1, 0)
    start, statement = [each for each in statements(done.code) if each[0] <= failed_at][-1]
    return None if _HAS_A_BODY.match(statement) else "\n".join(lines[:start]).strip()
