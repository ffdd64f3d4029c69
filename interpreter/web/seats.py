"""Caps how many chats hold a sandbox at once."""

import threading
from typing import Protocol

MOST_SANDBOXES = 4


class Holder(Protocol):
    def give_way(self) -> bool:
        """Let go of the sandbox unless it is at work, and say whether that was done."""


class Seats:
    def __init__(self) -> None:
        self._holders: list[Holder] = []  # the least recently used first
        self._lock = threading.RLock()

    def take(self, holder: Holder) -> bool:
        """False if every seat is held by a chat that is at work."""
        with self._lock:
            self.leave(holder)
            if len(self._holders) >= MOST_SANDBOXES:
                idle = next((other for other in list(self._holders) if other.give_way()), None)
                if idle is None:
                    return False
                self.leave(idle)
            self._holders.append(holder)
            return True

    def leave(self, holder: Holder) -> None:
        with self._lock:
            self._holders = [other for other in self._holders if other is not holder]
