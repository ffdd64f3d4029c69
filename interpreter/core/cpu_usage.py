"""Knows how many cores callers are using, so that background work can wait for a free one."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from interpreter.core.threads import after_fork

ALL_CORES = math.inf
CORES_OF_A_SANDBOX = 2
"""What one at work is taken to need, with its back end's share and our own."""

# The pauses within a question, and before a short script exits, are briefer than this.
_SECONDS_TO_SETTLE = 0.2

_claims: dict[object, float] = {}
_last_ended = 0.0


@contextmanager
def using(cores: float) -> Iterator[None]:
    global _last_ended
    _claims[claim := object()] = cores
    try:
        yield
    finally:
        _last_ended = time.monotonic()
        _claims.pop(claim, None)


def leaves_a_core(among: float) -> bool:
    is_settled = time.monotonic() - _last_ended > _SECONDS_TO_SETTLE
    return is_settled and sum(_claims.copy().values()) < among


after_fork(_claims.clear)
