"""Settles whether 03/04/26 is in March or in April, and in which century."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from .. import conversion
from ..plan import ISO, Choice, Date, Doubt
from ..precedent import Convention
from ..wording import quoted
from . import dates
from .cells import Kind
from .grid import MOMENT, Values
from .vocabulary import key, vocabulary

FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}
_HINT = re.compile(r"(?<!\w)(\w)\1?(\1\1)?[-/.](\w)\3?[-/.](\w)\4{0,3}(?!\w)")
_ZONE = rf":[\d.]+(?: ?[AP]M)?({conversion.ZONE.removesuffix('$')})$"
_FEWEST_IN_ORDER, _ROWS_TO_TRY = 6, 200


@dataclass
class Readings:
    """The ways in which all of a column's dates can be read, and that give different days."""

    name: str
    values: Values
    texts: Any
    """Distinct, and in the order in which they first occur."""
    moments: dict[Date, Any]

    @property
    def proven_order(self) -> str:
        return next(iter(self.moments)).order if len(self.moments) == 1 else ""


def readings(name: str, values: Values, given: str | None) -> Readings | None:
    shapes = [shape.strip() for shape in values.shapes(Kind.DATE).to_pylist()]
    found = dates.candidates(shapes)
    texts = values.distinct(Kind.DATE) if found else None
    if texts is None or values.natives - {MOMENT}:
        return None
    zones = "none"
    if any(re.search(_ZONE, shape) for shape in shapes):
        zones = "one" if texts.str.extract(_ZONE)[0].nunique(dropna=False) == 1 else "several"
    moments: dict[Date, Any] = {}
    for each in (replace(each, zones=zones) for each in found):  # type: ignore[arg-type]
        parsed = _parse(texts, each)
        if parsed is not None and not any(map(parsed.equals, moments.values())):
            moments[each] = parsed
    # Real dates lie closer together than the same digits read backwards.
    spans = {each: np.ptp(parsed.dt.year) for each, parsed in moments.items() if each.order}
    unlikely = [
        each
        for each in spans
        if each.order == "ymd" != given and any(spans[o] <= spans[each] for o in spans if o != each)
    ]
    moments = {each: parsed for each, parsed in moments.items() if each not in unlikely}
    return Readings(name, values, texts, moments) if moments else None


def settle(
    column: Readings,
    orders: set[str],
    beside: list[Values],
    given: str | None,
    usual: str,
    before: Convention,
) -> tuple[Date, Doubt | None]:
    """`orders` are those that other columns have proved."""
    by_order = {each.order: each for each in column.moments}
    if len(by_order) == 1:
        return next(iter(column.moments)), None
    moments = {each.order: parsed for each, parsed in column.moments.items()}
    evidence: tuple[Callable[[], set[str]], ...] = (
        lambda: {given or ""},
        lambda: _by_header(column.name),
        lambda: _by_names(column, moments, beside),
        lambda: orders,
    )
    hints: tuple[Callable[[], set[str]], ...] = (
        lambda: _by_rows(moments),
        # No country puts the month first with points.
        lambda: {"dmy", "ymd"} if re.match(r"\D*\d+\.", column.texts.iloc[0]) else set(),
    )

    def first(signs: tuple[Callable[[], set[str]], ...]) -> str | None:
        fitting = (said() & by_order.keys() for said in signs)
        return next((each.pop() for each in fitting if len(each) == 1), None)

    if proven := first(evidence):
        return by_order[proven], None
    earlier = before.dates if before.dates in by_order else None
    if sure := before.settles(earlier, first(hints)):
        return by_order[sure], None
    is_monthly = "dmy" in moments and len(column.texts) > 2 and _is_even(moments["dmy"], "M")
    preferred = [earlier or "ymd", "ymd", "dmy" if is_monthly else usual, "dmy", "mdy"]
    ranked = [order for order in dict.fromkeys(preferred) if order in by_order]
    at = int(np.argmax(moments[ranked[0]] != moments[ranked[1]]))
    example = quoted(column.texts.iloc[at])
    choices = [
        Choice(f"The {FIRST[each]} is first", _is(example, moments[each].iloc[at]), {"dates": each})
        for each in ranked
    ]
    said_so = (
        f"The dates in {quoted(column.name)}, such as {example}, fit either order, "
        f"and are assumed to have the {FIRST[ranked[0]]} first."
    )
    return by_order[ranked[0]], Doubt(said_so, choices, columns=[column.name])


