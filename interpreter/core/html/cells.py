"""Words a table's values and types for people."""

import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import zip_longest
from typing import Any, NamedTuple, Self

MOST_DECIMALS = 6
_SMALLEST_GROUPED = 10_000  # so that a year stays as it is
# The names that pandas, Arrow and SQL have for them. The first that fits counts.
_TYPES = {
    "yes or no": "bool",
    "duration": "timedelta|duration|interval",
    "date": "date|timestamp",
    "time": "time",
    "whole number": r"u?(tiny|small|medium|big|huge)?int(eger)?\d*\b",
    "number": "float|double|real|decimal|numeric",
    "": "any$",
}


class Style(NamedTuple):
    """How the numbers of one column are written."""

    decimals: int
    is_grouped: bool

    @classmethod
    def of(cls, values: Iterable[object]) -> Self:
        """Whole numbers that are all as long may be codes, which take no separators."""
        numbers: list[Any] = [each for each in values if _is_a_number(each) and _is_ordinary(each)]
        decimals = max(map(_decimals, numbers), default=0)
        are_codes = (
            not decimals and len(numbers) > 1 and len({len(f"{int(n)}") for n in numbers}) == 1
        )
        is_large = any(abs(each) >= _SMALLEST_GROUPED for each in numbers)
        return cls(decimals, is_large and not are_codes)

    def text(self, value: Any) -> str:
        if not _is_a_number(value):
            return "" if value is None else str(value)
        if not _is_ordinary(value):
            return f"{value:.6g}" if isinstance(value, float) else str(value)
        decimals = 0 if isinstance(value, int) else self.decimals
        return _fixed(value, f"{',' * self.is_grouped}.{decimals}f")


def cells(rows: list[list[Any]]) -> list[list[tuple[str, bool]]]:
    """Each as text, and whether it is a number."""
    styles = [*map(Style.of, zip_longest(*rows))]
    return [[(styles[at].text(v), _is_a_number(v)) for at, v in enumerate(row)] for row in rows]


def plain_type(name: object) -> str:
    fitting = (
        words for words, start in _TYPES.items() if re.match(start, str(name), re.IGNORECASE)
    )
    return next(fitting, "text")


def _is_a_number(value: Any) -> bool:
    return type(value) in (int, float, Decimal)


def _is_ordinary(number: Any) -> bool:
    return isinstance(number, Decimal) or number == 0 or 0.001 <= abs(number) < 1e15


def _decimals(number: Any) -> int:
    if isinstance(number, Decimal):
        return len(f"{number:f}".partition(".")[2])
    return len(_fixed(number, f".{MOST_DECIMALS}f").rstrip("0").partition(".")[2])


def _fixed(number: Any, form: str) -> str:
    """By way of its shortest form: formatted as a float, 25000000000.1 would end in .099998."""
    return format(Decimal(str(number)), form)
