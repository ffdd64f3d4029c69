"""Finds the name that a model guesses when asked "which", though no code has printed one."""

import calendar
import re

from interpreter.agent.checks.figures import without_types
from interpreter.core.cards import TableCard

_ASKS_FOR_A_NAME = re.compile(r"\b(?:which|who|whom|whose)\b", re.IGNORECASE)
_WORD = re.compile(r"(?<![\d.])\b(?!np\b|dtype\b|u?int\d|float\d)[^\W\d]")
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[\"'*]{0,2}([A-Z][a-z]{2,30}(?: [A-Z][a-z]{2,30}){0,4})")
_FROM_A_NUMBER = " ".join([*calendar.month_name, *calendar.day_name])


def guessed_names(
    prompt: str, output: str, answer: str, known: str, tables: list[TableCard]
) -> list[str]:
    """`output` is this question's. `known` is whatever else a name may rightly come from."""
    if not _ASKS_FOR_A_NAME.search(prompt) or _WORD.search(without_types(output)):
        return []
    names = [value for values in _categories(tables) for value in _named(values, answer)]
    return _unknown(names + _PROPER_NAME.findall(answer), prompt, known, tables)


def picked_values(prompt: str, answer: str, known: str, tables: list[TableCard]) -> list[str]:
    """For an answer without code. A card lists a column's values, but singles none out."""
    partial = [each for each in _categories(tables) if not all(_is_in(v, answer) for v in each)]
    names = [value for values in partial for value in _named(values, answer)]
    return _unknown(names, prompt, known, tables)


def values_of(tables: list[TableCard]) -> list[str]:
    return [value for values in _categories(tables) for value in values]


def _categories(tables: list[TableCard]) -> list[list[str]]:
    return [values for table in tables for values in table.categories.values()]


def _named(values: list[str], answer: str) -> list[str]:
    return [value for value in values if len(value) > 3 and _is_in(value, answer)]


def _unknown(names: list[str], prompt: str, known: str, tables: list[TableCard]) -> list[str]:
    columns = [column.replace("_", " ") for table in tables for column in table.columns]
    known = " ".join([prompt, known, _FROM_A_NUMBER, *columns]).casefold()
    unknown = {name.casefold(): name for name in names if name.casefold() not in known}
    return [name for name in unknown.values() if name[0].isalpha()]


def _is_in(value: str, text: str) -> bool:
    return bool(re.search(rf"\b{re.escape(value)}\b", text, re.IGNORECASE))
