"""Follows the variables: which are live, and which have lost what code did to them."""

from collections.abc import Sequence

from interpreter.agent import tokens
from interpreter.core.cards import tables_of
from interpreter.core.text import listed
from interpreter.core.turns import Step, Turn

_LONGEST_DEFINITION = 120

Definitions = dict[str, str | None]
"""Each name with the statement that last gave it a value, or None if it was deleted."""


def defined_by(step: Step) -> Definitions:
    done = [each for each in (step.statements or [])[: step.completed] if each.kind != "import"]
    made: Definitions = {name: statement.text for statement in done for name in statement.binds}
    changed = step.effects.changed if step.effects else {}
    return made | {name: None for name, fingerprint in changed.items() if fingerprint == ""}


def update(live: Definitions, later: Definitions) -> None:
    """The latest come last."""
    for name, definition in later.items():
        live.pop(name, None)
        if definition is not None:
            live[name] = definition


def for_model(live: Definitions, room: int) -> str:
    """The latest first. Names come before definitions, if there is no room for both."""
    shown: dict[str, str] = {}
    for name in reversed(live):
        if (room := room - tokens.count(f"{name};")) < 0:
            break
        shown[name] = name
    for name in shown:
        definition = live[name] or ""
        is_short = len(definition) <= _LONGEST_DEFINITION and "\n" not in definition
        if is_short and (room := room - tokens.count(definition)) >= 0:
            shown[name] = definition
    listing = "; ".join(dict.fromkeys(shown.values()))
    return listing and f"Earlier code made these variables, which you can still use: {listing}"


def reset_before(turns: Sequence[Turn]) -> list[str]:
    """The tables that code had changed, and that were loaded anew since the last block."""
    waiting: set[str] = set()
    reset: set[str] = set()
    has_passed_a_block = False
    for turn in reversed(turns):
        has_passed_a_block |= bool(turn.steps)
        if has_passed_a_block and not waiting:
            break
        for step in turn.finished_steps:
            reset |= waiting & _changed_by(step)
        loaded = {name for table in tables_of(turn.cards) for name in table.variables}
        waiting = waiting - loaded if has_passed_a_block else waiting | loaded
    return sorted(reset)


def warning_of_a_reset(names: list[str]) -> str:
    return (
        f"Earlier code had changed {listed(names)}. That is undone, since the data was loaded "
        "again. If you still want those changes, such as rows left out, ask for them again."
    )


def _changed_by(step: Step) -> set[str]:
    if not step.effects:
        return set()
    written = {name for each in step.statements or [] for name in (*each.binds, *each.alters)}
    return written.intersection(step.effects.changed).difference(step.effects.seem_the_same)
