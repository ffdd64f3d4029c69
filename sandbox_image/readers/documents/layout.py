"""What is on a page, and where. Lengths are in points, or in pixels for a scan."""

import re
import statistics
from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..tables import numerals
from ..tables.cells import is_value
from ..tables.sheet import Area
from .extraction import into_cells

_YEAR_OR_THOUSANDS = re.compile(r"(19|20)\d\d([/–-]\d\d(\d\d)?)?|\D+000\D*")
_DECIMAL = re.compile(r"\S*\d[.,]\d+\)?")
_SUFFIXES = ("CR", "DR", "Cr", "Dr", "%", ")")
_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾˒*†‡ "


class Word(NamedTuple):
    """Or a phrase."""

    left: float
    top: float
    right: float
    bottom: float
    text: str
    confidence: float = 100

    @property
    def size(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2


class Rule(NamedTuple):
    """A line that is drawn across or down."""

    at: float
    start: float
    end: float


class Line:
    """The phrases that are level with one another."""

    def __init__(self, phrases: list[Word]) -> None:
        self.phrases = phrases
        self.y = statistics.median(each.y for each in phrases)
        self.size = statistics.median(each.size for each in phrases)
        self.text = " ".join(each.text for each in phrases)
        self.figures = [each for each in phrases if is_figure(each.text)]


@dataclass
class Page:
    number: int
    words: list[Word]
    across: list[Rule]
    down: list[Rule]
    source: int | str
    """The turn that sets its text upright, or for a scan the code that gives its words."""
    curves: list[Word] = field(default_factory=list)
    """The boxes around slanting lines, as a chart has them."""
    is_an_index: bool = False
    """Or a table of contents."""

    @cached_property
    def size(self) -> float:
        """That of its usual type."""
        return statistics.median([word.size for word in self.words] or [10])

    @cached_property
    def lines(self) -> list[Line]:
        return lines_of(self.words, self.down)


@dataclass
class Part:
    """As much of a table as is on one page."""

    page: Page
    xs: list[float]
    ys: list[float]
    merged: list[Area]
    is_ruled: bool = False
    is_convincing: bool = True
    """If not, it counts only as the start or the rest of a longer table."""

    def __post_init__(self) -> None:
        self.xs, self.ys = ([round(each, 1) for each in edges] for edges in (self.xs, self.ys))

    @cached_property
    def rows(self) -> list[list[str]]:
        cells = into_cells([self.page.words], [(0, 0, self.xs, self.ys)], self.merged)
        return [[cell or "" for cell in row] for row in cells]

    def holds(self, word: Word) -> bool:
        return self.xs[0] <= word.x < self.xs[-1] and self.ys[0] <= word.y < self.ys[-1]


@lru_cache(1 << 14)
def is_figure(text: str) -> bool:
    """A number or a date, but not 2026 or £000, which may well name a column."""
    bare = text.rstrip(_MARKS)
    return is_value(bare) and any(map(str.isdigit, bare)) and not _YEAR_OR_THOUSANDS.fullmatch(bare)


def is_number(text: str) -> bool:
    return is_figure(text) and numerals.parse(text.rstrip(_MARKS)) is not None


def lines_of(words: Iterable[Word], down: list[Rule]) -> list[Line]:
    levels: list[list[Word]] = []
    for word in sorted(words, key=lambda each: each.y):
        if not levels or word.y - levels[-1][0].y > 0.45 * max(word.size, levels[-1][0].size):
            levels.append([])
        levels[-1].append(word)
    rows = [
        (sorted(level), [r.at for r in down if r.start < level[0].y < r.end]) for level in levels
    ]
    phrases = (each for row, walls in rows for each in _phrases(row, walls, []))
    stops = sorted(x for each in phrases if is_number(each.text) for x in (-each.left, each.right))
    return [Line(_phrases(row, walls, stops)) for row, walls in rows]


def _phrases(words: list[Word], walls: list[float], stops: list[float]) -> list[Word]:
    """`stops` has the edges of the numbers that stand alone, the left ones negated."""
    found = words[:1]
    for before, word in pairwise(words):
        gap = (word.left - before.right) / max(word.size, before.size)
        is_walled = any(before.x < wall < word.x for wall in walls)
        if is_walled or _are_apart(found[-1].text, word, gap, stops):
            found.append(word)
        else:
            text = found[-1].text + " " * (gap >= 0.1) + word.text
            found[-1] = found[-1]._replace(right=word.right, text=text)
    return found


def _are_apart(phrase: str, word: Word, gap: float, stops: list[float]) -> bool:
    if gap < 0.4:
        return gap > 0.2 and all(_DECIMAL.fullmatch(each) for each in (phrase, word.text))
    if len(phrase) < 4 and _is_a_sign(phrase):  # accountants set it at the column's left edge
        return not (is_number(word.text) or word.text in "-–—")
    if gap > 0.75:
        return not (gap < 2 and word.text in _SUFFIXES and is_number(phrase))
    if is_figure(f"{phrase} {word.text}"):
        return False
    if not is_number(word.text):
        return is_figure(phrase) and not is_number(phrase)
    slack = word.size / 8
    aligned = max(
        bisect(stops, x + slack) - bisect(stops, x - slack) for x in (-word.left, word.right)
    )
    return is_figure(phrase) or (aligned > 1 and not is_number(f"{phrase.split()[-1]} {word.text}"))


def _is_a_sign(text: str) -> bool:
    currency = text.strip("-−( ")
    return not currency.isalpha() and numerals.is_currency(currency)


def joined_rules(rules: Iterable[Rule], slack: float) -> list[Rule]:
    """A line is often drawn cell by cell, or twice."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if not levels or rule.at - levels[-1][0].at > slack:
            levels.append([])
        levels[-1].append(rule)
    found: list[Rule] = []
    for level in levels:
        at, count = statistics.median(each.at for each in level), len(found)
        for _, start, end in sorted(level, key=lambda each: each.start):
            if len(found) > count and start <= found[-1].end + slack:
                found[-1] = found[-1]._replace(end=max(end, found[-1].end))
            else:
                found.append(Rule(at, start, end))
    return [each for each in found if each.end - each.start > 2 * slack]
