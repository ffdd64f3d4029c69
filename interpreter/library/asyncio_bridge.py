"""Lets asyncio await the blocking implementation, and turns a task's cancellation into ours.

Each call has a thread of its own: in asyncio's small shared pool, a few slow questions would hold
up everything else that the program sends there.
"""

import asyncio
import contextvars
import threading
import weakref
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future
from contextlib import closing
from queue import SimpleQueue
from typing import Any, TypeVar

from interpreter.core.awaiting import callers_loop
from interpreter.core.events import Event, Events
from interpreter.core.threads import fulfil, in_the_background

_T = TypeVar("_T")

# Only a callback that blocks, or a service that hangs, takes longer. Its thread then ends later.
_SECONDS_TO_WIND_DOWN = 5


async def in_a_thread(work: Callable[[], _T], cancel: threading.Event | None = None) -> _T:
    """If the task is cancelled, `cancel` is set and the work is seen to its end."""
    outcome = asyncio.wrap_future(_start(work))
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
    relay = _Relay(start, cancel)
    stream = relay.events()
    # After a `break`, asyncio closes the stream only later, and the next call would find it busy.
    weakref.finalize(stream, relay.stop)
    return stream


def _start(work: Callable[[], _T]) -> Future[_T]:
    context = contextvars.copy_context()
    context.run(callers_loop.set, asyncio.get_running_loop())
    return context.run(in_the_background, work)


class _Relay:
    """One thread serves the whole stream."""

    def __init__(self, start: Callable[[], Events], cancel: threading.Event) -> None:
        self._start, self._cancel = start, cancel
        self._wanted = SimpleQueue[Future[Event | None] | None]()
        self._is_stopped = False

    async def events(self) -> AsyncGenerator[Event, None]:
        serving = _start(self._serve)
        try:
            while not self._is_stopped and (event := await self._next()):
                # A task that is cancelled between two events tells the stream nothing.
                reader = asyncio.current_task()
                assert reader
                reader.add_done_callback(self._stop_if_cancelled)
                try:
                    yield event
                finally:
                    reader.remove_done_callback(self._stop_if_cancelled)
        finally:
            self.stop()
            await asyncio.wait([asyncio.wrap_future(serving)], timeout=_SECONDS_TO_WIND_DOWN)

    def stop(self) -> None:
        self._is_stopped = True
        self._cancel.set()
        self._wanted.put(None)

    def _stop_if_cancelled(self, reader: asyncio.Task[Any]) -> None:
        if reader.cancelled():
            self.stop()

    async def _next(self) -> Event | None:
        event = Future[Event | None]()
        event.set_running_or_notify_cancel()  # so that cancelling the task leaves it to the thread
        self._wanted.put(event)
        return await asyncio.wrap_future(event)

    def _serve(self) -> None:
        with closing(self._source()) as source:
            while event := self._wanted.get():
                fulfil(event, lambda: next(source, None))

    def _source(self) -> Events:
        yield from self._start()