def century(column: Readings, reading: Date, given: int | None) -> tuple[Date, Doubt | None]:
    """Years of two digits are past ones, unless they go on from the present."""
    if not all("%y" in each for each in reading.formats):
        return reading, None
    if given:
        return replace(reading, latest_year=given), None
    moments = column.moments[reading]
    years, now = moments.dt.year, date.today().year
    coming = np.unique(years[years > now + 1])
    if not len(coming):
        return reading, None
    steps = np.diff([now, *coming, 2069])
    last_of_a_run = [now + 1, *coming][int(np.argmax(steps >= 20))]
    goes_on = years.min() > 1999 and (abs(years.min() - now) <= 5 or years.max() <= now + 10)
    latest = int(
        years.max() if goes_on else last_of_a_run if last_of_a_run <= now + 10 else now + 1
    )
    reading = replace(reading, latest_year=latest if latest < years.max() else None)
    unsure = coming[np.where(coming <= latest, coming > now + 15, coming <= now + 25)]
    if not len(unsure):
        return reading, None
    at = int(np.argmax(years == unsure[0]))
    example, late = quoted(column.texts.iloc[at]), moments.iloc[at]
    choices = [
        Choice("They may be to come", _is(example, late), {"latest_year": 2068}),
        Choice("All are past", _is(example, late - pd.DateOffset(years=100)), {"latest_year": now}),
    ][:: 1 if unsure[0] <= latest else -1]
    said = f"The years in {quoted(column.name)} have two digits. It is assumed that"
    return reading, Doubt(f"{said} {choices[0].example}.", choices, columns=[column.name])


def half_converted(
    column: Readings, reading: Date, given: bool | None
) -> tuple[Date, Doubt | None]:
    """A spreadsheet that expects the other order misreads 03/04, and leaves 13/04 as text."""
    values = column.values
    if not values.natives or given is False or reading.order not in ("dmy", "mdy"):
        return reading, None
    converted = values.cells.natives[values.rows[values.ids == MOMENT]]
    days = _parse(column.texts, reading).dt.day
    example = next((each for each in converted if each.day != each.month), None)
    if (
        not example
        or len(converted) < 2
        or any(each.day > 12 for each in converted)
        or (days <= 12).any()
    ):
        return reading, None
    meant = example.replace(month=example.day, day=example.month)
    choices = [
        Choice("Swap day and month", _is(f"{example:%Y-%m-%d}", meant), {"swap_dates": True}),
        Choice("Leave them", _is(f"{example:%Y-%m-%d}", example), {"swap_dates": False}),
    ]
    said = (
        f"In {quoted(column.name)}, only the dates that fit either order are stored as dates. "
        "It is assumed that the spreadsheet mixed up their days and months."
    )
    return replace(reading, swaps_natives=True), None if given else Doubt(
        said, choices, columns=[column.name]
    )


def _is(example: str, moment: Any) -> str:
    return f"{example} is {moment.day} {moment:%B %Y}"


def _parse(texts: Any, reading: Date) -> Any:
    """By the very code that will load them. None unless all of them fit."""
    try:
        for expression in conversion.dates(reading, is_large=reading.formats == ISO):
            texts = eval(expression.replace(conversion.VALUES, "texts"), {"pd": pd, "texts": texts})
    except ValueError:
        return None
    return None if texts.hasnans else texts


def _by_header(name: str) -> set[str]:
    """Such as DD/MM/YYYY or TT.MM.JJ. In most languages, the month begins with M."""
    if not (hint := _HINT.search(name.upper())):
        return set()
    if hint[1] in "MМ":
        return {"mdy"}
    return {"ymd" if hint[2] or hint[1] == "Y" else "dmy"} if hint[3] in "MМ" else set()


def _by_names(column: Readings, moments: dict[str, Any], beside: list[Values]) -> set[str]:
    """The name of its weekday or month, in the same cell or in another column."""
    rows = column.values.rows[:_ROWS_TO_TRY]
    places = {text: at for at, text in enumerate(column.texts.head(_ROWS_TO_TRY))}
    dated = [(row, places[t]) for row in rows if (t := column.values.cells.text(row)) in places]
    known = vocabulary()
    for other in (column.values, *beside):
        words = [
            key("".join(re.findall(r"[^\d\s.,/-]+", other.cells.text(r))[:1])) for r, _ in dated
        ]
        for part, meanings in (("weekday", known.weekdays), ("month", known.months)):
            if words and all(word in meanings for word in words):
                meant = [_numbers(meanings[word]) for word in words]
                numbers = {
                    order: getattr(each.dt, part).to_numpy() for order, each in moments.items()
                }
                fitting = {
                    order
                    for order, own in numbers.items()
                    if all(own[at] in each for (_, at), each in zip(dated, meant, strict=True))
                }
                if len(fitting) == 1:
                    return fitting
    return set()


def _numbers(meanings: dict[str, int] | list[int]) -> set[int]:
    return set(meanings.values() if isinstance(meanings, dict) else meanings)


def _by_rows(moments: dict[str, Any]) -> set[str]:
    """Rows are seldom evenly spaced or sorted by chance."""
    count = len(next(iter(moments.values())))
    even = {order for order, each in moments.items() if _is_even(each, "M") or _is_even(each, "D")}
    if even and count > 3:
        return even
    return {
        order
        for order, each in moments.items()
        if count >= _FEWEST_IN_ORDER
        and (each.is_monotonic_increasing or each.is_monotonic_decreasing)
    }


def _is_even(moments: Any, unit: str) -> bool:
    days = np.unique(moments.dt.tz_localize(None).to_numpy().astype("datetime64[D]"))
    steps = np.unique(np.diff(days.astype(f"datetime64[{unit}]")).astype(int))
    return len(steps) == 1 and bool(steps[0])
