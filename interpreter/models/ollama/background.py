"""Reads an asynchronous stream from blocking code, in a way that any thread can stop.

A blocking HTTP read cannot be interrupted, and a model may be silent for minutes. A task can be
cancelled at any point, and that closes the connection, which is what stops Ollama.
"""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine, Generator
from typing import Any

from interpreter.core.threads import POLL_SECONDS, Feed
from interpreter.models.base import Chunk


def stream_from(
    produce: Callable[[Callable[[Chunk], None]], Coroutine[Any, Any, None]], cancel: threading.Event
) -> Generator[Chunk, None, None]:
    """Run `produce` on a thread of its own, and yield what it emits."""
    feed, loop = Feed[Chunk]("model-stream"), asyncio.new_event_loop()
    task = loop.create_task(produce(feed.emit))

    async def watch() -> None:
        while not task.done() and not cancel.is_set():
            await asyncio.wait([task], timeout=POLL_SECONDS)
        task.cancel()
        await asyncio.wait([task])

    def work() -> None:
        with contextlib.closing(loop):
            loop.run_until_complete(watch())
            loop.run_until_complete(loop.shutdown_asyncgens())
        if not task.cancelled():
            task.result()

    try:
        yield from feed.filled_by(work, cancel)
    finally:
        with contextlib.suppress(RuntimeError):  # the loop has closed already
            loop.call_soon_threadsafe(task.cancel)
