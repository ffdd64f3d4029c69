"""Caps how many sandboxes there are, serves callers in order, and evicts idle ones to make room.

There are no locks, since garbage collection may free a slot from any thread at any moment. None is
needed: only the first in line takes a slot.
"""

import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import TypeVar

from interpreter.core.errors import SandboxError
from interpreter.core.threads import POLL_SECONDS

_T = TypeVar("_T")


@dataclass(eq=False)
class Share:
    """A lower cap for a group of holders."""

    size: int


@dataclass(eq=False)
class Holder:
    """Whoever has a sandbox, or is in line for one."""

    evict: Callable[[], bool] = lambda: False
    """Closes its sandbox, or returns False if that is in use after all."""
    evictable_from: float = math.inf
    """By `time.monotonic`. The earliest is evicted first."""
    share: Share | None = None


@dataclass(eq=False)
class Slot:
    """Taken before a sandbox is started, and freed once it is gone."""

    limiter: "Limiter"
    holder: Holder
    is_closing: bool = False

    def free(self) -> None:
        self.limiter.taken.discard(self)
        self.limiter.wake_the_first()


class Limiter:
    def __init__(self) -> None:
        self.taken: set[Slot] = set()
        self.line: list[SimpleQueue[None]] = []
        """For each caller that is waiting, a queue that wakes it."""

    def is_full(self, limit: int) -> bool:
        return len(self.taken) >= limit

    def has_used_its_share(self, holder: Holder) -> bool:
        return holder.share is not None and len(self._held_by(holder.share)) >= holder.share.size

    def acquire(
        self,
        holder: Holder,
        limit: int,
        gives_up: Callable[[], bool],
        take_spare: Callable[[], _T | None],
    ) -> _T | Slot:
        """When it is the holder's turn: a spare, which has a slot already, or else a new slot."""
        self.line.append(wake_up := SimpleQueue[None]())
        has_waited = False
        try:
            while True:
                if self.line[0] is wake_up:
                    if found := self._try(holder, limit, take_spare):
                        return found
                    if has_waited:
                        self._make_room(holder, limit)
                with contextlib.suppress(Empty):
                    wake_up.get(timeout=POLL_SECONDS)
                    continue
                if gives_up():
                    raise SandboxError(
                        f"The wait for one of {limit} sandboxes was given up. "
                        "Close a conversation, or raise max_sandboxes."
                    )
                has_waited = True
        finally:
            self.line.remove(wake_up)
            self.wake_the_first()

    def wake_the_first(self) -> None:
        for wake_up in self.line[:1]:
            wake_up.put(None)

    def wait_for_removals(self, deadline: float) -> None:
        while any(slot.is_closing for slot in self.taken.copy()) and time.monotonic() < deadline:
            time.sleep(0.002)

    def _try(
        self, holder: Holder, limit: int, take_spare: Callable[[], _T | None]
    ) -> _T | Slot | None:
        if self.has_used_its_share(holder):
            return None
        if (spare := take_spare()) or self.is_full(limit):
            return spare
        self.taken.add(slot := Slot(self, holder))
        return slot

    def _make_room(self, caller: Holder, limit: int) -> None:
        """Or conversations that were left open could keep everybody else waiting."""
        slots = self.taken.copy()
        if caller.share and self.has_used_its_share(caller):
            slots, limit = self._held_by(caller.share), caller.share.size
        holders = [slot.holder for slot in slots if not slot.is_closing]
        if len(holders) >= limit:
            for holder in sorted(holders, key=lambda each: each.evictable_from):
                if holder.evictable_from <= time.monotonic() and holder.evict():
                    return

    def _held_by(self, share: Share) -> set[Slot]:
        return {slot for slot in self.taken.copy() if slot.holder.share is share}
