"""Finds what was typed into a value, as opposed to computed. It goes by the code's text."""

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from interpreter.agent.checks.figures import figures_in
from interpreter.core.analysis import Statement
from interpreter.core.text import listed

_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\\n]){0,2000}+\1""")
_BRACKET = re.compile(r"(?<![\w.])([\w.]*+)([(\[{])|[)\]}]")
# With an operator beside it, a number or a name is part of a calculation.
_ALONE = re.compile(r"(?:^|(?<![=!<>*/+%-])=|[:,(\[{])\s*+-?([\w.]++)(?=\s*+(?:[,;)\]}]|$))")
_NUMBER = re.compile(r"\d{1,40}(?:_\d+)*(?:\.\d{0,40})?")
_NAME = re.compile(r"(?<!\w)[^\W\d]\w*+(?!\s*+(?::|=(?!=)))")
_KEYWORDS = {"True", "False", "None", "true", "false", "null", "const", "let", "var"}
_PASS_IT_ON = {"dict", "list", "tuple", "array", "float", "int", "print", "console", "log"}


def typed_into(name: str | None, ran: Sequence[Statement], value: str, prompt: str) -> str:
    """Into that variable, or else into what the last statement shows. `value` is its JSON."""
    behind = list(_behind(name, ran))
    made = {name for each in behind for name in each.binds if name not in each.reads}
    known = _PASS_IT_ON | _KEYWORDS | made
    if behind and all(_names_in(each) <= known for each in behind) and not re.search(r"\d", value):
        return listed([value])
    numbers: list[str] = []
    json.loads(value, parse_int=numbers.append, parse_float=numbers.append)
    words = (word for each in behind if each.kind != "compound" for word in _values_in(each))
    typed = {Decimal(word) for word in words if _NUMBER.fullmatch(word)}
    typed -= {abs(reading) for figure in figures_in(prompt) for reading in figure.readings}
    return listed([text for text in dict.fromkeys(numbers) if abs(Decimal(text)) in typed])


def _behind(name: str | None, ran: Sequence[Statement]) -> Iterator[Statement]:
    """Those that its value comes from. What a loop or a branch has a part in counts as computed."""
    needed = {name} if name else set()
    for at, statement in enumerate(reversed(ran)):
        written = needed & {*statement.binds, *statement.alters}
        if not (written or (at == 0 and not name)):
            continue
        yield statement
        needed -= written - {*statement.alters} if statement.kind != "compound" else written
        needed |= set() if statement.kind == "compound" else {*_values_in(statement)}


def _names_in(statement: Statement) -> set[str]:
    """Apart from keys. A string that has code in it counts as the name `f`."""
    code = _STRING.sub(lambda found: "f" * ("${" in found[0]) + "''", statement.text)
    return set(_NAME.findall(code))


def _values_in(statement: Statement) -> list[str]:
    """The numbers and the names that stand alone in it."""
    code = _as_values(statement.text)
    targets = {*statement.binds} - {*statement.reads}
    return [word for word in _ALONE.findall(code) if word not in targets]


def _as_values(code: str) -> str:
    """Without its strings, and the arguments of its calls, such as the 2 in `round(x, 2)`."""
    code, kept, are_calls, at = _STRING.sub("''", code), [], list[bool](), 0
    for bracket in _BRACKET.finditer(code):
        kept += [] if any(are_calls) else [code[at : bracket.start()]]
        at, (name, opening) = bracket.end(), bracket.groups()
        if opening:
            last = name.rpartition(".")[2]
            is_applied = opening != "{" and bool(name or code[at - 2 : at - 1] in (")", "]"))
            holds_values = opening == "(" and (last in _PASS_IT_ON or last[:1].isupper())
            are_calls.append(is_applied and not holds_values)
        kept.append("_" if any(are_calls) else opening or bracket[0])
        if not opening:
            del are_calls[-1:]
    return "".join([*kept, code[at:]])
