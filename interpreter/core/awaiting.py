"""Lets a worker thread await the caller's asynchronous functions."""

import asyncio
import contextvars
import threading
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TypeVar

from interpreter.core.threads import after_fork, has_finished, in_the_background

_T = TypeVar("_T")

callers_loop = contextvars.ContextVar[asyncio.AbstractEventLoop]("callers_loop")
"""Set during the asyncio forms, since the caller's connections and locks belong to that loop."""
_starting = threading.Lock()


class AbandonedError(Exception):
    """The result is no longer wanted, or its task was cancelled."""


def awaited(work: Awaitable[_T], gives_up: Callable[[], bool]) -> _T:
    """Giving up cancels the work."""

    async def as_a_coroutine() -> _T:
        try:
            return await work
        except SystemExit as leaving:  # it would end the loop, which others need
            raise RuntimeError("It called sys.exit.") from leaving

    with _starting:
        loop = callers_loop.get(None) or _own_loop()
    outcome = asyncio.run_coroutine_threadsafe(as_a_coroutine(), loop)
    if not has_finished(outcome, lambda: gives_up() or outcome.cancelled() or loop.is_closed()):
        outcome.cancel()
        raise AbandonedError
    return outcome.result()


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    """One for good, so that a connection which is kept from call to call goes on working."""
    loop = asyncio.new_event_loop()
    contextvars.Context().run(in_the_background, loop.run_forever, "event-loop")
    return loop


after_fork(_own_loop.cache_clear)
