"""Lengths of time that are written as on a clock, such as 32:15."""

import datetime
import re
from typing import Any

import numpy as np

from ..plan import Choice, Doubt, Duration, ReadAs
from ..wording import quoted
from .cells import Kind
from .dates import CLOCK
from .grid import MOMENT, Values
from .vocabulary import key, vocabulary

_FIRST_UNITS = {"h:mm": "h", "m:ss": "min"}


def are_clocks(values: Values) -> bool:
    """Whether what is of the kind DATE in it has no day."""
    shapes = values.shapes(Kind.DATE).to_pylist()
    has_no_day = MOMENT not in values.natives and all(CLOCK.fullmatch(s.strip()) for s in shapes)
    return has_no_day and values.count(Kind.DATE) > 0


def as_numbers(values: Values) -> Any:
    """In the smaller of two units, which is all that finding their total needs."""

    def minutes(row: int) -> float:
        cell = None if values.cells.natives is None else values.cells.natives[row]
        if isinstance(cell, datetime.timedelta):
            return cell.total_seconds() / 60
        parts = text.split(":") if CLOCK.fullmatch(text := values.cells.text(row)) else ["nan"]
        return sum(float(part) * 60.0 ** (1 - at) for at, part in enumerate(parts))

    return np.array(list(map(minutes, values.rows.tolist())))


def examine(name: str, values: Values, read_as: ReadAs, doubts: list[Doubt]) -> Duration | None:
    """A time of day stays text. It is none if it passes 24 hours, or the header names a unit."""
    if values.natives or values.count(Kind.LABEL, Kind.NUMBER) or not are_clocks(values):
        return None
    texts = values.distinct(Kind.DATE)
    if texts.str.contains(":[6-9]").any():  # such as a score
        return None
    units = {vocabulary().time_units.get(key(word)) for word in re.findall(r"[^\W\d_]+", name)}
    units = (units - {None}) or {"min" if "mm:ss" in name.lower() else None}
    before = read_as.precedent.of(name)
    said, earlier = (_FIRST_UNITS.get(each or "") for each in (read_as.durations, before.durations))
    is_long = texts.str.match(r"(?:2[5-9]|[3-9]\d|\d{3,}):|24:(?:0[1-9]|[1-5])")
    # In many languages the word for hours also heads a time of day, which has two digits.
    is_named = bool(units - {None}) and texts.str.match(r"\d:").any()
    if not (is_long.any() or is_named or earlier):
        return None
    unit = said or (units.pop() if len(units) == 1 else None)
    short = texts[texts.str.count(":") == 1]
    if unit is None and 0 < len(short) < len(texts):  # beside 1:02:15, 32:15 lacks its hours
        unit = "min"
    if unit is None and not before.is_assumed:
        unit = earlier
    if unit is None and len(short):
        first, second = map(int, short.iloc[0].split(":"))
        example = quoted(short.iloc[0])
        choices = [
            Choice(
                "Hours and minutes", f"{example} is {first} h {second} min", {"durations": "h:mm"}
            ),
            Choice(
                "Minutes and seconds", f"{example} is {first} min {second} s", {"durations": "m:ss"}
            ),
        ]
        said = f"{example} in {quoted(name)} is assumed to be hours and minutes."
        doubts.append(Doubt(said, choices, columns=[name]))
    return Duration("min" if unit == "min" else "h")
