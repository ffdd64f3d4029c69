"""Writes, sorts and filters one column of a whole table."""

import re
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import Any

import pyarrow
from pyarrow import compute, types

from interpreter.core.errors import InputError
from interpreter.core.html.cells import MOST_DECIMALS, Style, plain_type

_SAMPLE_ROWS = 1_000
_HALF_THE_LAST_DECIMAL = 0.5 * 10**-MOST_DECIMALS
_COMPARISON = re.compile(r"(?P<sign>[<>]=?|!?=)\s*(?P<value>.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d{0,30})(\.\d{1,30})?(e[-+]?\d\d?)?", re.IGNORECASE)
_SIGNS = {
    "<": compute.less,
    "<=": compute.less_equal,
    ">": compute.greater,
    ">=": compute.greater_equal,
    "=": compute.equal,
}


def as_text(column: Any) -> Any:
    """Dates, times and durations as people write them. Any other column stays as it is."""
    if types.is_duration(column.type):
        micros = column.cast(pyarrow.int64()).to_pylist()
        return pyarrow.array([None if n is None else _hours(n) for n in micros], pyarrow.string())
    if types.is_temporal(column.type):
        return compute.replace_substring(column.cast(pyarrow.string()), ".000000", "")
    return column


def style_of(column: Any) -> Style:
    """From rows all over it, so that every page is written alike."""
    if not _is_numeric(column):
        return Style.of([])
    extremes = compute.min_max(column).as_py().values()
    style = Style.of([*column[:: len(column) // _SAMPLE_ROWS + 1].to_pylist(), *extremes])
    if not types.is_floating(column.type):
        return style
    column = column.filter(compute.less(compute.abs(column), 1e9))  # larger ones are not so exact
    while style.decimals < MOST_DECIMALS:
        lost = compute.abs(compute.subtract(column, compute.round(column, style.decimals)))
        if not compute.any(compute.greater(lost, _HALF_THE_LAST_DECIMAL)).as_py():
            break
        style = style._replace(decimals=style.decimals + 1)  # the sample has missed a longer one
    return style


def _by_distinct_value(column: Any, work: Callable[[Any], Any]) -> Any:
    encoded = column.dictionary_encode()
    return work(encoded.dictionary).take(encoded.indices)


def _folded(texts: Any) -> Any:
    """Without case, and without the accents of Latin, Greek and Cyrillic letters."""
    lower = compute.utf8_lower(compute.utf8_normalize(texts, "NFKD"))
    return compute.replace_substring_regex(lower, "[\u0300-\u036f]", "")


def sort_keys(column: Any) -> Any:
    is_text = types.is_string(column.type)
    return (
        _by_distinct_value(column, lambda each: compute.rank(_folded(each))) if is_text else column
    )


def matches(column: Any, name: str, text: str) -> Any:
    comparison = _COMPARISON.fullmatch(text)
    sign, value = (comparison["sign"], comparison["value"]) if comparison else ("", text)
    is_ordered = plain_type(column.type) == "date" or _is_numeric(column)
    if sign == "!=":
        return compute.invert(matches(column, name, f"={value}").fill_null(False))
    if sign == "=" and not value:
        is_text = types.is_string(column.type)
        return (
            compute.equal(column.fill_null(""), "") if is_text else column.is_null(nan_is_null=True)
        )
    if is_ordered and ".." in text:
        low, _, high = text.partition("..")
        return compute.and_(_compared(column, name, ">=", low), _compared(column, name, "<=", high))
    if is_ordered and not value:  # the rest is yet to be typed
        return pyarrow.repeat(True, len(column))
    if is_ordered or sign == "=":
        return _compared(column, name, sign or "=", value)
    wanted = _folded(pyarrow.scalar(text)).as_py()
    return _by_distinct_value(column, lambda each: compute.match_substring(_words(each), wanted))


def _words(values: Any) -> Any:
    return _folded(as_text(values).cast(pyarrow.string()))


def _compared(column: Any, name: str, sign: str, value: str) -> Any:
    value, compare = value.strip(), _SIGNS[sign]
    if plain_type(column.type) == "date":
        if not re.fullmatch(r"\d{4}(-\d\d(-\d\d( \d\d(:\d\d){0,2})?)?)?", value):
            raise InputError(
                f"Filter {name} by a date such as 2024, >2024-03 or 2024-03-01..2024-03-15."
            )
        # So a day has all its hours, and a month all its days.
        return compare(compute.utf8_slice_codeunits(as_text(column), 0, len(value)), value)
    if not _is_numeric(column):
        wanted = _folded(pyarrow.scalar(value))
        return _by_distinct_value(column, lambda each: compare(_words(each), wanted))
    if not (_NUMBER.fullmatch(value) and re.match(r"[-+.]*\d", value)):
        raise InputError(f"Filter {name} by a number such as 5, >2.5 or 10..20.")
    number = Decimal(value.replace(",", ""))
    if types.is_integer(column.type) and number == int(number) and abs(number) < 2**63:
        return compare(column, int(number))
    numbers = column.cast(pyarrow.string()) if types.is_decimal(column.type) else column
    numbers = numbers.cast(pyarrow.float64(), safe=False)
    # What is shown as that number counts as equal to it.
    margin = min(_HALF_THE_LAST_DECIMAL, abs(float(number)) * 5e-4)
    gaps = compute.subtract(numbers, float(number))
    return compare(compute.if_else(compute.less_equal(compute.abs(gaps), margin), 0.0, gaps), 0.0)


def _hours(micros: int) -> str:
    hours, rest = divmod(abs(micros), 3_600_000_000)
    return f"{'-' * (micros < 0)}{hours}{str(timedelta(microseconds=rest))[1:]}"


def _is_numeric(column: Any) -> bool:
    return plain_type(column.type).endswith("number")
