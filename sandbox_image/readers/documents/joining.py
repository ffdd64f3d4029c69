"""Joins the parts of a table that goes on from page to page."""

import re
import statistics
from collections import defaultdict
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from ..plan import Doubt, SetAside
from ..tables.sheet import Area
from ..wording import joined
from .layout import Line, Page, Part, is_figure, is_number
from .rows import reach

_MOST_LINES_ABOVE = 8


@dataclass
class Run:
    """The rows of a part that count."""

    part: Part
    start: int
    end: int
    wraps: bool = False
    """Whether its first row is the rest of the last one on the page before."""

    @property
    def rows(self) -> list[list[str]]:
        return self.part.rows[self.start : self.end]


@dataclass
class Chain:
    runs: list[Run]
    caption: Line | None
    set_aside: list[SetAside] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def pages(self) -> list[Page]:
        return [run.part.page for run in self.runs]

    def geometry(self) -> tuple[list[tuple[int, int, list[float], list[float]]], list[Area]]:
        """As `into_cells` takes it."""
        parts, merged, first = [], [], 0
        for run in (each for each in self.runs if each.rows):
            first -= run.wraps
            parts.append(
                (run.part.page.number, first, run.part.xs, run.part.ys[run.start : run.end + 1])
            )
            shift = first - run.start
            merged += [
                area._replace(top=area.top + shift, bottom=min(area.bottom, run.end - 1) + shift)
                for area in run.part.merged
                if run.start + run.wraps <= area.top < run.end
            ]
            first += run.end - run.start
        return parts, merged


def without_page_numbers(pages: list[Page]) -> list[Page]:
    """A first or last line that recurs with only the page's number changed is in no table."""
    seen = defaultdict(list)
    for page in pages:
        for line in {*page.lines[:2], *page.lines[-2:]}:
            for number in re.finditer(r"(?<![\d.,])\d{1,4}(?![\d.,])", line.text):
                rest = line.text[: number.start()], line.text[number.end() :]
                seen[rest, int(number[0]) - page.number].append((page.number, line))
    running = defaultdict(list)
    for number, line in (each for group in seen.values() if len(group) > 1 for each in group):
        if len(line.figures) < 2 or not any(is_number(each.text) for each in line.figures[1:]):
            running[number].append(line)
    return [
        replace(
            page, words=[w for w in page.words if all(abs(w.y - n.y) > n.size / 2 for n in own)]
        )
        if (own := running[page.number])
        else page
        for page in pages
    ]


def chains(parts: list[Part]) -> list[Chain]:
    """`parts` are in the order of reading."""
    found: list[Chain] = []
    for part in parts:
        # Scraps, such as a page's letterhead, may stand between two parts.
        open_ones = []
        for chain in reversed(found):
            if chain.pages[-1].number < part.page.number - 1:
                break
            open_ones += [chain] * (chain.pages[-1].number == part.page.number - 1)
            if _is_convincing(chain) and (open_ones or len(chain.runs[-1].rows) > 5):
                break
        own = Chain([Run(part, 0, len(part.rows))], _caption(part))
        if not any(_extend(chain, own) for chain in open_ones):
            found.append(own)
    return list(filter(_is_convincing, found))


def _is_convincing(chain: Chain) -> bool:
    return any(run.part.is_convincing for run in chain.runs)


def _above(part: Part) -> list[Line]:
    return [line for line in part.page.lines if line.y < part.ys[0]]


def _caption(part: Part) -> Line | None:
    lines = _above(part)
    if not lines or part.ys[0] - lines[-1].y > 4 * lines[-1].size:
        return None
    line = lines[-1]
    ends_a_paragraph = len(lines) > 1 and line.y - lines[-2].y < 1.5 * line.size
    is_prose = ends_a_paragraph and (len(lines[-2].text) > 60 or line.text[0].islower())
    is_brief = len(line.text) < 120 and not line.figures and len(line.phrases) < 3
    return line if is_brief and not is_prose else None


def _extend(chain: Chain, following: Chain) -> bool:
    first, last, part = chain.runs[0].part, chain.runs[-1].part, following.runs[0].part
    repeated = _repeated_rows(first, part)
    if not repeated or len(part.xs) != len(last.xs):
        if not (fitted := _fitted(part, last)):
            return False
        part, repeated = fitted, _repeated_rows(first, fitted)
        if not repeated and not (_is_convincing(chain) and _goes_on(chain, part)):
            return False
    if _is_another(chain, following):
        page = last.page.number
        said = f"It has the same columns as the table on page {page}, and may be more of that."
        following.doubts.append(Doubt(f"{said} If so, join them with pd.concat."))
        return False
    run = Run(part, repeated, len(part.rows))
    _leave_out_carried_sums(chain, run)
    before = chain.runs[-1].rows
    if run.rows and before and any(map(is_figure, before[-1])):
        row = run.rows[0]
        is_text = not row[0] and not any(map(is_figure, row))
        run.wraps = is_text and not any(
            a and is_figure(b) for a, b in zip(row, before[-1], strict=True)
        )
    chain.runs.append(run)
    return True


def _repeated_rows(first: Part, part: Part) -> int:
    """How many rows of the header it has again."""
    likeness = 0.85 if isinstance(part.page.source, str) else 1  # OCR may misread a letter
    count = 0
    for ours, theirs in zip(first.rows[:5], part.rows, strict=False):
        is_alike = SequenceMatcher(None, joined(ours), joined(theirs)).ratio() >= likeness
        is_a_name = not any(map(is_figure, ours)) if count else True
        if not is_alike or not is_a_name or (likeness < 1 and any(map(is_number, ours))):
            break
        count += 1
    while count and sum(map(bool, part.rows[count - 1])) < 2:  # a heading is not the header
        count -= 1
    return count


