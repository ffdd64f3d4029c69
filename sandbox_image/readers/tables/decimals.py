"""Settles whether 1.234 is a little over one, or over a thousand."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..plan import Choice, Doubt
from ..precedent import Convention
from ..wording import figure, quoted
from . import numerals
from .cells import Kind
from .grid import Values
from .vocabulary import vocabulary

_NAMES = {".": "point", ",": "comma"}
_OTHER = {".": ",", ",": "."}
_ROWS_TO_TRY, _COLUMNS_TO_TRY = 200, 10


class Decimal(NamedTuple):
    mark: str
    is_sure: bool = True


def settle(
    columns: list[Values],
    separator: str | None,
    given: str | None,
    before: list[Convention],
    elsewhere: Iterable[Values] = (),
) -> list[Decimal]:
    """For each column. What its own values prove comes before what the user has said."""
    numeric = [each for each in columns if each.mostly(Kind.NUMBER)]
    usual = "," if separator == ";" else "."
    of_the_file = given or _only(_proven(each, separator) for each in numeric)
    unsure = [each for each in columns if each.count(Kind.NUMBER) and each.style.is_ambiguous]
    proven = {
        each: given or _by_arithmetic(each, numeric[:_COLUMNS_TO_TRY]) or of_the_file
        for each in unsure
    }
    own = {
        each: mark or _by_bare_numbers(each, usual) or _by_price(each, usual)
        for each, mark in proven.items()
    }
    if not all(own.values()):
        of_the_file = _only(own.values()) or _only(_by_currency(each, usual) for each in numeric)
        of_the_file = of_the_file or _only(_proven(each, separator) for each in elsewhere)

    def decimal(values: Values, earlier: Convention) -> Decimal:
        if values in own:
            hinted = own[values] or of_the_file or _by_separator(values, columns, separator)
            found = proven[values] or earlier.settles(earlier.decimal, hinted)
            return Decimal(found or earlier.decimal or usual, is_sure=bool(found))
        possible = values.style.decimals if values.count(Kind.NUMBER) else set()
        return Decimal(min(possible) if len(possible) == 1 else of_the_file or usual)

    return list(map(decimal, columns, before))


def _only(marks: Iterable[str | None]) -> str | None:
    said = set(marks) - {None}
    return said.pop() if len(said) == 1 else None


def doubt(name: str, values: Values, mark: str) -> Doubt:
    marked = [shape for shape in values.number_shapes if "." in shape or "," in shape]
    at = int(np.argmax(values.have_shape(marked)))
    example = quoted(values.cells.text(values.rows[at]))
    choices = [
        Choice(
            f"The {_NAMES[each]} is the decimal mark",
            f"{example} is {figure(values.numbers(each)[at])}",
            {"decimal": each},
        )
        for each in (mark, _OTHER[mark])
    ]
    assumed = f"the decimal mark is assumed to be a {_NAMES[mark]}"
    said = f"{example} in {quoted(name)} has two readings; {assumed}."
    return Doubt(said, choices, columns=[name])


def may_be_lists(values: Values, separator: str | None) -> bool:
    """Between commas, "1,2" proves nothing, unless it has cents, a unit or thousands."""
    style = values.style
    if separator != "," or style.decimals != {","} or style.units or style.marks != {","}:
        return False
    marked = [shape.strip() for shape in values.number_shapes if "," in shape]
    has_cents = all(len(shape.partition(",")[2]) == 2 for shape in marked)
    return not has_cents and all(len(shape) < 6 and shape[0] == "9" for shape in marked)


def _proven(values: Values, separator: str | None) -> str | None:
    possible = values.style.decimals
    if (
        values.natives
        or not values.style.numerals
        or len(possible) != 1
        or may_be_lists(values, separator)
    ):
        return None
    return min(possible)


def _by_arithmetic(values: Values, numeric: list[Values]) -> str | None:
    """Under only one reading may it be a factor, a term, a running balance's step, or add up."""
    others = [each for each in numeric if each is not values]
    fitting = [mark for mark in ".," if any(_relations(values, others, mark))]
    return fitting[0] if len(fitting) == 1 else None


