"""Lists the live variables, for a model that can no longer see the code that made them."""

from interpreter.agent import tokens
from interpreter.core.turns import Step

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
