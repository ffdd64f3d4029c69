"""Timers that cost next to nothing unless they go off. `threading.Timer` starts a thread for each.

Garbage collection may cancel one from any thread at any moment, so that takes no lock.
"""

import contextlib
import math
import threading
import time
from collections.abc import Callable

from interpreter.core.threads import after_fork, in_the_background

_SHORTEST_SLEEP_SECONDS, _LONGEST_SLEEP_SECONDS = 0.005, 1


class Timer:
    """It calls `action` in a thread of its own, unless it is cancelled first."""

    def __init__(self, seconds: float, action: Callable[[], object]) -> None:
        self.due, self.action = time.monotonic() + seconds, action
        _clock.add(self)

    def cancel(self) -> None:
        _clock.timers.discard(self)


class _Clock:
    """Its thread ends soon after the last timer is gone."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.timers: set[Timer] = set()
        self._wakes_at: float | None = None  # None while there is no thread
        self._changed = threading.Condition()

    def add(self, timer: Timer) -> None:
        with self._changed:
            if self._wakes_at is None:
                in_the_background(self._run, "timers")
                self._wakes_at = -math.inf
            elif timer.due < self._wakes_at:
                self._changed.notify()
            self.timers.add(timer)

    def _run(self) -> None:
        with self._changed:
            while timers := self.timers.copy():
                now = time.monotonic()
                self._wakes_at = min(now + _LONGEST_SLEEP_SECONDS, *(each.due for each in timers))
                self._changed.wait(max(self._wakes_at - now, _SHORTEST_SLEEP_SECONDS))
                for timer in self.timers.copy():
                    # If no thread can be had just now, it is tried again: a deadline depends on it.
                    with contextlib.suppress(RuntimeError):
                        if timer.due <= time.monotonic():
                            in_the_background(timer.action, "timers")
                            timer.cancel()
            self._wakes_at = None


_clock = _Clock()
after_fork(_clock.reset)
