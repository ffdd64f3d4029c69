"""The thread that starts one sandbox, reads from it and removes it.

It alone waits for the engine. So a caller can walk away from an engine that hangs, and the sandbox
is still removed once that engine is back.
"""

import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

import tenacity

from interpreter.core.errors import SandboxError
from interpreter.core.threads import fulfil, has_finished
from interpreter.sandbox.backends.base import Pipe, Process, UnreachableError
from interpreter.sandbox.limiter import Slot

_log = logging.getLogger(__name__)

# How long a caller waits for a removal. It has less time left if it has already waited for the
# runner, since Stop and the deadline must return within 5 s.
_SECONDS_TO_CONFIRM = 3.5
_SECONDS_TO_CONFIRM_IN_A_HURRY = 1.25
# A removal that began at once would take the processor from a caller who is about to return.
_SECONDS_BEFORE_REMOVAL = 0.003
_MOST_SECONDS_BETWEEN_TRIES = 2


class Supervisor:
    """It frees the slot once the process is gone."""

    def __init__(self, process: Process, slot: Slot) -> None:
        self.process, self.slot = process, slot
        self.is_gone = False
        self._host = os.getpid()
        self._started = Future[None]()
        self._thread: threading.Thread | None = None
        self._has_news = threading.Event()  # the removal is confirmed, or has met a fault
        self._fault: SandboxError | None = None
        self._has_warned = False

    @property
    def is_ours(self) -> bool:
        """A forked child must leave its parent's sandbox alone."""
        return self._host == os.getpid()

    def start(self, listen: Callable[[Pipe], None], gives_up: Callable[[], bool]) -> bool:
        """False if the caller gave up. The process is removed when `listen` returns."""
        thread = threading.Thread(target=self._run, args=[listen], name="sandbox", daemon=True)
        self._thread = thread
        try:
            thread.start()
        except RuntimeError:
            self._thread = None
            raise
        if is_started := has_finished(self._started, gives_up):
            self._started.result()
            self.slot.limiter.is_stalled = False
        return is_started

    def stop(self) -> None:
        """Have the process removed, without waiting. Any thread may call this, many times."""
        self.slot.mark_closing()
        if not self._thread:
            self.is_gone = True
            self._finish()
        elif self.is_ours and self._started.done() and not self._started.exception():
            self.process.pipe.stop_reading()

    def wait(self, in_a_hurry: bool = False) -> bool:
        """Wait a short while for the removal, and say whether the engine has confirmed it."""
        limiter = self.slot.limiter
        # Garbage collection may close a sandbox from its own thread.
        if not (self._has_warned or limiter.is_stalled or self._is_own_thread) and self.is_ours:
            seconds = _SECONDS_TO_CONFIRM_IN_A_HURRY if in_a_hurry else _SECONDS_TO_CONFIRM
            if not self._has_news.wait(seconds) and self._is_late:
                limiter.is_stalled = True
        return self.is_gone

    def confirm(self, in_a_hurry: bool = False) -> bool:
        """Like `wait`, and it warns once if the sandbox may still be there."""
        if not (self.wait(in_a_hurry) or self._is_own_thread) and self.is_ours and self._is_late:
            self._warn()
        return self.is_gone

    @property
    def _is_late(self) -> bool:
        usual = self.slot.closing_since + self.process.seconds_to_go
        return bool(self._fault) or time.monotonic() >= usual

    @property
    def _is_own_thread(self) -> bool:
        return threading.current_thread() is self._thread

    def _run(self, listen: Callable[[Pipe], None]) -> None:
        try:
            fulfil(self._started, lambda: self.process.start(lambda: self.slot.is_closing))
            if not (self._started.exception() or self.slot.is_closing):
                listen(self.process.pipe)
        finally:
            self.slot.mark_closing()
            time.sleep(_SECONDS_BEFORE_REMOVAL)
            self._remove()

    def _remove(self) -> None:
        try:
            tenacity.Retrying(
                retry=tenacity.retry_if_exception_type(UnreachableError),
                wait=tenacity.wait_exponential(multiplier=0.05, max=_MOST_SECONDS_BETWEEN_TRIES),
            )(self._try_to_remove)
        except SandboxError:  # the engine refuses, so it is left to the sweep
            self._warn()
        else:
            self.is_gone = True
        finally:
            self._finish()

    def _try_to_remove(self) -> None:
        try:
            self.process.kill()
        except SandboxError as error:
            if self._fault:  # one dropped connection is not worth a warning
                self._has_news.set()
            self._fault = error
            raise

    def _finish(self) -> None:
        self.slot.free()
        self._has_news.set()

    def _warn(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            slow = f"{self.process.engine_name} is slow to answer. If it has hung, restart it."
            cause = self._fault or slow
            _log.warning("The removal of %s is not confirmed yet. %s", self.process.name, cause)
