"""Tells the numbers that code calculates with from those that were merely typed into it.

An answer may name the first kind, since they say what was done: a threshold, a rate, a level of
confidence. It goes by the code's text, line by line, since the host never parses code.
"""

import re
from collections.abc import Collection
from decimal import Decimal

STRING = re.compile(r"""(["'`])((?:\\.|(?!\1)[^\\\n]){0,2000}+)\1""")
# What a string passes on to a calculation, as in `age > 65` and `{x.quantile(0.9):.2f}`.
_OPERAND = re.compile(
    r"(?:[<>]=?|[=!]=|[*/]|\w\(|(?i:\blimit)) ?-?[\d.]{1,40}|\{\w{1,80}|^[\d.:/ -]{1,40}$"
)
_NUMBER = re.compile(r"(?<![\w.])(?:\d[\d_]{0,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][-+]?\d{1,3})?")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*+(?! ?=(?!=))")
_ASSIGNMENT = re.compile(r"\s*+(?:const |let |var )?(\w++(?:, \w++)*+) ?=(?!=)(.*)")
_OUTPUT = re.compile(r"\b(?:print|display|console\.log)\((?: *+[\d.]++ *+(?=[,)]))?")
_WORK = re.compile(r"\w\(|[\w)\]] ?(?:[-+*/%<>]|[=!]=)")
_POSITION = re.compile(r"\[-?\d\]|axis=\d")
# As in "the top 5" or "times 100". Any others this small are in too many programs to mean much.
_SMALL = {*map(Decimal, range(11)), Decimal(100)}


class Constants:
    def __init__(self) -> None:
        self.values: set[Decimal] = set()
        self._typed: dict[str, set[Decimal]] = {}
        """The variables that were made from typed numbers alone, with those numbers."""

    def add(self, code: str, data: Collection[str] | None = None) -> None:
        """`data` names the variables that hold the user's data, if the code is about that.

        A number then counts only once it meets them, so that made-up data backs nothing.
        """
        for line in re.split("[\n;]", STRING.sub(_operands, code)):
            if line.lstrip().startswith("assert "):  # it holds the result that the model expects
                continue
            assignment = _ASSIGNMENT.fullmatch(line)
            expression = _OUTPUT.sub(" ", assignment[2] if assignment else line)
            names = set(_NAME.findall(expression))
            numbers = _numbers_in(expression).union(*(self._typed.get(name, ()) for name in names))
            is_in_a_body = line[:1].isspace()  # whose variables we do not follow
            meets_data = data is not None and any(
                name in data for name in names if name not in self._typed
            )
            if (data is None or meets_data or is_in_a_body) and _WORK.search(expression):
                self.values |= numbers - _SMALL
            for name in assignment[1].split(", ") if assignment else ():
                if meets_data:
                    self._typed.pop(name, None)
                else:
                    self._typed[name] = numbers - self.values


def settings_in(code: str) -> set[Decimal]:
    """Its small numbers, which back only the answer that it was run for."""
    return _SMALL & _numbers_in(re.sub(r"\.\df", "", code))


def _operands(string: re.Match[str]) -> str:
    return f" {' '.join(_OPERAND.findall(string[2]))} "


def _numbers_in(code: str) -> set[Decimal]:
    return {Decimal(each.replace("_", "")) for each in _NUMBER.findall(_POSITION.sub("", code))}
