"""What a block did before it failed. A model's repair often builds on that.

It goes by the traceback and the look of the code, which is never parsed here.
"""

import re

from interpreter.core.results import Execution
from interpreter.core.source_code import statements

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
