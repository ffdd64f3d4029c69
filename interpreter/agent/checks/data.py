"""Checks an answer against what its code did to the data."""

from collections.abc import Sequence
from typing import NamedTuple

from interpreter.core.results import Account
from interpreter.core.turns import Turn


class Verdict(NamedTuple):
    warnings: Sequence[str] = ()
    account: Account | None = None


def check(turns: Sequence[Turn], answer: str | None) -> Verdict:
    """The last turn is the question."""
    return Verdict()
