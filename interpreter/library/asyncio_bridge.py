"""Lets asyncio await the blocking implementation, and turns a task's cancellation into ours.

Each wait has a thread of its own: in asyncio's small shared pool, a few slow questions would hold
up everything else that the program sends there.
"""

import asyncio
import concurrent.futures
import threading
import weakref
from collections.abc import AsyncGenerator, Callable
from typing import Any, TypeVar

from interpreter.core.events import Event, Events
from interpreter.core.threads import in_the_background

_T = TypeVar("_T")

# Only a callback that blocks, or a service that hangs, takes longer. Its thread then ends later.
_SECONDS_TO_WIND_DOWN = 5


async def in_a_thread(work: Callable[[], _T], cancel: threading.Event | None = None) -> _T:
    """If the task is cancelled, `cancel` is set and the work is seen to its end."""
    outcome = asyncio.wrap_future(in_the_background(work))
    try:
        await asyncio.wait([outcome])
    except asyncio.CancelledError:
        if cancel:
            cancel.set()
        await asyncio.wait([outcome], timeout=_SECONDS_TO_WIND_DOWN)
        raise
    finally:
        outcome.cancel()  # or asyncio would log a failure that nobody is left to hear of
    return outcome.result()


def relayed(start: Callable[[], Events], cancel: threading.Event) -> AsyncGenerator[Event, None]:
    """The events of the stream that `start` returns. Like that, it moves only when it is read."""
    stream = _Relay(start, cancel).events()
    # After a `break`, asyncio closes the stream only later, and the next call would find it busy.
    weakref.finalize(stream, cancel.set)
    return stream


class _Relay:
    def __init__(self, start: Callable[[], Events], cancel: threading.Event) -> None:
        self._start, self._cancel = start, cancel
        self._source: Events | None = None
        self._one_at_a_time = threading.Lock()

    async def events(self) -> AsyncGenerator[Event, None]:
        try:
            while event := await in_a_thread(self._next, self._cancel):
                # A task that is cancelled between two events tells the stream nothing.
                reader = asyncio.current_task()
                assert reader
                reader.add_done_callback(self._stop_if_cancelled)
                try:
                    yield event
                finally:
                    reader.remove_done_callback(self._stop_if_cancelled)
        finally:
            await asyncio.wait([asyncio.wrap_future(self._stop())], timeout=_SECONDS_TO_WIND_DOWN)

    def _stop_if_cancelled(self, reader: asyncio.Task[Any]) -> None:
        if reader.cancelled():
            self._stop()

    def _stop(self) -> concurrent.futures.Future[None]:
        self._cancel.set()
        return in_the_background(self._close)

    def _next(self) -> Event | None:
        with self._one_at_a_time:
            self._source = self._source or self._start()
            return next(self._source, None)

    def _close(self) -> None:
        with self._one_at_a_time:
            if self._source:
                self._source.close()
