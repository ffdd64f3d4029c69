"""Finds a statement's opening and closing balances, where they stand among its amounts."""

import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

_COLUMNS_TO_TRY, _ROWS_TO_TRY = 6, 200
_ENOUGH_BITS, _LONGEST_STATEMENT = 13, 20_000

Namer = Callable[[int], str]


def find(amounts: dict[str, Any], has_gaps: Any, name: Namer | None) -> list[int]:
    """`name` gives a row's label, if the rows are dated."""
    columns = dict(itertools.islice(amounts.items(), _COLUMNS_TO_TRY))
    found = _at_the_ends(list(columns.values()), has_gaps)
    if name and len(has_gaps) <= _LONGEST_STATEMENT:
        words = [
            set(re.findall(r"[^\W\d_]{4,}", name(row).casefold())) for row in range(len(has_gaps))
        ]
        found += _named_for_the_balance(columns, words) or _named_like_the_first(columns, words)
    return sorted({*found})


def _named_for_the_balance(columns: dict[str, Any], words: list[set[str]]) -> list[int]:
    """Rows whose label has the name of a running balance's column, and that only state it."""
    for header, balance in columns.items():
        own = set(re.findall(r"[^\W\d_]{4,}", header.casefold()))
        others = np.array([each for each in columns.values() if each is not balance]).reshape(
            -1, len(words)
        )
        states_it = (np.isnan(others) | (others == balance) | np.isnan(balance)).all(axis=0)
        rows = [row for row, said in enumerate(words) if said & own and states_it[row]]
        steps = abs(np.diff(balance))
        moves = (abs(abs(others[:, part]) - steps) < 0.006 for part in (slice(1, None), slice(-1)))
        if rows and max(each.any(axis=0).sum() for each in moves) > np.count_nonzero(steps > 0) / 2:
            return rows
    return []


def _named_like_the_first(columns: dict[str, Any], words: list[set[str]]) -> list[int]:
    """With no running balance: rows that share a word with the first, and are the sum so far."""
    endings = {word[-5:] for word in words[0]}
    rows = [row for row, said in enumerate(words) if endings & {word[-5:] for word in said}]
    for amount in columns.values() if 1 < len(rows) <= len(words) - 2 else ():
        moves = np.nan_to_num(amount)
        moves[rows[1:]] = 0
        if moves.min() < 0 and _agree(amount[rows], np.cumsum(moves)[rows]):
            return rows
    return []


def _at_the_ends(amounts: list[Any], has_gaps: Any) -> list[int]:
    """The running balance proves them: neither moves it."""
    count = len(has_gaps)
    if count < 4:
        return []
    for amount, balance in itertools.permutations(amounts, 2):
        for step in (1, -1):  # the newest may come first
            opens, closes = _ends(amount[::step], balance[::step], has_gaps[::step])
            if opens or closes:
                return sorted([0, count - 1][::step][not opens : 1 + closes])
    return []


def _ends(amount: Any, balance: Any, has_gaps: Any) -> tuple[bool, bool]:
    moves, sums = amount[1:-1][:_ROWS_TO_TRY], balance[1:-1][:_ROWS_TO_TRY]
    if not moves.any() or not _agree(moves[1:], np.diff(sums)):
        return False, False
    closes = _agree(amount[-1], balance[-2]) and not _agree(balance[-1], balance[-2] + amount[-1])
    # Alone it may be a first deposit, or the first of a running total.
    opens = _agree(amount[0], balance[1] - amount[1]) and bool(closes or has_gaps[0])
    # Small numbers agree by chance.
    agreeing = np.round(
        abs(np.array([*moves[1:], *amount[:1][:opens], *amount[-1:][:closes]])) * 100
    )
    unit = max(np.gcd.reduce(agreeing.astype(np.int64)), 1)
    is_no_chance = np.log2(agreeing / unit + 1).sum() + 3 * (opens and closes) >= _ENOUGH_BITS
    return (opens, closes) if is_no_chance else (False, False)


def _agree(one: Any, other: Any) -> bool:
    return bool(np.all(abs(one - other) < 0.006))
