"""Tells codes from numbers. A conversion must not lose a digit, or make two codes one."""

import re

import pyarrow.compute as pc

from ..plan import Choice, Doubt
from ..wording import figure, quoted
from . import decimals
from .cells import Kind
from .grid import Values

# These are matched with shapes. Leading zeros, a phone number's plus, more digits than a float
# holds, and below an IP address or such codes as 2E3.
_IDENTIFIER = re.compile(r"09+|\+[09]{7,}|[09]{16,}")
_CODES = re.compile(r"([09]{1,3}\.){3}[09]{1,3}|[09]+[eE][09]+")
_MOST_CODES = 200


def examine(name: str, values: Values, separator: str | None) -> tuple[bool, Doubt | None]:
    """Whether they are codes, and if that is not sure, the doubt."""
    shapes = [shape.strip() for shape in values.number_shapes]
    is_padded_unevenly = any(s.startswith("09") for s in shapes) and len({*map(len, shapes)}) > 1
    are_addresses = all(map(_CODES.fullmatch, shapes)) and not _has_thousands(values)
    if any(map(_IDENTIFIER.fullmatch, shapes)) or is_padded_unevenly or are_addresses:
        return True, None
    if re.search(r"(?i)\bversion$", name):
        return True, None
    if decimals.may_be_lists(values, separator):
        return _lists(name, values)
    return _twins(name, values)


def _has_thousands(values: Values) -> bool:
    """Such as 1.500.000.000, which no IP address is."""
    return "." in values.style.marks and bool(
        values.distinct(Kind.NUMBER).str.contains(r"\.(?:0\d\d|[3-9]\d\d|2[6-9]\d|25[6-9])").any()
    )


def _lists(name: str, values: Values) -> tuple[bool, Doubt]:
    """Ticked choices are listed in rising order, and no format writes both 1,3 and 2,10."""
    texts = values.distinct(Kind.NUMBER)
    pairs = [text.split(",") for text in texts[texts.str.contains(",")]]
    has_idle_zeros = len({len(b) for _, b in pairs}) > 1 and any(b[-1:] == "0" for _, b in pairs)
    are_rising = len(pairs) < len(texts) and all(int(a) < int(b or 0) for a, b in pairs)
    are_lists, example = has_idle_zeros or are_rising, ",".join(pairs[0])
    choices = _choices(name, f"{example!r} stays so", f"{example!r} is {'.'.join(pairs[0])}")
    taken = "a list, and is kept as text" if are_lists else "a number with a decimal comma"
    said = f"{example!r} in {quoted(name)} is taken for {taken}."
    return are_lists, Doubt(said, choices[:: 1 if are_lists else -1], columns=[name])


def _twins(name: str, values: Values) -> tuple[bool, Doubt | None]:
    """Such as 345.1 and 345.10."""
    style = values.style
    places = {shape: len(shape.strip().partition(".")[2]) for shape in values.number_shapes}
    is_signed = any("-" in shape or "e" in shape.lower() for shape in places)
    if style.marks != {"."} or style.units or is_signed or len({*places.values()} - {0}) < 2:
        return False, None
    fewest = min({*places.values()} - {0})
    ending = rf"\.\d{{{fewest},}}0$"
    ends_in_zero = values.texts.filter(pc.ends_with(values.texts, "0"))
    if not pc.any(pc.match_substring_regex(ends_in_zero, ending)).as_py():
        return False, None
    texts = values.distinct(Kind.NUMBER)
    pointed = texts[texts.str.contains(".", regex=False)]
    numbers = pointed.str.rstrip("0")
    if not (are_twins := numbers.duplicated(keep=False)).any():
        return False, None
    twins = pointed[numbers == numbers[are_twins].iloc[0]].tolist()[:2]
    are_codes, both = len(texts) <= _MOST_CODES, " and ".join(map(repr, twins))
    choices = _choices(name, f"{both} stay apart", f"{both} are both {figure(float(twins[0]))}")
    taken = "codes, and kept as text" if are_codes else "numbers, and so as equal"
    said = f"{both} in {quoted(name)} are taken for {taken}."
    return are_codes, Doubt(said, choices[:: 1 if are_codes else -1], columns=[name])


def _choices(name: str, as_text: str, as_numbers: str) -> list[Choice]:
    return [
        Choice("They are text", as_text, {"text_columns": [name]}),
        Choice("They are numbers", as_numbers, {"number_columns": [name]}),
    ]
