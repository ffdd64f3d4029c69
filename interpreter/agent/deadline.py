"""A question's time budget."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Deadline(threading.Event):
    """It counts as set once the time is up or the work is cancelled, so it can stop a model."""

    def __init__(self, seconds: float, cancel: threading.Event) -> None:
        super().__init__()
        self._due, self._cancel = time.monotonic() + seconds, cancel

    def is_set(self) -> bool:
        return self._cancel.is_set() or time.monotonic() >= self._due

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time that a user takes to decide does not count."""
        started = time.monotonic()
        yield
        self._due += time.monotonic() - started
