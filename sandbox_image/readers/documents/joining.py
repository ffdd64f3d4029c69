"""Joins the parts of a table that goes on from page to page."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import pairwise

from ..plan import Doubt, SetAside
from ..tables.sheet import Area
from ..wording import joined
from .layout import Line, Page, Part, is_figure, is_number
from .rows import reach
from .running import amounts, is_carried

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


def chains(parts: list[Part]) -> list[Chain]:
    """`parts` are in the order of reading."""
    found: list[Chain] = []
    for part in parts:
        own = Chain([Run(part, 0, len(part.rows))], _caption(part))
        if not any(_extend(chain, own) for chain in _open_chains(found, part.page.number)):
            found.append(own)
    return list(filter(_is_convincing, found))


def _open_chains(found: list[Chain], page: int) -> Iterator[Chain]:
    """Those that may go on. A letterhead or a box of details may stand between two parts."""
    for chain in reversed(found):
        if chain.pages[-1].number < page - 1:
            return
        yield chain
        if _is_convincing(chain) and sum(len(run.rows) for run in chain.runs) > 5:
            return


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
    part = _with_its_header_apart(part, first)
    repeated = _repeated_rows(first, part)
    if not repeated or len(part.xs) != len(last.xs):
        fitted = _fitted(part, last)
        repeated = _repeated_rows(first, fitted) if fitted else 0
        if not fitted or not (repeated or (_is_convincing(chain) and _goes_on(chain, fitted))):
            if part.page is not last.page and _looks_like_more(chain, part):
                _doubt_the_end(chain, following)
            return False
        part = fitted
    if part.page is last.page:  # only a remark or a gap may have parted them
        if repeated or part.is_ruled or not 0 < part.ys[0] - last.ys[-1] < 10 * part.page.size:
            return False
        if _lines_between(last, part):
            _doubt_the_end(chain, following)
            return False
    elif _is_another(chain, following):
        _doubt_the_end(chain, following)
        return False
    run = Run(part, repeated, len(part.rows))
    if part.page is not last.page:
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


def _lines_between(upper: Part, lower: Part) -> list[Line]:
    return [line for line in _above(lower) if line.y > upper.ys[-1]]


def _looks_like_more(chain: Chain, part: Part) -> bool:
    """Whether it has no header of its own, or nearly the same one."""
    ours, theirs = joined(chain.runs[0].rows[0]), joined(part.rows[0])
    is_alike = SequenceMatcher(None, ours, theirs).ratio() > 0.8
    is_as_wide = abs(len(part.xs) - len(chain.runs[-1].part.xs)) < 2
    return is_alike or (is_as_wide and len(part.xs) > 3 and any(map(is_number, part.rows[0])))


def _doubt_the_end(chain: Chain, following: Chain) -> None:
    """Either table alone would give too small a sum."""
    if _is_convincing(chain):
        pages = [each.pages[-1].number for each in (chain, following)]
        said = (
            "Rows like its own are on page {}, and are not in it. If they belong to it, add them."
        )
        chain.doubts.append(Doubt(said.format(pages[1])))
        following.doubts.append(Doubt(said.format(pages[0])))


def _with_its_header_apart(part: Part, first: Part) -> Part:
    """The rest of the last page's last row may stand right below it."""
    names = sorted(joined(first.rows[0]).split())
    for above, below in pairwise(n for n in part.page.lines if part.ys[0] < n.y < part.ys[1]):
        edge = (above.y + below.y) / 2
        upper = replace(part, ys=[part.ys[0], edge], merged=[])
        if sorted(joined(upper.rows[0]).split()) == names:
            merged = [a._replace(top=a.top + 1, bottom=a.bottom + 1) for a in part.merged if a.top]
            return replace(part, ys=[*upper.ys, *part.ys[1:]], merged=merged)
    return part


def _repeated_rows(first: Part, part: Part) -> int:
    """How many rows of the header it has again."""
    likeness = 0.85 if isinstance(part.page.source, str) else 1  # OCR may misread a letter
    count = 0
    for ours, theirs in zip(first.rows[:5], part.rows, strict=False):
        is_alike = SequenceMatcher(None, joined(ours), joined(theirs)).ratio() >= likeness
        is_data = any(map(is_figure if count else is_number, ours))
        if not is_alike or is_data:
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


def _leave_out_carried_sums(chain: Chain, run: Run) -> None:
    last = chain.runs[-1]
    rows = [row for each in chain.runs for row in each.rows]
    if len(rows) < 4 or not last.rows:
        return
    foot, head = rows[-1], run.rows[0] if run.rows else []
    # The same sum on both sides, in rows that lack the date or number which the others have.
    are_keyed = sum(is_figure(row[0]) for row in rows) > 0.8 * (len(rows) - 2)
    is_a_pair = bool(amounts(foot)) and amounts(foot) == amounts(head)
    is_a_pair = is_a_pair and are_keyed and not is_figure(foot[0]) and not is_figure(head[0])
    if is_a_pair or is_carried(foot, rows[:-1]):
        last.end -= 1
        rows.pop()
        chain.set_aside.append(SetAside(f"page {last.part.page.number}", "header", joined(foot)))
    if is_a_pair or is_carried(head, rows):
        run.start += 1
        chain.set_aside.append(SetAside(f"page {run.part.page.number}", "header", joined(head)))
