"""Dates as people write them, in any language."""

import calendar
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..plan import ISO, Date
from .vocabulary import key, vocabulary

_MOST_FORMATS = 12
_LETTERS = r"[^\d\s.,/:'+_-]"
_WRITTEN = re.compile(
    r"(?P<day>.{5,40}?)"
    r"(?:(?P<gap>[T_]|,? +(?:[^\W\d]{1,2} )?)(?P<clock>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?)"
    r"(?P<zone> ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?)?",
    re.IGNORECASE,
)
_TOKENS = re.compile(rf"\d+|{_LETTERS}+|.")
# What stands between the fields: ordinal endings, "of", and the signs for year, month and day.
_FILLER = re.compile(r"[-/.,' \xa0]|st|nd|rd|th|er|º|del?|of|г|[年月日년월일]")
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?")
_VERSION = re.compile(r"(\d\.\d\d?|\d\d?\.\d)\.\d\d")  # such as 1.2.10
CLOCK = re.compile(r"\d+:\d\d(:\d\d(\.\d+)?)?")


class Pattern(NamedTuple):
    """How one date is written."""

    tokens: tuple[str, ...]
    fields: tuple[int, ...]
    """Where its day, month and year are among the tokens, in any order."""
    time: str
    """The format of what follows."""

    @property
    def month(self) -> str | None:
        return next((self.tokens[at] for at in self.fields if not self.tokens[at].isdigit()), None)

    @property
    def weekday(self) -> str | None:
        rest = (token for at, token in enumerate(self.tokens) if at not in self.fields)
        return next((token for token in rest if not _FILLER.fullmatch(token)), None)

    @property
    def orders(self) -> set[str]:
        first, second, third = (self.tokens[at] for at in self.fields)
        if first.isdigit() and len(first) == 4:
            return {"ymd"}
        if self.month:
            return {"mdy"} if first == self.month else {"dmy"}
        return {"dmy", "mdy"} | ({"ymd"} if len(first + second + third) == 6 else set())

    @property
    def has_short_year(self) -> bool:
        return not any(
            len(self.tokens[at]) == 4 and self.tokens[at].isdigit() for at in self.fields
        )

    def format(self, order: str, month: str) -> str:
        order = order if order in self.orders else min(self.orders)
        directives = {"d": "%d", "m": month if self.month else "%m", "y": "%Y"}
        directives["y"] = "%y" if self.has_short_year else "%Y"
        parts = ["" if token == self.weekday else token for token in self.tokens]
        for at, field in zip(self.fields, order, strict=True):
            parts[at] = directives[field]
        return "".join(parts) + self.time


@lru_cache(1 << 16)
def pattern_of(shape: str) -> Pattern | None:
    found = _WRITTEN.fullmatch(shape)
    if not found or _VERSION.fullmatch(shape):
        return None
    tokens = tuple(_TOKENS.findall(found["day"]))
    numbers = [at for at, token in enumerate(tokens) if token.isascii() and token.isdigit()]
    words = [at for at, t in enumerate(tokens) if at not in numbers and not _FILLER.fullmatch(t)]
    lengths = sorted(len(tokens[at]) for at in numbers)
    if len(numbers) not in (2, 3) or lengths[-2] > 2 or lengths[-1] not in (2, 4) or len(words) > 2:
        return None
    months = [at for at in words if key(tokens[at]) in vocabulary().months][-1:]
    fields = sorted(numbers if len(numbers) == 3 else numbers + months)
    others = [key(tokens[at]) for at in words if at not in fields]
    if (
        len(fields) < 3
        or len(others) > 1
        or not all(each in vocabulary().weekdays for each in others)
    ):
        return None
    if len(numbers) == 3 and "".join(tokens[numbers[0] + 1 : numbers[1]]) in (",", " ", ", ", "'"):
        return None  # a list, or a number in groups
    if len(tokens[fields[1]]) == 4 and fields[1] in numbers:
        return None
    return Pattern(tokens, tuple(fields), _time_format(found))


def _time_format(found: re.Match[str]) -> str:
    if not (clock := found["clock"]):
        return ""
    half = re.search(" ?(?=[AP]M)", clock, re.IGNORECASE)
    seconds = ":%S" * (clock.count(":") > 1) + ".%f" * ("." in clock)
    zone = re.sub(r"[+-].*|Z$", "%z", found["zone"] or "")
    return f"{found['gap']}{f'%I:%M{seconds}{half[0]}%p' if half else f'%H:%M{seconds}'}{zone}"


def candidates(shapes: Iterable[str]) -> list[Date]:
    """The ways in which dates of these shapes might be read. Their values rule some out."""
    shapes = list(shapes)
    if all(map(_ISO.fullmatch, shapes)):
        return [Date(ISO)]
    patterns = {pattern for shape in shapes if (pattern := pattern_of(shape))}
    if not all(map(pattern_of, shapes)) or not (names := _names(patterns)):
        return []
    directive, words = names
    open_orders = [pattern.orders for pattern in patterns if len(pattern.orders) > 1]
    found = []
    for order in sorted(set.intersection(*open_orders)) if open_orders else [""]:
        formats = tuple(sorted({pattern.format(order, directive) for pattern in patterns}))
        found += [Date(formats, order, words)] if len(formats) <= _MOST_FORMATS else []
    return found


def _names(patterns: set[Pattern]) -> tuple[str, tuple[tuple[str, str], ...]] | None:
    """The directive for the months, and what to put for the words that pandas does not know."""
    months = {pattern.month for pattern in patterns if pattern.month}
    words = {pattern.weekday: "" for pattern in patterns if pattern.weekday}
    english = {"%b": calendar.month_abbr, "%B": calendar.month_name}
    titled = {month.title() for month in months}
    directive = next((each for each in english if titled <= {*english[each]}), "%m")
    if directive == "%m":
        meanings = [vocabulary().months[key(month)] for month in months]
        if not (languages := set.intersection(*map(set, meanings))):
            return None
        readings = Counter(
            tuple(each[language] for each in meanings) for language in sorted(languages)
        )
        numbers = readings.most_common(1)[0][0]
        words |= {month: f"{number:02}" for month, number in zip(months, numbers, strict=True)}
    return directive, tuple(sorted(words.items(), key=lambda pair: (-len(pair[0]), pair[0])))
