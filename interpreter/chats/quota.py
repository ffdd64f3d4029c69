"""Keeps what one user stores within a limit."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator

from interpreter.core.errors import InputError
from interpreter.core.text import readable_size

_SECONDS_BETWEEN_COUNTS = 60


class QuotaError(InputError):
    """The user's storage is full."""


class Quota:
    """It adds up what is written, and counts afresh now and then and before it refuses."""

    def __init__(self, limit: int | None = None, count: Callable[[], int] = int) -> None:
        self.limit, self._count = limit, count
        self._used, self._counted_at = 0, -math.inf
        self._lock = threading.Lock()

    def check(self, size: int = 1) -> None:
        """Raise QuotaError unless there is room for so many more bytes."""
        self._require(size, takes=False)

    def take(self, size: int) -> None:
        """Likewise, and count them as used."""
        self._require(size, takes=True)

    def metered(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self.take(len(piece))
            yield piece

    def _require(self, size: int, takes: bool) -> None:
        if self.limit is None:
            return
        with self._lock:
            is_stale = time.monotonic() > self._counted_at + _SECONDS_BETWEEN_COUNTS
            if is_stale or self._used + size > self.limit:
                self._used, self._counted_at = self._count(), time.monotonic()
            if self._used + size > self.limit:
                raise QuotaError(
                    f"This does not fit: you may store {readable_size(self.limit)}, and have "
                    f"{readable_size(max(self.limit - self._used, 0))} left. "
                    "Delete some chats or files, or ask an "
                    "administrator to raise user_storage."
                )
            self._used += size * takes
