"""Timers that cost next to nothing unless they go off. `threading.Timer` starts a thread for each.

Garbage collection may cancel one from any thread at any moment, so that takes no lock.
"""

import math
import threading
import time
from collections.abc import Callable

from interpreter.common import forks

_LONGEST_SLEEP_SECONDS = 1
_SECONDS_TO_TRY_AGAIN = 0.1


class Alarm:
    def __init__(self, due: float, action: Callable[[], object]) -> None:
        self.due = due
        """By `time.monotonic`. It may be moved."""
        self.action = action

    def cancel(self) -> None:
        _clock.alarms.discard(self)


class _Clock:
    def __init__(self) -> None:
        self.alarms: set[Alarm] = set()
        self._wakes_at: float | None = None  # None while there is no thread
        self._news = threading.Event()
        self._lock = threading.RLock()

    def set(self, alarm: Alarm) -> None:
        with self._lock:
            if self._wakes_at is None:
                _in_a_thread(self._run)
                self._wakes_at = -math.inf
            elif alarm.due < self._wakes_at:
                self._news.set()
            self.alarms.add(alarm)

    def _run(self) -> None:
        while (wakes_at := self._plan()) is not None:
            self._news.wait(wakes_at - time.monotonic())
            for alarm in self.alarms.copy():
                if alarm.due <= time.monotonic():
                    self._ring(alarm)

    def _ring(self, alarm: Alarm) -> None:
        try:
            _in_a_thread(alarm.action)
            alarm.cancel()
        except RuntimeError:  # no thread can be had just now, and a deadline may depend on it
            alarm.due = time.monotonic() + _SECONDS_TO_TRY_AGAIN

    def _plan(self) -> float | None:
        with self._lock:
            self._news.clear()
            self._wakes_at = min((alarm.due for alarm in self.alarms.copy()), default=None)
            if self._wakes_at is not None:  # so that the thread ends soon after the last is gone
                self._wakes_at = min(self._wakes_at, time.monotonic() + _LONGEST_SLEEP_SECONDS)
            return self._wakes_at


def after(seconds: float, action: Callable[[], object]) -> Alarm:
    """Call `action` in a thread of its own, unless the alarm is cancelled first."""
    _clock.set(alarm := Alarm(time.monotonic() + seconds, action))
    return alarm


def _in_a_thread(action: Callable[[], object]) -> None:
    threading.Thread(target=action, name="sandbox-alarm", daemon=True).start()


def _start_afresh() -> None:
    global _clock
    _clock = _Clock()


_clock = _Clock()

forks.in_each_child(_start_afresh)
