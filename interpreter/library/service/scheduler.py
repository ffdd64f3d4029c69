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
        self._running = Counter[str]()
        self._waiting: dict[str, deque[Ticket]] = {}
        """Whoever was served last is last."""
        self._last_here: dict[str, float] = {}
        self._lock = threading.Lock()

    @property
    def load(self) -> tuple[int, int]:
        """How many are running, and how many are waiting."""
        with self._lock:
            return self._running.total(), sum(map(len, self._waiting.values()))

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
        self, owner: str, cancel: threading.Event, on_place: Callable[[int], object]
    ) -> Ticket | None:
        """Wait in line. None if that was cancelled; otherwise the caller must `leave`."""
        ticket, told = Ticket(owner), 0
        with self._lock:
            self._waiting.setdefault(owner, deque()).append(ticket)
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
            if ticket.granted.is_set():
                self._running -= Counter([ticket.owner])
            else:
                self._waiting[ticket.owner].remove(ticket)
            self._dispatch(ticket.owner)

    def _dispatch(self, visitor: str) -> None:
        self._last_here[visitor] = time.monotonic()
        while self._running.total() < self._size():
            if not (ready := [*filter(self._may_start, self._waiting)]):
                break
            owner = min(ready, key=self._running.__getitem__)
            self._waiting[owner] = line = self._waiting.pop(owner)
            self._running[owner] += 1
            line.popleft().granted.set()
        self._waiting = {owner: line for owner, line in self._waiting.items() if line}
        self._number_the_places()

    def _may_start(self, owner: str) -> bool:
        running, waiting = self._running[owner], len(self._waiting[owner])
        most = min(self._each, max(self._size() - 1, 1))  # so that nobody fills the server alone
        has_a_backlog = running + waiting > most
        return bool(waiting) and running < (
            1 if has_a_backlog and self._has_company(owner) else most
        )

    def _has_company(self, owner: str) -> bool:
        """What is running cannot be put aside, so room is kept for whoever may ask again soon."""
        since = time.monotonic() - _SECONDS_OF_PRESENCE
        others = ((each, seen) for each, seen in self._last_here.items() if each != owner)
        return any(seen > since or self._running[each] for each, seen in others)

    def _number_the_places(self) -> None:
        rounds = [
            (self._running[owner] + ahead, ticket)
            for owner, line in self._waiting.items()
            for ahead, ticket in enumerate(line)
        ]
        for place, (_, ticket) in enumerate(sorted(rounds, key=lambda each: each[0]), 1):
            ticket.place = place
