"""Finds the name that a model guesses when asked "which", after printing only how much."""

import calendar
import re

from interpreter.results import TableCard

_ASKS_FOR_A_NAME = re.compile(r"\b(?:which|who|whom|whose)\b", re.IGNORECASE)
_WORD = re.compile(r"(?<![\d.])\b(?!np\b|dtype\b|u?int\d|float\d)[^\W\d]")
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[\"'*]{0,2}([A-Z][a-z]{2,30}(?: [A-Z][a-z]{2,30}){0,4})")
_FROM_A_NUMBER = " ".join([*calendar.month_name, *calendar.day_name])


def guessed_names(
    prompt: str, output: str, answer: str, known: str, tables: list[TableCard]
) -> list[str]:
    """`output` is this question's. `known` is whatever else a name may rightly come from."""
    if not _ASKS_FOR_A_NAME.search(prompt) or _WORD.search(output):
        return []
    values = [value for table in tables for each in table.categories.values() for value in each]
    names = [value for value in values if len(value) > 3 and _is_in(value, answer)]
    names += _PROPER_NAME.findall(answer)
    columns = [column.replace("_", " ") for table in tables for column in table.columns]
    known = " ".join([prompt, known, _FROM_A_NUMBER, *columns]).casefold()
    unknown = {name.casefold(): name for name in names if name.casefold() not in known}
    return [name for name in unknown.values() if name[0].isalpha()]


def _is_in(value: str, text: str) -> bool:
    return bool(re.search(rf"\b{re.escape(value)}\b", text, re.IGNORECASE))
