"""Runs work in the background, and passes what it produces to a reader that can be cancelled."""

import contextvars
import os
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

_T = TypeVar("_T")

POLL_SECONDS = 0.05
"""How often whatever waits looks whether it has been cancelled."""


def in_the_background(work: Callable[[], _T], name: str = "interpreter") -> Future[_T]:
    """In a thread of its own, which does not keep Python from exiting as an executor's does."""
    outcome = Future[_T]()
    outcome.set_running_or_notify_cancel()
    in_context = contextvars.copy_context().run
    threading.Thread(
        target=in_context, args=[fulfil, outcome, work], name=name, daemon=True
    ).start()
    return outcome


def has_finished(outcome: Future[_T], gives_up: Callable[[], bool]) -> bool:
    """Wait for it. Giving up ends only the wait: a call to a hung server cannot be interrupted."""
    while not wait([outcome], POLL_SECONDS).done:
        if gives_up():
            return False
    return True


def unless_given_up(work: Callable[[], _T], gives_up: Callable[[], bool]) -> _T | None:
    """What `work` returns, or None if the caller stops waiting for it."""
    try:
        outcome = in_the_background(work)
    except RuntimeError:  # Python is exiting, and starts no more threads
        return work()
    return outcome.result() if has_finished(outcome, gives_up) else None


def fulfil(outcome: Future[_T], work: Callable[[], _T]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:  # noqa: BLE001  (raised again for whoever waits)
        outcome.set_exception(error)


def after_fork(reset: Callable[[], object]) -> None:
    """A forked child inherits its parent's state, but none of the threads that look after it."""
    if hasattr(os, "register_at_fork"):  # Windows does not fork
        os.register_at_fork(after_in_child=reset)


class Feed(Generic[_T]):
    def __init__(self, name: str) -> None:
        self._name = name
        self._items: SimpleQueue[tuple[_T] | BaseException | None] = SimpleQueue()

    def emit(self, item: _T) -> None:
        self._items.put((item,))

    def filled_by(
        self, work: Callable[[], object], cancel: threading.Event
    ) -> Generator[_T, None, None]:
        """Run `work` in a thread, yield what it emits and raise what it raises.

        Cancelling ends the reading. It is for `work` to decide whether it ends too.
        """
        outcome = in_the_background(work, self._name)
        outcome.add_done_callback(lambda done: self._items.put(done.exception()))
        while not cancel.is_set():
            try:
                item = self._items.get(timeout=POLL_SECONDS)
            except Empty:
                continue
            if isinstance(item, BaseException):
                raise item
            if item is None:
                return
            yield item[0]
