"""Caps how many containers this process has, and lets callers in in the order that they came.

There are no locks, since garbage collection may free a seat from any thread at any moment. None is
needed: only the first in line takes a seat.
"""

import contextlib
import time
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import TypeVar

from interpreter.core.errors import SandboxError
from interpreter.core.threads import POLL_SECONDS, after_fork
from interpreter.sandbox.jobs import Holder

_T = TypeVar("_T")


class Seat:
    """Taken before a container is created, and freed once it is gone."""

    def __init__(self, holder: Holder) -> None:
        self.holder: Holder | None = holder
        """None while its container is being removed."""

    def free(self) -> None:
        _taken.discard(self)
        _ring_for_the_first()


_taken: set[Seat] = set()
_line: list[SimpleQueue[None]] = []  # each caller's bell


def are_all_taken(most: int) -> bool:
    return len(_taken) >= most


def is_anybody_waiting() -> bool:
    return bool(_line)


def wait_for(holder: Holder, most: int, ready_made: Callable[[], _T | None]) -> _T | Seat:
    """When it is the holder's turn: what is ready made, which has a seat already, or a new seat."""
    _line.append(bell := SimpleQueue[None]())
    has_waited = False
    try:
        while True:
            if _line[0] is bell:
                if found := ready_made():
                    return found
                if not are_all_taken(most):
                    _taken.add(seat := Seat(holder))
                    return seat
                if has_waited:
                    _make_room(most)
            with contextlib.suppress(Empty):
                bell.get(timeout=POLL_SECONDS)
                continue
            if not holder.is_waiting:
                raise SandboxError(
                    f"The wait for one of {most} sandboxes was given up. "
                    "Close a conversation, or raise max_sandboxes."
                )
            has_waited = True
    finally:
        _line.remove(bell)
        _ring_for_the_first()


def wait_for_removals(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while any(seat.holder is None for seat in _taken.copy()) and time.monotonic() < deadline:
        time.sleep(0.002)


def _make_room(most: int) -> None:
    """Or conversations that were left open could keep everybody else waiting."""
    holders = [holder for seat in _taken.copy() if (holder := seat.holder)]
    if len(holders) >= most:
        for holder in sorted(holders, key=lambda each: each.idle_since):
            if holder.give_way():
                return


def _ring_for_the_first() -> None:
    for bell in _line[:1]:
        bell.put(None)


def _forget_the_parents() -> None:
    _taken.clear()
    _line.clear()


after_fork(_forget_the_parents)
