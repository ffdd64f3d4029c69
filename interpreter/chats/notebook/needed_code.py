"""What a notebook must hold for its blocks to run as they did. It goes by the look of the code."""

import re

from interpreter.core.results import Execution
from interpreter.core.source_code import part_that_ran, statements

_BINDING = re.compile(
    r"(?:(?:def|class|function|const|let|var) +(\w+)"
    r"|([\w, ]{1,200}?) *=(?!=)"
    r"|(?:from [\w.]+ )?import +(?:[\w.]+ as )?([\w, ]{1,200}))"
)
_ONLY_SHOWS = re.compile(r"\s*(?:$|//|(?:print|display|console\.log)\()")
_NAME = re.compile(r"(?<![\w.'\"])[A-Za-z_]\w*+")


def needed_code(blocks: list[Execution]) -> list[str | None]:
    """Of each block: all if it succeeded, and if it failed, what ran and a later one may need."""
    needed, wanted, is_followed = list[str | None](), set[str](), False
    for block in reversed(blocks):
        ran = part_that_ran(block)
        # One that timed out or was stopped might never end.
        code = block.code if ran is None and block.status == "error" else ran or ""
        lines = [line for _, line in statements(code)]
        bound = {name for line in lines for name in _bound_by(line)}
        does_more = not all(_BINDING.match(line) or _ONLY_SHOWS.match(line) for line in lines)
        is_needed = block.status == "ok" or (is_followed and bool(does_more or bound & wanted))
        needed.append(code if is_needed else None)
        if is_needed:
            wanted -= set() if ran is None else bound
            wanted, is_followed = wanted | _used_before_bound(code), True
    return needed[::-1]


def _bound_by(line: str) -> set[str]:
    binding = _BINDING.match(line)
    return set(_NAME.findall(" ".join(binding.groups("")))) if binding else set()


def _used_before_bound(code: str) -> set[str]:
    """Strings are looked through too, since they can hold names."""
    used, bound = set[str](), set[str]()
    for line in code.splitlines():
        binding = _BINDING.match(line)
        used |= set(_NAME.findall(line[binding.end() :] if binding else line)) - bound
        bound |= set() if line[:1].isspace() else _bound_by(line)
    return used
