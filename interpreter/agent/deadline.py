"""A question's time budget."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from interpreter.core.settings import Settings

_DEFAULT_SECONDS, _BLOCKS_IN_THE_DEFAULT_TIME = 600, 3


def seconds_for_a_question(settings: Settings) -> float:
    """Whoever allows long blocks expects long questions."""
    for_blocks = _BLOCKS_IN_THE_DEFAULT_TIME * (settings.timeout or 0)
    return settings.question_timeout or max(_DEFAULT_SECONDS, for_blocks)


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