def _fitted(part: Part, last: Part) -> Part | None:
    """In the columns of the page before, of which it may leave some empty."""
    if part.is_ruled:
        is_alike = len(part.xs) == len(last.xs) and all(
            abs(a - part.xs[0] - b + last.xs[0]) < part.page.size
            for a, b in zip(part.xs, last.xs, strict=True)
        )
        return part if is_alike else None
    xs = [min(part.xs[0], last.xs[0]), *last.xs[1:-1], max(part.xs[-1], last.xs[-1])]
    places = defaultdict(set)
    for phrase in (each for line in part.page.lines for each in line.phrases if part.holds(each)):
        if len({*reach(phrase, part.xs)}) == 1:
            places[reach(phrase, part.xs)[0]].add(
                reach(phrase._replace(left=phrase.x, right=phrase.x), xs)[0]
            )
    columns = {own: min(theirs) for own, theirs in places.items() if len(theirs) == 1}
    if len({*columns.values()}) < len(part.xs) - 1:
        return part if len(part.xs) == len(xs) and part.is_convincing else None
    if len(part.xs) == len(xs):
        return part
    merged = [a._replace(left=columns[a.left], right=columns[a.right]) for a in part.merged]
    for own, theirs in columns.items():  # its own text may be wider
        if columns.get(own + 1) == theirs + 1:
            xs[theirs + 1] = part.xs[own + 1]
    return replace(part, xs=xs, merged=merged) if xs == sorted(xs) else None


def _goes_on(chain: Chain, part: Part) -> bool:
    """With no header: whether it has figures and words where the rows before have them."""
    before = [row for run in chain.runs[-2:] for row in run.rows][1:]
    rows = [row for row in part.rows if sum(map(bool, row)) > 1]
    if not before or not rows:
        return False
    has_figures = any(is_figure(cell) for row in before for cell in row)
    if not (any(map(is_figure, rows[0])) if has_figures else part.is_ruled):
        return False
    for ours, theirs in zip(zip(*before, strict=True), zip(*rows, strict=True), strict=True):
        shares = [
            statistics.fmean(map(is_figure, c)) for e in (ours, theirs) if (c := [*filter(None, e)])
        ]
        if shares and max(shares) - min(shares) > 0.7:
            return False
    return True


def _is_another(chain: Chain, following: Chain) -> bool:
    """Whether it has a caption of its own, or text before it."""
    known = {re.sub(r"\d", "", line.text) for page in chain.pages[-2:] for line in page.lines}
    new = [n for n in _above(following.runs[0].part) if re.sub(r"\d", "", n.text) not in known]
    ours, theirs = chain.caption, following.caption
    if len(new) > _MOST_LINES_ABOVE or sum(len(line.phrases[0].text) > 70 for line in new) > 1:
        return True
    if not ours or not theirs or abs(ours.size - theirs.size) > 0.05 * ours.size:
        return False
    is_on_both = any(line.text == theirs.text for line in chain.pages[-1].lines)
    is_restated = theirs.text.startswith(ours.text) or ours.text.startswith(
        theirs.text.split("(")[0]
    )
    return not (is_on_both or is_restated)


def _amounts(row: list[str]) -> dict[int, int]:
    """By column, in their smallest unit."""
    return {
        at: int(re.sub(r"\D", "", cell)) * (-1 if re.search("[-−–(]", cell) else 1)
        for at, cell in enumerate(row)
        if is_number(cell)
    }


def _leave_out_carried_sums(chain: Chain, run: Run) -> None:
    last = chain.runs[-1]
    rows = [row for each in chain.runs for row in each.rows]
    if len(rows) < 4 or not last.rows:
        return
    foot, head = rows[-1], run.rows[0] if run.rows else []
    # The same sum on both sides, in rows that lack the date or number which the others have.
    are_keyed = sum(is_figure(row[0]) for row in rows) > 0.8 * (len(rows) - 2)
    is_a_pair = bool(_amounts(foot)) and _amounts(foot) == _amounts(head)
    is_a_pair = is_a_pair and are_keyed and not is_figure(foot[0]) and not is_figure(head[0])
    if is_a_pair or _is_carried(foot, rows[:-1]):
        last.end -= 1
        rows.pop()
        chain.set_aside.append(SetAside(f"page {last.part.page.number}", "header", joined(foot)))
    if is_a_pair or _is_carried(head, rows):
        run.start += 1
        chain.set_aside.append(SetAside(f"page {run.part.page.number}", "header", joined(head)))


def _is_carried(row: list[str], before: list[list[str]]) -> bool:
    """Whether it only restates the running balance, or the sums so far."""
    own, earlier = _amounts(row), list(filter(None, map(_amounts, before)))
    if not own or not earlier:
        return False

    def restates(column: int, amount: int) -> bool:
        above = [each[column] for each in earlier if column in each]
        is_a_sum = len(above) > 2 and amount == sum(above) and abs(amount) > 99
        if is_a_sum or len(above) < 2 or amount != above[-1]:
            return is_a_sum
        moves = {abs(value) for at, value in earlier[-1].items() if at != column}
        return len(own) < len(earlier[-1]) and (
            abs(above[-1] - above[-2]) in moves
            or (len(own) == 1 and column == len(row) - 1 and above[-1] != above[-2])
        )

    return all(restates(column, amount) for column, amount in own.items())
