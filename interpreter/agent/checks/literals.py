"""Finds what was typed into a value, as opposed to computed. It goes by the code's text."""

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from interpreter.agent.checks.constants import STRING
from interpreter.agent.checks.figures import figures_in, rounds_to
from interpreter.core.analysis import Statement
from interpreter.core.cards import tables_of
from interpreter.core.text import listed
from interpreter.core.turns import Turn

_BRACKET = re.compile(r"(?<![\w.])([\w.]*+)([(\[{])|[)\]}]")
# With an operator beside it, a number or a name is part of a calculation.
_ALONE = re.compile(r"(?:^|(?<![=!<>*/+%-])=|[:,(\[{])\s*+-?([\w.]++)(?=\s*+(?:[,;)\]}]|$))")
_NUMBER = re.compile(r"\d{1,40}(?:_\d+)*(?:\.\d{0,40})?")
_NAME = re.compile(r"(?<!\w)[^\W\d]\w*+(?!\s*+(?::|=(?!=)))")
_RANKS = set(map(Decimal, range(11)))  # or the like, which code may well type beside its figures
_KEYWORDS = {"True", "False", "None", "true", "false", "null", "const", "let", "var"}
_PASS_IT_ON = {"dict", "list", "tuple", "array", "float", "int", "print", "console", "log"}


def typed_into(name: str | None, value: str, turns: Sequence[Turn]) -> str:
    """Into that variable, or else into what the last statement shows. `value` is its JSON."""
    question = turns[-1]
    ran = [each for step in question.steps for each in (step.statements or [])[: step.completed]]
    all_behind = list(_behind(name, ran))
    behind = [each for each in all_behind if each.kind != "compound"]
    made = {name for each in behind for name in each.binds if name not in each.reads}
    is_all_fixed = all(_names_in(each) <= _PASS_IT_ON | _KEYWORDS | made for each in all_behind)
    if behind and is_all_fixed and not re.search(r"\d", value):
        return listed([value])
    numbers: list[str] = []
    is_bare = json.loads(value, parse_int=numbers.append, parse_float=numbers.append) is None
    given = {abs(reading) for figure in figures_in(question.prompt) for reading in figure.readings}
    given |= set() if is_bare else _RANKS
    inputs = _inputs_in(turns)
    typed = {number for each in behind for number in _numbers_in(each, inputs)} - given
    found = ((text, abs(Decimal(text))) for text in dict.fromkeys(numbers))
    return listed([text for text, n in found if n in typed or _is_rounded_from(n, typed)])


def _inputs_in(turns: Sequence[Turn]) -> set[str]:
    """The names that a value could be computed from."""
    steps = [step for turn in turns for step in turn.steps]
    own = (each for step in steps for each in step.statements or [] if each.kind != "import")
    tables = tables_of(card for turn in turns for card in turn.cards)
    attached = {name for table in tables for name in table.variables}
    return attached.union(*(each.binds for each in own), steps[-1].functions)


def _numbers_in(statement: Statement, inputs: set[str]) -> set[Decimal]:
    """If it has no input, they count wherever they stand, as in `float("1.5")`."""
    if inputs.isdisjoint(statement.reads):
        return set(map(Decimal, _NUMBER.findall(statement.text))) - _RANKS | _alone_in(statement)
    return _alone_in(statement)


def _alone_in(statement: Statement) -> set[Decimal]:
    return {Decimal(word) for word in _values_in(statement) if _NUMBER.fullmatch(word)}


def _is_rounded_from(number: Decimal, typed: set[Decimal]) -> bool:
    return number != number.to_integral() and any(rounds_to(each, number) for each in typed)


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
    code = STRING.sub(lambda found: "f" * ("${" in found[0]) + "''", statement.text)
    return set(_NAME.findall(code))


def _values_in(statement: Statement) -> list[str]:
    """The numbers and the names that stand alone in it."""
    code = _as_values(statement.text)
    targets = {*statement.binds} - {*statement.reads}
    return [word for word in _ALONE.findall(code) if word not in targets]


def _as_values(code: str) -> str:
    """Without its strings, and the arguments of its calls, such as the 2 in `round(x, 2)`."""
    code, kept, are_calls, at = STRING.sub("''", code), [], list[bool](), 0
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
