"""Finds the tables in which lines part every cell from the next."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from ..tables.sheet import Area
from .layout import Page, Part, Rule, Word, is_number, lines_of

_MOST_RULES = 600


def find(page: Page) -> list[Part]:
    if not (page.across and page.down) or max(len(page.across), len(page.down)) > _MOST_RULES:
        return []
    found = (_part(page, across, down) for across, down in _lattices(page))
    parts: list[Part] = []
    for part in sorted(filter(None, found), key=lambda each: each.ys[-1] - each.ys[0]):
        if not any(part.holds(word) and each.holds(word) for each in parts for word in page.words):
            parts.append(part)
    return parts


def _lattices(page: Page) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Each set of lines that touch one another."""
    slack = 0.3 * page.size
    (y, left, right), (x, top, bottom) = np.array(page.across).T[..., None], np.array(page.down).T
    touch = (left - slack <= x) & (x <= right + slack) & (top - slack <= y) & (y <= bottom + slack)
    while touch.any():
        down = touch[touch.any(axis=1).argmax()]
        while ((wider := touch[(across := touch[:, down].any(axis=1))].any(axis=0)) != down).any():
            down = wider
        yield (
            [page.across[at] for at in np.flatnonzero(across)],
            [page.down[at] for at in np.flatnonzero(down)],
        )
        touch[across] = False


def _part(page: Page, across: list[Rule], down: list[Rule]) -> Part | None:
    xs, ys = _edges(down, across, page.size), _edges(across, down, page.size)
    if len(xs) < 3 or len(ys) < 3:
        return None
    areas = _areas(xs, ys, across, down)
    cells: dict[Area, list[Word]] = defaultdict(list)
    for word in page.words:
        if area := areas.get((bisect(ys, word.y) - 1, bisect(xs, word.x) - 1)):
            cells[area].append(word)
    tops, lefts = sorted({area.top for area in cells}), sorted({area.left for area in cells})
    if len(tops) < 2 or len(lefts) < 2 or _lacks_rules(cells):
        return None
    # Bands with no text of their own are only padding.
    spans = (
        Area(*(bisect(starts, at) - 1 for starts, at in zip((tops, lefts) * 2, area, strict=True)))
        for area in cells
    )
    merged = sorted(area for area in spans if area[:2] != area[2:])
    xs, ys = [*(xs[at] for at in lefts), xs[-1]], [*(ys[at] for at in tops), ys[-1]]
    part = Part(page, xs, ys, merged, is_ruled=True)
    full = sum(sum(map(bool, row)) > 1 for row in part.rows)
    is_a_chart = any(part.holds(each) and each.size > 2 * page.size for each in page.curves)
    is_sparse = len(cells) < 0.25 * max(
        len({*areas.values()}), len(tops) * len(lefts)
    ) or full < max(2, len(tops) / 3)
    return None if is_a_chart or is_sparse else part


def _edges(rules: list[Rule], others: list[Rule], size: float) -> list[float]:
    """A table may have no border."""
    edges = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in others), max(rule.end for rule in others)
    return [start] * (start < edges[0] - size) + edges + [end] * (end > edges[-1] + size)


def _areas(
    xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> dict[tuple[int, int], Area]:
    """The cell that each row and column is in."""

    def drawn(rules: list[Rule], edges: list[float]) -> set[tuple[float, int]]:
        middles = [(a + b) / 2 for a, b in pairwise(edges)]
        spans = ((r.at, range(bisect(middles, r.start), bisect(middles, r.end))) for r in rules)
        return {(at, each) for at, span in spans for each in span}

    walls, floors = drawn(down, ys), drawn(across, xs)
    areas: dict[tuple[int, int], Area] = {}
    for top, left in product(range(len(ys) - 1), range(len(xs) - 1)):
        if (top, left) in areas:
            continue
        right, bottom = left + 1, top + 1
        while right < len(xs) - 1 and (xs[right], top) not in walls and (top, right) not in areas:
            right += 1
        columns = range(left, right)
        while bottom < len(ys) - 1 and not any((ys[bottom], at) in floors for at in columns):
            bottom += 1
        area = Area(top, left, bottom - 1, right - 1)
        areas |= dict.fromkeys(product(range(top, bottom), columns), area)
    return areas


def _lacks_rules(cells: dict[Area, list[Word]]) -> bool:
    """Whether its boxes hold several rows or columns of numbers."""
    crowded = 0
    for words in cells.values():
        if len(words) > 1:
            lines = lines_of(words, [])
            numbers = [each for line in lines for each in line.figures if is_number(each.text)]
            crowded += len(numbers) if len(numbers) > 1 else 0
    return crowded > len(cells) / 10
