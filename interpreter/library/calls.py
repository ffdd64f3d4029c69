"""Lets a conversation's calls run one at a time, and cancels them from any thread."""

import contextlib
import inspect
import threading
import time
import weakref
from collections.abc import Callable

from interpreter.core.errors import InputError
from interpreter.core.events import Events

_SECONDS_TO_BE_READ_OUT = 1
_SECONDS_TO_WIND_DOWN = 10


class Calls:
    def __init__(self) -> None:
        self._tickets: list[weakref.ref[threading.Event]] = []
        self._running_cancel = threading.Event()
        # Weak, so that a stream which its reader drops is closed.
        self._running: Callable[[], Events | None] = lambda: None
        self._lock = threading.Lock()

    def ticket(self) -> threading.Event:
        """For one call, which can be cancelled from now on: by setting this, or by `cancel`."""
        self._tickets.append(weakref.ref(cancel := threading.Event(), self._tickets.remove))
        return cancel

    def cancel(self) -> None:
        for ticket in self._tickets.copy():
            if cancel := ticket():
                cancel.set()

    def take(self, events: Events, cancel: threading.Event) -> Events:
        """The call starts when its events are read."""
        with self._lock:
            self._see_off_cancelled_call()
            if self._unfinished():
                raise InputError(
                    "This conversation is busy. Read its last stream to the end, cancel it, "
                    "or use another Conversation."
                )
            self._running, self._running_cancel = weakref.ref(events), cancel
        with contextlib.closing(events):
            yield from events

    def _see_off_cancelled_call(self) -> None:
        """Give its reader time to get the last events. If nobody is reading, close it."""
        started = time.monotonic()
        while self._running_cancel.is_set() and (events := self._unfinished()):
            waited = time.monotonic() - started
            if waited > _SECONDS_TO_WIND_DOWN:
                return
            if waited > _SECONDS_TO_BE_READ_OUT:
                with contextlib.suppress(ValueError):  # another thread is inside it
                    events.close()
            time.sleep(0.01)

    def _unfinished(self) -> Events | None:
        events = self._running()
        if events and inspect.getgeneratorstate(events) != inspect.GEN_CLOSED:
            return events
        return None
