"""Finds a statement's opening and closing balances, where they stand among its amounts."""

import itertools
from typing import Any

import numpy as np

_COLUMNS_TO_TRY, _ROWS_TO_TRY = 6, 200
_ENOUGH_BITS = 13


def find(amounts: Any, has_gaps: Any) -> list[int]:
    """The running balance proves them: neither moves it."""
    count = len(has_gaps)
    if count < 4:
        return []
    for amount, balance in itertools.permutations(amounts[:_COLUMNS_TO_TRY], 2):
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
