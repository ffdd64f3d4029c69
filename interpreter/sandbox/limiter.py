"""Caps how many sandboxes there are, serves callers in order, and evicts idle ones to make room.

There are no locks, since garbage collection may free a slot from any thread at any moment. None is
needed: only the first in line takes a slot.
"""

import contextlib
import math
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from interpreter.core.errors import SandboxError
from interpreter.core.threads import POLL_SECONDS, unless_given_up

_SECONDS_FOR_REMOVALS = 60

_T = TypeVar("_T")
Line = list[SimpleQueue[None]]
"""For each caller that is waiting, a queue that wakes it."""


@dataclass(eq=False)
class Share:
    """A lower cap for a group of holders."""

    size: int
    leaves_the_spares: Callable[[], bool] = lambda: False
    """To others, for now."""
    line: Line = field(default_factory=list)
    """They wait here first, so that they hold nobody else back."""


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
    """Taken before a sandbox is started, and freed once the engine confirms that it is gone."""

    limiter: "Limiter"
    holder: Holder
    memory: int = 0
    """The sandbox's limit."""
    closing_since: float = math.inf

    @property
    def is_closing(self) -> bool:
        return self.closing_since < math.inf

    def mark_closing(self) -> None:
        self.closing_since = min(self.closing_since, time.monotonic())

    def free(self) -> None:
        self.limiter.is_stalled = False
        self.limiter.taken.discard(self)
        _wake_the_first(self.limiter.line)


class Limiter:
    def __init__(self) -> None:
        self.taken: set[Slot] = set()
        self.line: Line = []
        self.is_stalled = False
        """The engine has kept somebody waiting for a removal, so others need not wait as well."""
        self.memory = math.inf
        """What the sandboxes' limits may add up to."""

    def is_full(self, limit: int, memory: int = 0) -> bool:
        """Whether a sandbox with that much memory would be one too many."""
        return self._leave_no_room(limit, memory, self.taken.copy(), 1)

    def has_room_in(self, share: Share | None) -> bool:
        return not share or len(self._held_by(share)) < share.size

    def acquire(
        self,
        holder: Holder,
        limit: int,
        gives_up: Callable[[], bool],
        take_spare: Callable[[], _T | None],
        memory: int = 0,
    ) -> _T | Slot:
        """When it is the holder's turn: a spare, which has a slot already, or else a new slot."""
        with contextlib.ExitStack() as places:
            if share := holder.share:
                fill = partial(self._leave_no_room, share.size, 0)
                held = partial(self._held_by, share)
                evict = partial(_make_room, held, fill, share.line, gives_up)
                has_room = partial(self.has_room_in, share)
                places.enter_context(_first_in(share.line, has_room, evict, share.size, gives_up))
            fill = partial(self._leave_no_room, limit, memory)
            evict = partial(_make_room, self.taken.copy, fill, self.line, gives_up)
            take = partial(self._take, holder, limit, memory, take_spare)
            return places.enter_context(_first_in(self.line, take, evict, limit, gives_up))

    def wait_for_removals(self, deadline: float) -> None:
        while any(slot.is_closing for slot in self.taken.copy()) and time.monotonic() < deadline:
            time.sleep(0.002)

    def _take(
        self, holder: Holder, limit: int, memory: int, take_spare: Callable[[], _T | None]
    ) -> _T | Slot | None:
        if (spare := take_spare()) or self.is_full(limit, memory):
            return spare
        self.taken.add(slot := Slot(self, holder, memory))
        return slot

    def _leave_no_room(self, limit: int, memory: int, slots: Collection[Slot], more: int) -> bool:
        """For so many more sandboxes, each with that much memory."""
        in_all = sum(slot.memory for slot in slots) + more * memory
        return len(slots) + more > limit or in_all > self.memory

    def _held_by(self, share: Share) -> set[Slot]:
        return {slot for slot in self.taken.copy() if slot.holder.share is share}


@contextlib.contextmanager
def _first_in(
    line: Line,
    attempt: Callable[[], _T | None],
    make_room: Callable[[], None],
    limit: int,
    gives_up: Callable[[], bool],
) -> Iterator[_T]:
    """Wait to be first in line and for the attempt to succeed, and stay first meanwhile."""
    line.append(wake_up := SimpleQueue[None]())
    has_waited = False
    try:
        while not (found := attempt() if (is_first := line[0] is wake_up) else None):
            if is_first and has_waited:
                make_room()
            with contextlib.suppress(Empty):
                wake_up.get(timeout=POLL_SECONDS)
                continue
            if gives_up():
                raise SandboxError(
                    f"The wait for one of {limit} sandboxes was given up. "
                    "Close a conversation, or raise max_sandboxes."
                )
            has_waited = True
        yield found
    finally:
        line.remove(wake_up)
        _wake_the_first(line)


def _wake_the_first(line: Line) -> None:
    for wake_up in line[:1]:
        wake_up.put(None)


def _make_room(
    taken: Callable[[], set[Slot]],
    leave_no_room: Callable[[set[Slot], int], bool],
    line: Line,
    gives_up: Callable[[], bool],
) -> None:
    """Or conversations that were left open could keep everybody else waiting."""
    now, slots = time.monotonic(), taken()
    stuck = {slot for slot in slots if now > slot.closing_since + _SECONDS_FOR_REMOVALS}
    if leave_no_room(stuck, 1):
        raise SandboxError(
            f"No sandbox can start, since the removal of the last {len(stuck)} is not confirmed. "
            "Docker, or the cluster, has stopped answering: restart it."
        )
    staying = {slot for slot in slots if not slot.is_closing}
    idle = [slot.holder for slot in staying if slot.holder.evictable_from <= now]
    # For the whole line, since a pod takes a second to go, and they would go one after another.
    if idle and leave_no_room(staying | stuck, len(line)):
        idle.sort(key=lambda holder: holder.evictable_from)
        unless_given_up(lambda: any(holder.evict() for holder in idle), gives_up)
