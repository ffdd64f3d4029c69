"""Finds tables by how their text lines up. Each grows from its fullest line."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from ..tables.sheet import Area
from . import rows
from .layout import Line, Page, Part, Word, is_number, lines_of

Span = tuple[float, float]

_WIDEST_STEP, _MOST_LINES_BETWEEN = 4.5, 6
"""In sizes of type, from line to line, and in lines with no figures, from row to row."""


def find(page: Page, taken: list[Part]) -> list[Part]:
    found = []
    free = [word for word in page.words if not any(part.holds(word) for part in taken)]
    waiting = list(_text_columns(lines_of(free, page.down), free, page))
    while waiting:
        lines = waiting.pop()
        seeds = [at for at, line in enumerate(lines) if len(line.phrases) > 1]
        if not seeds:
            continue
        seed = max(seeds, key=lambda at: (bool(lines[at].figures), len(lines[at].phrases)))
        block = _Block(lines, seed)
        waiting += [lines[: block.start], lines[block.end :]]
        if part := block.part(page):
            found.append(part)
    return found


def _text_columns(lines: list[Line], words: list[Word], page: Page) -> Iterator[list[Line]]:
    """A page that is set in two columns is taken one at a time."""
    if not lines:
        return
    left, right = min(word.left for word in words), max(word.right for word in words)
    middle = (left + right) / 2

    def is_prose(phrase: Word) -> bool:
        return phrase.right - phrase.left > 0.4 * (right - left) and len(phrase.text) > 25

    rest: list[Line] = []
    for crosses, group in groupby(
        lines, lambda n: any(p.left < middle < p.right for p in n.phrases)
    ):
        band = list(group)
        sides = [[p for n in band for p in n.phrases if (p.x > middle) == side] for side in (0, 1)]
        if crosses or min(sum(map(is_prose, side)) for side in sides) < 2:
            rest += band
            continue
        yield rest
        yield from (lines_of(side, page.down) for side in sides)
        rest = []
    yield rest


def _touched(columns: list[Span], phrase: Word) -> list[int]:
    return [at for at, (a, b) in enumerate(columns) if a < phrase.right and phrase.left < b]


class _Block:
    def __init__(self, lines: list[Line], seed: int) -> None:
        self._lines, self.start, self.end = lines, seed, seed + 1
        self._columns = [(each.left, each.right) for each in lines[seed].phrases]
        self._has_figures = bool(lines[seed].figures)
        self._amounts = [(e.left, e.right) for e in lines[seed].figures if is_number(e.text)]
        self.end = self._grow(seed, 1) + 1
        self.start = self._grow(seed, -1)
        self._add_the_header()
        self._add_the_last_lines()

    def _step(self, at: int) -> float:
        """From the line before."""
        above, line = self._lines[at - 1], self._lines[at]
        return (line.y - above.y) / min(line.size, above.size)

    def _spanning(self, line: Line) -> list[Word]:
        return [each for each in line.phrases if len(_touched(self._columns, each)) > 1]

    def _is_a_row(self, line: Line) -> bool:
        spanning = self._spanning(line)
        places = [at for each in line.phrases for at in _touched(self._columns, each)]
        if not self._has_figures:
            return not spanning and len({*places}) == len(line.phrases) > 1
        aligned = [e for e in line.figures if e not in spanning and _touched(self._columns, e)]
        if len(line.phrases) == 1:
            return any(_touched(self._amounts, each) for each in aligned)
        is_crowded = len(places) - len({*places}) > 1
        is_astray = any(
            is_number(each.text) or _touched(self._amounts[-1:], each) for each in spanning
        )
        return bool(aligned) and not (is_crowded or is_astray or self._is_a_header(line))

    def _is_a_header(self, line: Line) -> bool:
        """Whether it has words or years where the rows have amounts."""
        above = [each for each in line.phrases[1:] if _touched(self._amounts, each)]
        words = [each for each in above if len(each.text) > 3 and not is_number(each.text)]
        return bool(words) and not any(is_number(each.text) for each in above + line.phrases[-1:])

    def _grow(self, last: int, way: int) -> int:
        """Give the furthest row in that direction."""
        at, spanning = last + way, 0
        while 0 <= at < len(self._lines) and abs(at - last) <= _MOST_LINES_BETWEEN:
            line, step = self._lines[at], self._step(max(at, at - way))
            if step > _WIDEST_STEP:
                break
            if self._is_a_row(line):
                for each in self._lines[min(at, last) : max(at, last) + 1]:
                    self._widen(each)
                last, spanning = at, 0
            elif self._is_a_header(line):
                # A word in place of an amount is data if it stands among the rows.
                beyond = self._lines[at + way] if 0 <= at + way < len(self._lines) else None
                is_among = beyond and self._is_a_row(beyond) and abs(at - last) == 1
                if not is_among or max(step, self._step(max(at, at + way))) > 1.3 * min(
                    step, self._step(max(at, at + way))
                ):
                    break
            elif (spanning := spanning + bool(self._spanning(line))) > 1:
                break
            at += way
        return last

    def _widen(self, line: Line) -> None:
        for phrase in line.phrases:
            touched = _touched(self._columns, phrase)
            if len(touched) == 1:
                left, right = self._columns[touched[0]]
                self._columns[touched[0]] = min(left, phrase.left), max(right, phrase.right)
            elif not touched and (len(line.phrases) > 1):
                self._columns = sorted([*self._columns, (phrase.left, phrase.right)])

    def _add_the_header(self) -> None:
        """And any headings between it and the first row."""
        self._body, top, has_names = self.start, self.start, not self._has_figures
        while top and self._body - top < 8:
            line, step = self._lines[top - 1], self._step(top)
            is_at_the_left = line.phrases[0].left < self._columns[0][1]
            is_lone = len(line.phrases) == 1
            if step > (2.2 if has_names else _WIDEST_STEP) or (has_names and line.figures):
                break
            if is_lone and has_names and (step > 1.7 or (is_at_the_left and step > 1.1)):
                break
            if is_at_the_left and _touched(self._columns[1:], line.phrases[0]) and has_names:
                break
            if not has_names and self._body - top > 2:
                break
            top -= 1
            if not is_lone or has_names:
                self.start, has_names = top, True
        for line in reversed(self._lines[self.start : self._body]):
            # A name that stands between two columns is that of both.
            if len(line.phrases) >= len(self._columns) - 1:
                self._widen(line)
        self._join_names_to_their_columns()

    def _join_names_to_their_columns(self) -> None:
        """A name may be set flush left, and its numbers flush right."""

        def filled(lines: list[Line]) -> set[int]:
            return {at for n in lines for p in n.phrases for at in _touched(self._columns, p)}

        for at in reversed(range(len(self._columns) - 1)):
            named = filled(self._lines[self.start : self._body])
            used = filled(self._lines[self._body : self.end])
            if at in named - used and at + 1 in used - named:
                self._columns[at : at + 2] = [(self._columns[at][0], self._columns[at + 1][1])]
        for at in reversed(range(len(self._columns) - 1)):
            named = filled(self._lines[self.start : self._body])
            used = filled(self._lines[self._body : self.end])
            if at in used - named and at + 1 in named - used:
                self._columns[at : at + 2] = [(self._columns[at][0], self._columns[at + 1][1])]

    def _add_the_last_lines(self) -> None:
        """The last row's text may wrap."""
        steps = [self._step(at) for at in range(self._body + 1, self.end)] or [1.4]
        while self.end < len(self._lines):
            line, step = self._lines[self.end], self._step(self.end)
            is_at_the_left = line.phrases[0].left < self._columns[0][1]
            if line.figures or self._spanning(line) or step > min(min(steps) + 0.15, 1.6):
                return
            if is_at_the_left and step > max(steps) - 0.15 and not line.text[0].islower():
                return
            self.end += 1
            self._widen(line)

    def part(self, page: Page) -> Part | None:
        lines, columns = self._lines[self.start : self.end], self._columns
        if len(columns) < 2:
            return None
        phrases = [each for line in lines for each in line.phrases]
        xs = [(a[1] + b[0]) / 2 for a, b in pairwise(columns)]
        xs = [min(p.left for p in phrases) - 1, *xs, max(p.right for p in phrases) + 1]
        width = xs[-1] - xs[0]
        rules = [r.at for r in page.across if min(r.end, xs[-1]) - max(r.start, xs[0]) > width / 2]
        groups = rows.group(lines, self._body - self.start, xs, rules)
        ys = [(above[-1].y + below[0].y) / 2 for above, below in pairwise(groups)]
        ys = [lines[0].y - lines[0].size / 2, *ys, lines[-1].y + lines[-1].size / 2]
        merged = [area for at, group in enumerate(groups) for area in _merged(at, group, xs)]
        part = Part(page, xs, ys, merged)
        if any(part.holds(each) and each.size > 2 * page.size for each in page.curves):
            return None
        ruled = sum(ys[0] - page.size < at < ys[-1] + page.size for at in rules)
        part.is_convincing = _is_convincing(part.rows, self._body > self.start, ruled > 1)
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
    numeric = [each for each in columns[1:] if sum(map(is_number, each)) > 0.6 * len(each)]
    if not numeric:
        is_brief = all(sum(map(len, each)) < 30 * len(each) for each in columns)
        is_wide = sum(len(each) > 0.8 * len(body) and max(map(len, each)) > 2 for each in columns)
        return len(body) > 2 and (is_wide > 1 if has_rules else is_wide > 2 and is_brief)
    if has_a_header or len(numeric) > 1 or not all(map(str.isdecimal, columns[-1])):
        return True
    return list(map(int, columns[-1])) != sorted(map(int, columns[-1]))
