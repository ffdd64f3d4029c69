"""Finds tables by how their text lines up. Each grows from its fullest line."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise

from ..tables.cells import NO_NUMBER
from ..tables.sheet import Area
from . import rows
from .block import Block
from .layout import Line, Page, Part, Word, is_figure, is_number, lines_of


def find(page: Page, taken: list[Part]) -> list[Part]:
    free = [word for word in page.words if not any(part.holds(word) for part in taken)]
    columns = _text_columns(lines_of(free, page.down), free)
    parts = (_part(block, page) for lines in columns for block in _blocks(lines))
    return list(filter(None, parts))


def _blocks(lines: list[Line]) -> Iterator[Block]:
    seeds = [at for at, line in enumerate(lines) if len(line.phrases) > 1]
    taken: set[int] = set()
    for seed in sorted(seeds, key=partial(_promise, lines), reverse=True):
        if seed in taken:
            continue
        start = max((at + 1 for at in taken if at < seed), default=0)
        end = min((at for at in taken if at > seed), default=len(lines))
        block = Block(lines[start:end], seed - start)
        taken.update(range(start + block.start, start + block.end))
        if (gutter := _between_two_tables(block)) is None:
            yield block
        else:
            for side in _sides(block.lines[block.start : block.end], gutter):
                yield from _blocks(side)


def _sides(lines: list[Line], gutter: float) -> Iterator[list[Line]]:
    for is_right in (False, True):
        yield lines_of([p for n in lines for p in n.phrases if (p.x > gutter) == is_right], [])


def _between_two_tables(block: Block) -> float | None:
    """Where each side has rows, of a label and a number, that are level with none on the other."""
    whole = [
        line.phrases
        for line in block.lines[block.body : block.end]
        if not is_figure(line.phrases[0].text) and is_number(line.phrases[-1].text)
    ]
    for gutter, _ in block.columns[2:-1]:
        has_left = any(row[-1].right < gutter for row in whole)
        if has_left and any(row[0].left >= gutter for row in whole):
            return gutter
    return None


def _promise(lines: list[Line], at: int) -> tuple[bool, bool, int]:
    """The wide gaps in justified prose line up with nothing."""
    line = lines[at]
    near = [p for each in lines[max(at - 4, 0) : at + 5] if each is not line for p in each.phrases]
    aligned = sum(
        any(
            min(abs(a.left - b.left), abs(a.x - b.x), abs(a.right - b.right)) < a.size / 5
            for b in near
        )
        for a in line.phrases
    )
    return aligned > 0.6 * len(line.phrases), bool(line.figures), len(line.phrases)


def _text_columns(lines: list[Line], words: list[Word]) -> Iterator[list[Line]]:
    """A page that is set in two columns is taken one at a time."""
    if not lines:
        return
    left, right = min(word.left for word in words), max(word.right for word in words)
    middle = (left + right) / 2

    def is_prose(phrase: Word) -> bool:
        return phrase.right - phrase.left > 0.4 * (right - left) and len(phrase.text) > 25

    def is_parted(line: Line) -> bool:
        return not any(each.left < middle < each.right for each in line.phrases)

    rest: list[Line] = []
    for has_a_gutter, group in groupby(lines, is_parted):
        band = list(group)
        prose = [(at, p.x > middle) for at, n in enumerate(band) for p in n.phrases if is_prose(p)]
        if not has_a_gutter or not 2 <= sum(side for _, side in prose) <= len(prose) - 2:
            rest += band
            continue
        start, end = prose[0][0], prose[-1][0] + 1
        yield rest + band[:start]
        yield from _sides(band[start:end], middle)
        rest = band[end:]
    yield rest


def _part(block: Block, page: Page) -> Part | None:
    lines, columns = block.lines[block.start : block.end], block.columns
    if len(columns) < 2:
        return None
    phrases = [each for line in lines for each in line.phrases]
    xs = [(a[1] + b[0]) / 2 for a, b in pairwise(columns)]
    xs = [min(p.left for p in phrases) - 1, *xs, max(p.right for p in phrases) + 1]
    width = xs[-1] - xs[0]
    rules = [r.at for r in page.across if min(r.end, xs[-1]) - max(r.start, xs[0]) > width / 2]
    groups = rows.group(lines, block.body - block.start, xs, rules)
    ys = [(above[-1].y + below[0].y) / 2 for above, below in pairwise(groups)]
    ys = [lines[0].y - lines[0].size / 2, *ys, lines[-1].y + lines[-1].size / 2]
    # The lowest names have a column each, however close they stand.
    names = [n for n in block.lines[block.start : block.body] if len(n.phrases) > 1][-1:]
    spanning = ([line for line in group if line not in names] for group in groups)
    merged = [area for at, group in enumerate(spanning) for area in _merged(at, group, xs)]
    part = _with_signs_joined(Part(page, xs, ys, merged), block.body > block.start)
    if any(part.holds(each) and each.size > 2 * page.size for each in page.curves):
        return None
    ruled = sum(ys[0] - page.size < at < ys[-1] + page.size for at in rules)
    part.is_convincing = _is_convincing(part.rows, block.body > block.start, ruled > 1)
    return part


def _with_signs_joined(part: Part, has_a_header: bool) -> Part:
    """A minus may stand at the left edge of its number's column, and so seem to have its own."""
    for at in reversed(range(len(part.xs) - 2)):
        pairs = [(row[at], row[at + 1]) for row in part.rows]
        body = [pair for pair in pairs[has_a_header:] if any(pair)]
        signed = [(sign, number) for sign, number in body if sign]
        are_signs = all(sign in "-−–(" and is_number(sign + number) for sign, number in signed)
        # A column that has only dashes, for "none", has them in every row or has its own name.
        is_apart = all(pairs[0]) if has_a_header else len(signed) == len(body)
        if signed and are_signs and not is_apart:
            xs = part.xs[: at + 1] + part.xs[at + 2 :]
            merged = [
                each._replace(
                    left=each.left - (each.left > at), right=each.right - (each.right > at)
                )
                for each in part.merged
            ]
            part = Part(part.page, xs, part.ys, [each for each in merged if each.left < each.right])
    return part


