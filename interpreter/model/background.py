"""Reads an asynchronous stream from blocking code, in a way that any thread can stop.

A blocking HTTP read cannot be interrupted, and a model may be silent for minutes. A task can be
cancelled at any point, and that closes the connection, which is what stops Ollama.
"""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine, Generator
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")

_POLL_SECONDS = 0.05


def stream_from(
    produce: Callable[[Callable[[Item], None]], Coroutine[Any, Any, None]], cancel: threading.Event
) -> Generator[Item, None, None]:
    """Run `produce` on a thread of its own, and yield what it emits."""
    items: SimpleQueue[tuple[Item] | None] = SimpleQueue()
    loop = asyncio.new_event_loop()
    task = loop.create_task(produce(lambda item: items.put((item,))))

    async def watch() -> None:
        while not task.done() and not cancel.is_set():
            await asyncio.wait([task], timeout=_POLL_SECONDS)
        task.cancel()
        await asyncio.wait([task])

    def work() -> None:
        with contextlib.closing(loop):
            loop.run_until_complete(watch())
            loop.run_until_complete(loop.shutdown_asyncgens())
        if not task.cancelled():
            task.exception()  # seen, so that asyncio does not log it if the caller has left
        items.put(None)

    threading.Thread(target=work, name="model-stream", daemon=True).start()
    try:
        while not cancel.is_set():
            try:
                item = items.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if item is None:
                return None if task.cancelled() else task.result()
            yield item[0]
    finally:
        with contextlib.suppress(RuntimeError):  # the loop has closed already
            loop.call_soon_threadsafe(task.cancel)
