"""What a notebook must hold for its blocks to run as they did."""

from interpreter.core.analysis import Statement
from interpreter.core.turns import Step

_BINDINGS = ("import", "binding")


def needed_code(steps: list[Step]) -> list[str | None]:
    """Of each block: all if it succeeded, and if it failed, what ran and a later one may need."""
    needed, wanted, is_followed = list[str | None](), set[str](), False
    for step in reversed(steps):
        code, statements = _part_that_ran(step)
        bound = {name for each in statements if each.kind in _BINDINGS for name in each.binds}
        does_more = any(each.kind not in (*_BINDINGS, "output") for each in statements)
        may_matter = code and (does_more or bound & wanted or step.statements is None)
        is_needed = step.status == "ok" or bool(is_followed and may_matter)
        needed.append(code if is_needed else None)
        if is_needed:
            wanted -= bound if code != step.code or step.status == "ok" else set()
            wanted, is_followed = wanted | _used_before_bound(statements), True
    return needed[::-1]


def _part_that_ran(step: Step) -> tuple[str, list[Statement]]:
    """All of one that failed inside a loop or the like, since some of that has run too."""
    if step.status == "ok" or step.statements is None:
        return step.code if step.status in ("ok", "error") else "", step.statements or []
    ran, rest = step.statements[: step.completed], step.statements[step.completed :]
    if step.status == "error" and rest and rest[0].kind == "compound":
        return step.code, [*ran, rest[0]]
    return step.code[: ran[-1].end].strip() if ran else "", ran


def _used_before_bound(statements: list[Statement]) -> set[str]:
    used, bound = set[str](), set[str]()
    for statement in statements:
        used |= {*statement.reads} - bound
        bound.update(statement.binds if statement.kind in _BINDINGS else ())
    return used
