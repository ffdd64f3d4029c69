"""Caps how many chats hold a sandbox at once."""

import threading
from typing import Protocol

MOST_CHATS_AT_WORK = 4


class Occupant(Protocol):
    def give_way(self) -> bool:
        """Let go of the sandbox unless it is at work, and say whether that was done."""


class Quota:
    def __init__(self) -> None:
        self._occupants: list[Occupant] = []  # the least recently used first
        self._lock = threading.RLock()

    def take(self, occupant: Occupant) -> bool:
        """False if every place is held by a chat that is at work."""
        with self._lock:
            self.leave(occupant)
            if len(self._occupants) >= MOST_CHATS_AT_WORK:
                idle = next((other for other in list(self._occupants) if other.give_way()), None)
                if idle is None:
                    return False
                self.leave(idle)
            self._occupants.append(occupant)
            return True

    def leave(self, occupant: Occupant) -> None:
        with self._lock:
            self._occupants = [other for other in self._occupants if other is not occupant]
