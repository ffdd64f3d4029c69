"""Tells a line that begins a row from one that wraps, where no rule shows it."""

import statistics
from bisect import bisect
from collections import Counter
from itertools import pairwise

from .layout import Line, Word, is_number

_NOTICEABLE, _RULE = 0.15, 10
"""In sizes of type. A rule counts as a wide gap."""


def reach(phrase: Word, xs: list[float]) -> tuple[int, int]:
    """Its first column and its last."""
    inset = min(phrase.size / 4, (phrase.right - phrase.left) / 2)
    return bisect(xs, phrase.left + inset) - 1, bisect(xs, phrase.right - inset) - 1


def group(lines: list[Line], body: int, xs: list[float], rules: list[float]) -> list[list[Line]]:
    """`body` is the place of the first line that has a row's values."""
    size = statistics.median(line.size for line in lines)
    steps = [
        (below.y - above.y) / size + _RULE * any(above.y < at < below.y for at in rules)
        for above, below in pairwise(lines)
    ]
    filled = [{reach(each, xs)[0] for each in line.phrases} for line in lines]
    anchors = _anchors(lines, body, xs, filled)
    usual = [steps[a] for a, b in pairwise(anchors) if b == a + 1]
    top = _header_end(filled, steps, body)
    starts = {0, top}
    for at in range(1, top):  # a name above several columns has a row of its own
        if any(len({*reach(each, xs)}) > 1 for each in lines[at - 1].phrases):
            starts.add(at)
    for above, below in pairwise([top - 1, *anchors]):
        between = range(above + 1, below + 1)
        own = [steps[at - 1] for at in between if at]
        wide = min(max(own, default=0), statistics.median_low(usual) if usual else 99)
        if min(own, default=0) < wide - _NOTICEABLE:
            cuts = [at for at in between if steps[at - 1] >= wide - _NOTICEABLE]
        else:
            cuts = _evenly_spaced_starts(lines, filled, between)
        starts |= {*cuts} or {below}
    return [lines[a:b] for a, b in pairwise([*sorted(starts), len(lines)])]


def _anchors(lines: list[Line], body: int, xs: list[float], filled: list[set[int]]) -> list[int]:
    """The lines of which no two can be in the same row."""
    places = range(body, len(lines))
    numbers = {
        at: {reach(each, xs)[0] for each in lines[at].figures if is_number(each.text)}
        for at in places
    }
    counts = Counter(column for each in numbers.values() for column in each)
    used = Counter(column for at in places for column in filled[at])
    amounts = {column for column, count in counts.items() if column and count > used[column] / 2}
    found = [
        at
        for at in places
        if numbers[at] & amounts or len(filled[at] & amounts) * len(filled[at]) > 1
    ]
    return found or [at for at in places if 0 in filled[at] and len(filled[at]) > 1] or [body]


def _header_end(filled: list[set[int]], steps: list[float], first: int) -> int:
    """Below it may be a heading, or the first row's first line."""
    names = next((at for at in range(first) if len(filled[at]) > 1), None)
    if names is None:
        return 0
    end = first
    while end - 1 > names and filled[end - 1] == {0}:
        end -= 1
    widest = max(range(names, end), key=lambda at: steps[at])
    is_set_off = steps[widest] > steps[end - 1] + _NOTICEABLE
    is_named = len(set().union(*filled[: widest + 1])) >= len(filled[first])
    return widest + 1 if is_set_off and is_named and len(filled[widest + 1]) < 3 else end


def _evenly_spaced_starts(lines: list[Line], filled: list[set[int]], places: range) -> list[int]:
    """Which of the lines after one anchor, up to the next, begin a row."""
    starts: list[int] = []
    anchor = places[-1]
    for at in places:
        # Its date or code is on its first line, and its amount on its last.
        if min(filled[at]) < min(filled[anchor]) and (len(filled[at]) > 1 or lines[at].figures):
            return [*starts, at]
        wraps = lines[at].text[0].islower() and (at < anchor or filled[at - 1] == {0})
        if not wraps if 0 in filled[at] else at == anchor:
            starts.append(at)
    return starts
