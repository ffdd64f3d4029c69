"""Runs work in a thread of its own, which does not keep Python from exiting as a pool's does."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_T = TypeVar("_T")


def in_the_background(work: Callable[[], _T], name: str = "interpreter") -> Future[_T]:
    outcome = Future[_T]()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # noqa: BLE001  (raised again for whoever waits)
            outcome.set_exception(error)

    in_context = contextvars.copy_context().run
    threading.Thread(target=in_context, args=[run], name=name, daemon=True).start()
    return outcome