def _merged(row: int, lines: list[Line], xs: list[float]) -> list[Area]:
    found: list[Area] = []
    for first, last in sorted(rows.reach(each, xs) for line in lines for each in line.phrases):
        if found and first <= found[-1].right:
            found[-1] = found[-1]._replace(right=max(last, found[-1].right))
        elif first < last:
            found.append(Area(row, first, row, last))
    return found


def _is_convincing(cells: list[list[str]], has_a_header: bool, has_rules: bool) -> bool:
    """As opposed to a list, a table of contents, a formula or the labels of a chart."""
    body = [row for row in cells[has_a_header:] if sum(map(bool, row)) > 1]
    columns = [list(filter(None, column)) for column in zip(*body, strict=True)]
    if len(body) < (1 if has_a_header and has_rules else 2 if has_a_header else 3):
        return False
    if sum(map(len, columns)) < 0.5 * len(body) * len(columns):
        return False
    is_gappy = sum(map(len, columns)) < 0.8 * len(body) * len(columns)
    if is_gappy and (
        _is_an_axis(columns[0]) or all(is_number(c) for each in columns for c in each)
    ):
        return False
    said = ([cell for cell in each if cell not in NO_NUMBER] for each in columns[1:])
    numeric = [each for each in said if sum(map(is_number, each)) > 0.6 * len(each)]
    if not numeric:
        is_brief = all(sum(map(len, each)) < 30 * len(each) for each in columns)
        is_wide = sum(len(each) > 0.8 * len(body) and max(map(len, each)) > 2 for each in columns)
        return len(body) > 2 and (is_wide > 1 if has_rules else is_wide > 2 and is_brief)
    if all(re.fullmatch(r"\(\d\d?(\.\d+)?\)", cell) for each in numeric for cell in each):
        return False
    if has_a_header or len(numeric) > 1 or not all(map(str.isdecimal, columns[-1])):
        return True
    return list(map(int, columns[-1])) != sorted(map(int, columns[-1]))


def _is_an_axis(cells: list[str]) -> bool:
    """Its numbers fall in equal steps."""
    numbers = [int(re.sub(r"\D", "", cell)) for cell in cells if is_number(cell)]
    steps = {a - b for a, b in pairwise(numbers)}
    return len(numbers) == len(cells) > 2 and len(steps) == 1 and steps.pop() > 1
