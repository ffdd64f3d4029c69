"""Passes a server's stream on, less whatever an attempt that failed has shown already."""

import asyncio
import io
import threading
from collections.abc import Callable, Coroutine, Generator
from typing import Any

from interpreter.core.events import NoticeEvent, TextEvent, ThinkingEvent
from interpreter.core.threads import POLL_SECONDS, Feed
from interpreter.models.base import Chunk, End, NativeCall


class _Track:
    """One kind of text. The position in `_shown` is how far this attempt has come."""

    def __init__(self) -> None:
        self._shown = io.StringIO(newline="")
        self.has_strayed = False

    def rewind(self) -> None:
        self._shown.seek(0)

    def add(self, text: str, is_last: bool) -> str:
        """Return the part that is new."""
        start = self._shown.tell()
        known = self._shown.read(-1 if is_last else len(text))
        self.has_strayed = not text.startswith(known)
        self._shown.seek(start)
        self._shown.write(text)
        return text[len(known) :]

    def restart(self) -> str:
        """Return all that this attempt has written, and forget the attempts before it."""
        self._shown.truncate()
        return self._shown.getvalue()


class Relay:
    def __init__(self, emit: Callable[[Chunk], None]) -> None:
        self._emit = emit
        self._thinking, self._text = _Track(), _Track()

    def rewind(self) -> None:
        self._thinking.rewind()
        self._text.rewind()

    def add(self, thinking: str, text: str, is_last: bool = False) -> None:
        thinking, text = self._thinking.add(thinking, is_last), self._text.add(text, is_last)
        if self._thinking.has_strayed or self._text.has_strayed:
            self._emit(NoticeEvent(kind="discard", text="The reply broke off, so it starts over."))
            thinking, text = self._thinking.restart(), self._text.restart()
        if thinking:
            self._emit(ThinkingEvent(text=thinking))
        if text:
            self._emit(TextEvent(text=text))

    def withdraw(self) -> None:
        """All that has been shown."""
        self.rewind()
        self.add("", "", is_last=True)

    def finish(self, *ending: NativeCall | End) -> None:
        """Calls wait for this, so that an attempt that fails has made none."""
        self.add("", "", is_last=True)
        for chunk in ending:
            self._emit(chunk)


def stream_from(
    produce: Callable[[Callable[[Chunk], None]], Coroutine[Any, Any, None]], cancel: threading.Event
) -> Generator[Chunk, None, None]:
    """Run `produce` on a thread of its own, and yield what it emits.

    A blocking HTTP read cannot be interrupted, and a model may be silent for minutes. A task can be
    cancelled at any point, and that closes the connection, which is what stops the model.
    """
    feed, closed = Feed[Chunk]("model-stream"), threading.Event()

    async def until_stopped() -> None:
        task = asyncio.create_task(produce(feed.emit))  # `asyncio.run` cancels it as this returns
        while not (cancel.is_set() or closed.is_set()):
            if (await asyncio.wait([task], timeout=POLL_SECONDS))[0]:
                return task.result()
        return None

    try:
        yield from feed.filled_by(lambda: asyncio.run(until_stopped()), cancel)
    finally:
        closed.set()
