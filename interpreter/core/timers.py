"""Timers that cost next to nothing unless they go off. `threading.Timer` starts a thread for each.

Garbage collection may cancel one from any thread at any moment, so that takes no lock.
"""

import math
import threading
import time
from collections.abc import Callable

from interpreter.core.threads import after_fork

_LONGEST_SLEEP_SECONDS = 1
_SECONDS_TO_TRY_AGAIN = 0.1


class Timer:
    def __init__(self, due: float, action: Callable[[], object]) -> None:
        self.due = due
        """By `time.monotonic`. It may be moved."""
        self.action = action

    def cancel(self) -> None:
        _clock.timers.discard(self)


class _Clock:
    def __init__(self) -> None:
        self.timers: set[Timer] = set()
        self._wakes_at: float | None = None  # None while there is no thread
        self._news = threading.Event()
        self._lock = threading.RLock()

    def set(self, timer: Timer) -> None:
        with self._lock:
            if self._wakes_at is None:
                _in_a_thread(self._run)
                self._wakes_at = -math.inf
            elif timer.due < self._wakes_at:
                self._news.set()
            self.timers.add(timer)

    def _run(self) -> None:
        while (wakes_at := self._plan()) is not None:
            self._news.wait(wakes_at - time.monotonic())
            for timer in self.timers.copy():
                if timer.due <= time.monotonic():
                    self._ring(timer)

    def _ring(self, timer: Timer) -> None:
        try:
            _in_a_thread(timer.action)
            timer.cancel()
        except RuntimeError:  # no thread can be had just now, and a deadline may depend on it
            timer.due = time.monotonic() + _SECONDS_TO_TRY_AGAIN

    def _plan(self) -> float | None:
        with self._lock:
            self._news.clear()
            self._wakes_at = min((timer.due for timer in self.timers.copy()), default=None)
            if self._wakes_at is not None:  # so that the thread ends soon after the last is gone
                self._wakes_at = min(self._wakes_at, time.monotonic() + _LONGEST_SLEEP_SECONDS)
            return self._wakes_at


def after(seconds: float, action: Callable[[], object]) -> Timer:
    """Call `action` in a thread of its own, unless the timer is cancelled first."""
    _clock.set(timer := Timer(time.monotonic() + seconds, action))
    return timer


def _in_a_thread(action: Callable[[], object]) -> None:
    threading.Thread(target=action, name="sandbox-timer", daemon=True).start()


def _start_afresh() -> None:
    global _clock
    _clock = _Clock()


_clock = _Clock()

after_fork(_start_afresh)
