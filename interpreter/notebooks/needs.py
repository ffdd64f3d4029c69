"""What a notebook must hold for its blocks to run as they did. It goes by the look of the code."""

import re

from interpreter.history import Step
from interpreter.notebooks import cells
from interpreter.results import Attachment, Execution

_BINDING = re.compile(
    r"^[ \t]*+(?:(?:def|class|function|const|let|var) +(\w+)"
    r"|(?:for +)?([\w, ]{1,200}?) *(?:=(?!=)| in )"
    r"|(?:from [\w.]+ )?import +(?:[\w.]+ as )?([\w, ]{1,200}))",
    re.MULTILINE,
)
_NAME = re.compile(r"(?<![\w.'\"])[A-Za-z_]\w*+")


def needed_steps(steps: list[Step]) -> list[Step]:
    """Those that succeeded, and each that failed after it had set a name that one of them uses."""
    needed, set_last_by = set[int](), dict[tuple[str, str], int]()
    for number, step in enumerate(steps):
        if step.status not in ("ok", "error"):
            continue
        bound = {(step.language, name) for name in _bound_in(step.code)}
        if step.status == "ok":
            used = {(step.language, name) for name in _used_before_bound(step.code)}
            needed |= {number, *(set_last_by[name] for name in used & set_last_by.keys())}
        set_last_by |= dict.fromkeys(bound, number)
    return [steps[number] for number in sorted(needed)]


def helpers_for(blocks: list[Execution], cards: list[Attachment]) -> list[cells.Cell]:
    """Cells that stand in for what the sandbox does by itself."""
    helpers = []
    if any(block.language == "javascript" for block in blocks):
        helpers.append(cells.helper("node_magic"))
    said = "\n".join(block.stderr for block in blocks)
    recipes = {
        card.name: [(table.sheet, table.variable, table.load) for table in card.tables]
        for card in cards
        if card.name + cells.WAS_READ_FOR_IT in said
    }
    if recipes:
        helpers.append(cells.helper("as_attached_magic", f"define_as_attached({recipes!r})"))
    return helpers


def _bound_in(code: str) -> set[str]:
    return {name for found in _BINDING.findall(code) for name in _NAME.findall(" ".join(found))}


def _used_before_bound(code: str) -> set[str]:
    used, bound = set[str](), set[str]()
    for line in code.splitlines():
        binding = _BINDING.match(line)
        used |= set(_NAME.findall(line[binding.end() :] if binding else line)) - bound
        bound |= _bound_in(line)
    return used
