"""Hands items from work that may block for long to a reader that can be cancelled meanwhile."""

import threading
from collections.abc import Callable, Generator
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from interpreter.common.threads import in_the_background

Item = TypeVar("Item")

POLL_SECONDS = 0.05
"""How often whatever waits looks whether it has been cancelled."""


class Feed(Generic[Item]):
    def __init__(self, name: str) -> None:
        self._name = name
        self._news: SimpleQueue[tuple[Item] | BaseException | None] = SimpleQueue()

    def emit(self, item: Item) -> None:
        self._news.put((item,))

    def filled_by(
        self, work: Callable[[], object], cancel: threading.Event
    ) -> Generator[Item, None, None]:
        """Run `work` in a thread, yield what it emits and raise what it raises.

        Cancelling ends the reading. It is for `work` to decide whether it ends too.
        """
        outcome = in_the_background(work, self._name)
        outcome.add_done_callback(lambda done: self._news.put(done.exception()))
        while not cancel.is_set():
            try:
                news = self._news.get(timeout=POLL_SECONDS)
            except Empty:
                continue
            if isinstance(news, BaseException):
                raise news
            if news is None:
                return
            yield news[0]
