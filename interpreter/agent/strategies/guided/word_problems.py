"""Lets the model reason a word problem out in words, and has the sandbox do its sums again.

Told to write code, a small model reasons worse than with no interpreter at all.
"""

import re
from decimal import Decimal
from typing import NamedTuple

from interpreter.agent.checks.figures import figures_in, numbers_in_words, rounds_to
from interpreter.agent.strategies.guided.sums import Sum, Term, sums_in
from interpreter.core.results import Execution

_LONGEST_PROBLEM = 1500
_ASKS_FOR_A_QUANTITY = re.compile(
    r"\b(?:how (?:many|much|long|far|old)|what(?! should)|calculate|find)\b", re.IGNORECASE
)
_TELLS_A_STORY = re.compile(r"\w[.!] +\w|\b[Ii]f\b")
_NEEDS_A_PROGRAM = re.compile(
    r"\b(?:python|javascript|js|node|code|script|function|plot|chart|graph|csv|simulate)\b|`|\[",
    re.IGNORECASE,
)
# The last line of the working would not be the whole answer.
_ASKS_FOR_MORE = re.compile(r"\?.*\?|\band (?:how|what)\b|\bexplain\b", re.IGNORECASE | re.DOTALL)
_MOST_SUMS = 100
_DIGITS_DONE_IN_THE_HEAD = 2


class Recalculation(NamedTuple):
    code: str
    conclusion: str
    """The end of the working, which is the answer if the code agrees with it."""
    result: Decimal

    def is_confirmed_by(self, step: Execution) -> bool:
        printed = _numbers_in(step.stdout)[-1:] if step.status == "ok" else []
        return any(rounds_to(number, self.result) for number in printed)


def is_word_problem(prompt: str) -> bool:
    return (
        len(prompt) <= _LONGEST_PROBLEM
        and len([*figures_in(prompt), *numbers_in_words(prompt)]) > 1
        and bool(_ASKS_FOR_A_QUANTITY.search(prompt) and _TELLS_A_STORY.search(prompt))
        and not (_NEEDS_A_PROGRAM.search(prompt) or _ASKS_FOR_MORE.search(prompt))
    )


def check_of(working: str, prompt: str) -> Recalculation | None:
    """There is none unless sums lead all the way from the given numbers to the conclusion."""
    conclusion = next(
        (line for line in reversed(working.splitlines()) if any(figures_in(line))), ""
    )
    stated, given = _numbers_in(conclusion.rpartition("=")[2]), _given_in(prompt)
    answer = ([number for number in stated if number not in _numbers_in(prompt)] or stated)[-1:]
    sums = list(sums_in(working))[:_MOST_SUMS]
    while sums and sums[-1].result not in answer:
        sums.pop()
    if not sums or not (code := _program(sums, given)):
        return None
    return Recalculation(code, _without_latex(conclusion), sums[-1].result)


def _program(sums: list[Sum], given: set[Decimal]) -> str | None:
    """Results are passed on by name, so that a slip is mended in all that follows from it."""
    names: dict[Term, str] = {"^": "**"}
    lines = []
    for number, (terms, result) in enumerate(sums, 1):
        if any(_is_from_nowhere(term) for term in terms if term not in {*names, *given}):
            return None
        source = " ".join(names.get(term) or _written(term) for term in terms)
        lines.append(f"step{number} = {source.replace('( ', '(').replace(' )', ')')}")
        if result not in given:
            names[result] = f"step{number}"
    if earlier := ", ".join(f"step{number}" for number in range(1, len(sums))):
        lines.append(f'print("On the way:", {earlier})')
    return "\n".join([*lines, f'print("Result:", round(step{len(sums)}, 10))'])


def _is_from_nowhere(term: Term) -> bool:
    """Such as a power or a root that the model has guessed."""
    if isinstance(term, str):
        return False
    return len(term.normalize().as_tuple().digits) > _DIGITS_DONE_IN_THE_HEAD


def _given_in(prompt: str) -> set[Decimal]:
    given = {*_numbers_in(prompt), Decimal(365)}
    rates = {n.scaleb(-2) for n in given} if re.search("%|percent", prompt) else set()
    return given | rates | {1 + rate for rate in rates} | {1 - rate for rate in rates}


def _numbers_in(text: str) -> list[Decimal]:
    return [number for figure in figures_in(text) for number in figure.readings[:1]]


def _written(term: Term) -> str:
    return term if isinstance(term, str) else f"{term:f}"


def _without_latex(line: str) -> str:
    return re.sub(r" {2,}", " ", re.sub(r"\$?\\boxed\{\\?([^{}]*)\}\$?", r"\1", line)).strip()
