"""Decides whose turn runs next, so that one user's flood of work does not starve another."""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from interpreter.library.service.errors import DrainingError, TooMuchError

_MOST_OF_ONE_USER = 32
_SECONDS_OF_PRESENCE = 60
_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass(eq=False)
class Ticket:
    owner: str
    place: int = 0
    """In the line, from 1."""
    granted: threading.Event = field(default_factory=threading.Event)


class Scheduler:
    """The user with the fewest running goes first, and among equals they take turns."""

    def __init__(
        self, size: Callable[[], float] = lambda: math.inf, each: float = math.inf
    ) -> None:
        self.is_draining = False
        self._size, self._each = size, each
        self._running: set[Ticket] = set()
        self._waiting: dict[str, deque[Ticket]] = {}
        self._last_served: dict[str, float] = {}
        self._last_here: dict[str, float] = {}
        self._lock = threading.Lock()

    @property
    def load(self) -> tuple[int, int]:
        """How many are running, and how many are waiting."""
        with self._lock:
            return len(self._running), sum(map(len, self._waiting.values()))

    def is_held_back(self, owner: str) -> bool:
        """Whether they have a backlog while others are about. They then run one turn at a time.

        What is running cannot be put aside, so the room for the others is kept in advance.
        """
        with self._lock:
            return self._is_held_back(owner, Counter(ticket.owner for ticket in self._running))

    def admit(self, owner: str) -> None:
        """Raise unless they may add to their work."""
        if self.is_draining:
            raise DrainingError("The server is about to stop. Try again when it is back.")
        if len(self._waiting.get(owner, ())) >= _MOST_OF_ONE_USER:
            raise TooMuchError(
                f"You have {_MOST_OF_ONE_USER} questions or files waiting in line. "
                "Wait for some of them, or stop them."
            )

    def enter(
        self,
        owner: str,
        cancel: threading.Event,
        on_place: Callable[[int], object],
        after: Ticket | None = None,
    ) -> Ticket | None:
        """Wait in line. None if that was cancelled; otherwise the caller must `leave`.

        Work that comes `after` a ticket gives that up, and goes before its owner's other work.
        Or they would each take the other's sandbox, and none would finish.
        """
        ticket, told = Ticket(owner), 0
        with self._lock:
            self._running -= {after}
            line = self._waiting.setdefault(owner, deque())
            line.insert(0 if after else len(line), ticket)
            self._dispatch(owner)
        while not (ticket.granted.is_set() or cancel.is_set()):
            if ticket.place != told:
                on_place(told := ticket.place)
            ticket.granted.wait(_SECONDS_BETWEEN_LOOKS)
        if cancel.is_set():
            self.leave(ticket)
            return None
        return ticket

    def leave(self, ticket: Ticket) -> None:
        with self._lock:
            self._running.discard(ticket)
            if not ticket.granted.is_set():
                self._waiting[ticket.owner].remove(ticket)
            self._dispatch(ticket.owner)

    def _dispatch(self, visitor: str) -> None:
        self._last_here[visitor] = time.monotonic()
        running = Counter(ticket.owner for ticket in self._running)
        while len(self._running) < self._size():
            ready = [
                owner
                for owner, line in self._waiting.items()
                if line and running[owner] < self._most_for(owner, running)
            ]
            if not ready:
                break
            owner = min(ready, key=lambda each: self._rank(each, running[each]))
            self._running.add(ticket := self._waiting[owner].popleft())
            self._last_served[owner] = time.perf_counter()
            running[owner] += 1
            ticket.granted.set()
        self._waiting = {owner: line for owner, line in self._waiting.items() if line}
        self._number_the_places(running)

    def _rank(self, owner: str, ahead: int) -> tuple[int, float]:
        """Of a ticket that has so many of its owner's ahead of it."""
        return ahead, self._last_served.get(owner, -math.inf)

    def _most_for(self, owner: str, running: Counter[str]) -> float:
        return 1 if self._is_held_back(owner, running) else self._most_for_one

    @property
    def _most_for_one(self) -> float:
        return min(self._each, max(self._size() - 1, 1))  # nobody fills the server alone

    def _is_held_back(self, owner: str, running: Counter[str]) -> bool:
        if running[owner] + len(self._waiting.get(owner, ())) <= self._most_for_one:
            return False
        since = time.monotonic() - _SECONDS_OF_PRESENCE
        others = ((each, seen) for each, seen in self._last_here.items() if each != owner)
        return any(seen > since or running[each] for each, seen in others)

    def _number_the_places(self, running: Counter[str]) -> None:
        rounds = [
            (self._rank(owner, running[owner] + ahead), ticket)
            for owner, line in self._waiting.items()
            for ahead, ticket in enumerate(line)
        ]
        for place, (_, ticket) in enumerate(sorted(rounds, key=lambda each: each[0]), 1):
            ticket.place = place