def _relations(values: Values, others: list[Values], mark: str) -> Iterator[bool]:
    whole = values.numbers(mark)
    for end in (whole[:1], whole[-1:]):
        yield len(whole) > 2 and _agree(2 * end, np.nansum(whole, keepdims=True))
    own, *rest = (
        each.numbers(mark if mark in each.style.decimals else _OTHER[mark])[:_ROWS_TO_TRY]
        for each in (values, *others)
    )
    for one in rest:
        for steps, balance in ((own, one), (one, own)):
            yield _agree(abs(steps[1:]), abs(np.diff(balance)))
            yield _agree(abs(steps[:-1]), abs(np.diff(balance)))
    for one, other in itertools.permutations(rest, 2):
        yield _agree(own * one, other) or _agree(one * other, own)
        yield _agree(own + one, other) or _agree(one + other, own)


def _agree(one: Any, other: Any) -> bool:
    known = ~np.isnan(one + other)
    are_close = np.isclose(one, other, rtol=1e-6, atol=0.006)[known]
    return bool(known.any() and are_close.mean() > 0.9 and other[known].any())


def _by_bare_numbers(values: Values, usual: str) -> str | None:
    """A format that writes 800 would not write the zeros of 2.500 if they were decimals."""
    mark = min(values.style.marks & {".", ","})
    is_marked = values.have_shape([shape for shape in values.number_shapes if mark in shape])
    sizes = abs(values.numbers(mark))
    bare, marked = sizes[~is_marked & (sizes > 0)], sizes[is_marked]
    if not len(bare):
        return None
    has_idle_zeros = (np.round(marked * 1000) % 10 == 0).any()
    is_near_thousands = np.median(bare) > min(np.sqrt(1000) * np.nanmin(marked), 300)
    is_money = any(map(numerals.is_currency, values.style.units))
    signs = [has_idle_zeros or len(marked) >= 20, is_near_thousands, usual != mark, is_money]
    signs.append(is_near_thousands and len(bare) >= 5)
    return _OTHER[mark] if sum(map(bool, signs)) >= 2 else None


def _by_price(values: Values, usual: str) -> str | None:
    """A price of more than a few units has cents, and not thousandths."""
    mark = min(values.style.marks & {".", ","})
    sizes = abs(np.nan_to_num(values.numbers(mark)))
    is_large = any(map(numerals.is_currency, values.style.units)) and sizes.max() >= 10
    is_round = not (np.round(sizes * 1000) % 10).any()
    return _OTHER[mark] if is_large and (is_round or mark != usual) else None


def _by_separator(values: Values, columns: list[Values], separator: str | None) -> str | None:
    """Where the decimal mark is a comma, spreadsheets separate with semicolons.

    A few programs do not, so nothing else about the table may speak for the comma.
    """
    sizes = np.unique(abs(np.nan_to_num(values.numbers("."))))
    if separator != "," or len(sizes) < 3 or "€" in values.style.units:
        return None
    shapes = (shape for each in columns[:30] for shape in each.shapes(Kind.DATE)[:1].to_pylist())
    if any(re.match(r"\d+\.\d+\.", shape) for shape in shapes):
        return None
    if "," in values.style.marks:
        return "." if sizes.max() >= 10_000 else None
    return "." if (np.round(sizes * 1000) % 10).any() else None


def _by_currency(values: Values, usual: str) -> str | None:
    """Such as £, if all countries that write that sign agree."""
    unit = min(values.style.units, default="").rstrip(".")
    marks = vocabulary().currencies.get(unit, []) if unit else []
    if unit == "$" and usual == ".":  # where it goes with a decimal comma, so do semicolons
        return "."
    return marks[0] if len(marks) == 1 and marks[0] in _OTHER else None
