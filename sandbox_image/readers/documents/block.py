"""Grows a table with no rules from one of its lines, as far as the text lines up."""

from ..tables.cells import NO_NUMBER
from .layout import Line, Word, is_number

Span = tuple[float, float]

_WIDEST_STEP, _MOST_LINES_BETWEEN = 4.5, 6
"""In sizes of type, from line to line, and in lines with no figures, from row to row."""


def _touched(columns: list[Span], phrase: Word) -> list[int]:
    return [at for at, (a, b) in enumerate(columns) if a < phrase.right and phrase.left < b]


class Block:
    """Its header is from `start` to `body`, and its rows from there to `end`."""

    def __init__(self, lines: list[Line], seed: int) -> None:
        self.lines, self.start, self.end = lines, seed, seed + 1
        self.columns = [(each.left, each.right) for each in lines[seed].phrases]
        self._has_figures = bool(lines[seed].figures)
        self._amounts = [(e.left, e.right) for e in lines[seed].figures if is_number(e.text)]
        self.end = self._grow(seed, 1) + 1
        self.start = self._grow(seed, -1)
        self._add_the_header()
        self._add_the_last_lines()

    def _step(self, at: int) -> float:
        """From the line before."""
        above, line = self.lines[at - 1], self.lines[at]
        return (line.y - above.y) / min(line.size, above.size)

    def _spanning(self, line: Line) -> list[Word]:
        return [each for each in line.phrases if len(_touched(self.columns, each)) > 1]

    def _is_a_row(self, line: Line) -> bool:
        spanning = self._spanning(line)
        places = [at for each in line.phrases for at in _touched(self.columns, each)]
        if not self._has_figures:
            return not spanning and len({*places}) == len(line.phrases) > 1
        values = line.figures + [each for each in line.phrases[1:] if each.text in NO_NUMBER]
        aligned = [e for e in values if e not in spanning and _touched(self.columns, e)]
        if len(line.phrases) == 1:
            return any(_touched(self._amounts, each) for each in aligned)
        is_crowded = len(places) - len({*places}) > 1
        is_astray = any(
            is_number(each.text) or _touched(self._amounts[-1:], each) for each in spanning
        )
        return bool(aligned) and not (is_crowded or is_astray or self._is_a_header(line))

    def _is_a_header(self, line: Line) -> bool:
        """Whether it has words or years where the rows have amounts."""
        above = [
            each
            for each in line.phrases
            if each.left > self.columns[0][1]
            and each.text not in NO_NUMBER
            and (
                _touched(self._amounts, each) or not (line.figures or _touched(self.columns, each))
            )
        ]
        words = [each for each in above if len(each.text) > 3 and not is_number(each.text)]
        marks = sum(each.text in NO_NUMBER for each in line.phrases)
        return (
            len(line.phrases) > 1
            and len(words) > marks
            and not any(is_number(each.text) for each in above + line.phrases[-1:])
        )

    def _grow(self, last: int, way: int) -> int:
        """Give the furthest row in that direction."""
        at, spanning = last + way, 0
        while 0 <= at < len(self.lines) and abs(at - last) <= _MOST_LINES_BETWEEN:
            line, step = self.lines[at], self._step(max(at, at - way))
            if step > _WIDEST_STEP:
                break
            if self._is_a_row(line):
                for each in self.lines[min(at, last) : max(at, last) + 1]:
                    self._widen(each)
                last, spanning = at, 0
            elif self._is_a_header(line):
                # A word in place of an amount is data if it stands among the rows.
                beyond = self.lines[at + way] if 0 <= at + way < len(self.lines) else None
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
            touched = _touched(self.columns, phrase)
            if len(touched) == 1:
                left, right = self.columns[touched[0]]
                self.columns[touched[0]] = min(left, phrase.left), max(right, phrase.right)
            elif not touched and (len(line.phrases) > 1):
                self.columns = sorted([*self.columns, (phrase.left, phrase.right)])

    def _add_the_header(self) -> None:
        """And any headings between it and the first row."""
        self.body, top, has_names = self.start, self.start, not self._has_figures
        while top and self.body - top < 8:
            line, step = self.lines[top - 1], self._step(top)
            is_at_the_left = line.phrases[0].left < self.columns[0][1]
            is_lone = len(line.phrases) == 1
            if step > (2.2 if has_names else _WIDEST_STEP) or (has_names and line.figures):
                break
            if is_lone and has_names and (step > 1.7 or (is_at_the_left and step > 1.1)):
                break
            if is_at_the_left and _touched(self.columns[1:], line.phrases[0]) and has_names:
                break
            if not has_names and self.body - top > 2:
                break
            top -= 1
            if not is_lone or has_names:
                self.start, has_names = top, True
        for line in reversed(self.lines[self.start : self.body]):
            # A name that stands between two columns is that of both.
            if len(line.phrases) >= len(self.columns) - 1:
                self._widen(line)
        self._join_names_to_their_columns()

    def _join_names_to_their_columns(self) -> None:
        """A name may be set flush left, and its numbers flush right."""

        def filled(lines: list[Line]) -> set[int]:
            return {at for n in lines for p in n.phrases for at in _touched(self.columns, p)}

        header = self.lines[self.start : self.body]
        names = [
            line for line in header if len(line.phrases) >= len(self.lines[self.body].phrases) - 1
        ]
        for name, values in ((0, 1), (1, 0)):
            for at in reversed(range(len(self.columns) - 1)):
                named = filled(names)
                used = filled(self.lines[self.body : self.end])
                if at + name in named - used and at + values in used - named:
                    self.columns[at : at + 2] = [(self.columns[at][0], self.columns[at + 1][1])]

    def _add_the_last_lines(self) -> None:
        """The last row's text may wrap."""
        steps = [self._step(at) for at in range(self.body + 1, self.end)] or [1.4]
        while self.end < len(self.lines):
            line, step = self.lines[self.end], self._step(self.end)
            is_at_the_left = line.phrases[0].left < self.columns[0][1]
            if line.figures or self._spanning(line) or step > min(min(steps) + 0.15, 1.6):
                return
            if is_at_the_left and step > max(steps) - 0.15 and not line.text[0].islower():
                return
            self.end += 1
            self._widen(line)
