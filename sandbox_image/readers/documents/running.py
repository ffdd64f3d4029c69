"""What a page has only because it is one: its number, and sums that are carried forward."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from .layout import Line, Page, is_number


def without_page_numbers(pages: list[Page]) -> list[Page]:
    """A first or last line that recurs with only the page's number changed is in no table."""
    seen = defaultdict(list)
    for page in pages:
        for line in {*page.lines[:2], *page.lines[-2:]}:
            for match in re.finditer(r"(?<![\d.,])\d{1,4}(?![\d.,])", line.text):
                rest = line.text[: match.start()], line.text[match.end() :]
                if _stands_apart(line, page):
                    seen[rest, int(match[0]) - page.number].append((page.number, line))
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


def _stands_apart(line: Line, page: Page) -> bool:
    """From the page's body, as a table's first or last row does not."""
    steps = [b.y - a.y for a, b in pairwise(page.lines)]
    at = page.lines.index(line)
    inward = steps[at:2] if at < 2 else steps[-2:at]
    return max(inward, default=0) > 1.2 * min(steps, default=0)


def amounts(row: list[str]) -> dict[int, int]:
    """By column, in their smallest unit."""
    return {
        at: int(re.sub(r"\D", "", cell)) * (-1 if re.search("[-−–(]", cell) else 1)
        for at, cell in enumerate(row)
        if is_number(cell)
    }


def is_carried(row: list[str], before: list[list[str]]) -> bool:
    """Whether it only restates the running balance, or the sums so far."""
    own, earlier = amounts(row), list(filter(None, map(amounts, before)))
    if not own or not earlier:
        return False

    def terms(column: int) -> list[int]:
        return [each[column] for each in earlier if column in each]

    sums = {at for at, amount in own.items() if terms(at) and amount == sum(terms(at))}
    balances = {
        at
        for at, amount in own.items()
        if len(above := terms(at)) > 1
        and amount == above[-1]
        and abs(amount - above[-2]) in {abs(v) for n, v in earlier[-1].items() if n != at}
    }
    is_no_chance = any(len(terms(at)) > 2 and abs(own[at]) > 99 for at in sums)
    is_bare = bool(balances) and len(own) < len(earlier[-1])
    return sums | balances == own.keys() and (is_no_chance or is_bare)
