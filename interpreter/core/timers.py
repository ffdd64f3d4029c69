"""Timers that cost next to nothing unless they go off. `threading.Timer` starts a thread for each.

Garbage collection may cancel one from any thread at any moment, so that takes no lock.
"""

import contextlib
import math
import threading
import time
from collections.abc import Callable

from interpreter.core.threads import after_fork, in_the_background

_SHORTEST_SLEEP_SECONDS, _LONGEST_SLEEP_SECONDS = 0.005, 3600


class Timer:
    """It calls `action` in a thread of its own, unless it is cancelled first."""

    def __init__(self, seconds: float, action: Callable[[], object]) -> None:
        self.due, self.action = time.monotonic() + seconds, action
        _clock.add(self)

    def cancel(self) -> None:
        _clock.timers.discard(self)


class _Clock:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.timers: set[Timer] = set()
        self._thread: object = None
        self._wakes_at = math.inf
        self._changed = threading.Condition()

    def add(self, timer: Timer) -> None:
        with self._changed:
            self._thread = self._thread or in_the_background(self._run, "clock")
            self.timers.add(timer)
            if timer.due < self._wakes_at:
                self._changed.notify()

    def _run(self) -> None:
        with self._changed:
            while True:
                self._start_those_due()
                self._wakes_at = min((each.due for each in self.timers.copy()), default=math.inf)
                seconds = max(self._wakes_at - time.monotonic(), _SHORTEST_SLEEP_SECONDS)
                self._changed.wait(min(seconds, _LONGEST_SLEEP_SECONDS))

    def _start_those_due(self) -> None:
        for timer in self.timers.copy():
            # If no thread can be had just now, it is tried again: a deadline depends on it.
            with contextlib.suppress(RuntimeError):
                if timer.due <= time.monotonic():
                    in_the_background(timer.action, "timers")
                    timer.cancel()


_clock = _Clock()
after_fork(_clock.reset)
