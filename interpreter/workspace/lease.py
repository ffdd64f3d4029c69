"""Holds a conversation's sandbox: opens one when needed, and lets it go when spent or idle."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator

from interpreter.core import timers
from interpreter.core.errors import InputError, SandboxError
from interpreter.sandbox.jobs import Sandbox, SandboxProvider
from interpreter.workspace.prefetch import Prefetch

# Restoring costs time, so a short pause is no reason to lose a sandbox. Nor is a slow model.
_SECONDS_BEFORE_GIVING_WAY = 5
_SECONDS_FOR_A_REPLY = 300


class Lease:
    def __init__(
        self, provider: SandboxProvider, idle_seconds: float, before_release: Callable[[], object]
    ) -> None:
        self.sandbox: Sandbox | None = None
        self.why_ended: str | None = None
        """Set once a sandbox must not be used again, until the next is ready."""
        self.closed = self.expects_a_block = False
        self.idle_since = math.inf
        self._provider = provider
        self._idle_seconds = idle_seconds
        self._before_release = before_release
        self._head_start: Prefetch | None = None
        self._cancel = threading.Event()
        self._timer: timers.Timer | None = None
        self._lock = threading.RLock()

    @property
    def is_waiting(self) -> bool:
        return not (self.closed or self._cancel.is_set())

    @property
    def must_queue(self) -> bool:
        has_a_place = self.sandbox or (self._head_start and self._head_start.sandbox)
        return not has_a_place and self._provider.is_full

    def usable(self) -> Sandbox | None:
        if self.sandbox and not self.sandbox.alive:
            self.why_ended = self.why_ended or "was lost"
        return None if self.why_ended else self.sandbox

    def get_a_head_start(self) -> None:
        with self._lock, contextlib.suppress(RuntimeError):  # Python is exiting
            if not (self.usable() or self._head_start or self.closed):
                self._head_start = Prefetch(self._provider, self)

    def renew(self, cancel: threading.Event) -> Sandbox:
        with self._lock:
            self.release()
            if self.closed:
                raise InputError("This conversation is closed. Start a new one.")
            self._cancel = cancel
            self.sandbox = self._head_start.take(cancel) if self._head_start else None
            self._head_start = None
            if cancel.is_set() and not self.sandbox:
                raise SandboxError("No sandbox was opened, since that was cancelled.")
            self.sandbox = self.sandbox or self._provider.open(self)
            return self.sandbox

    def release(self) -> None:
        with self._lock:
            sandbox, self.sandbox = self.sandbox, None
            if sandbox:
                sandbox.close()

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        with self._lock:
            self._stop_idling()
        try:
            yield
        finally:
            if (self.sandbox or self._head_start) and not self.closed:
                self.idle_since = time.monotonic()
                with contextlib.suppress(RuntimeError):  # Python is exiting
                    self._timer = timers.after(self._idle_seconds, self._time_out)

    def give_way(self) -> bool:
        seconds = _SECONDS_FOR_A_REPLY if self.expects_a_block else _SECONDS_BEFORE_GIVING_WAY
        return self._release_if_idle(seconds, "had to make room for another")

    def close(self) -> None:
        self.closed = True
        with self._lock, contextlib.closing(self._provider):
            self._release_all()

    def _time_out(self) -> None:
        self._release_if_idle(self._idle_seconds, "was released as idle")

    def _release_if_idle(self, seconds: float, why: str) -> bool:
        def is_due() -> bool:
            return time.monotonic() >= self.idle_since + seconds

        # Whoever keeps the lock is using the sandbox, and may be in line behind our caller.
        if is_due() and self._lock.acquire(timeout=0.1):
            # A container that could not be removed is left to the sweep.
            with contextlib.ExitStack() as held, contextlib.suppress(SandboxError):
                held.callback(self._lock.release)
                if is_due():
                    self._before_release()
                    self.why_ended = self.why_ended or (why if self.sandbox else None)
                    self._release_all()
                    return True
        return False

    def _release_all(self) -> None:
        self._stop_idling()
        head_start, self._head_start = self._head_start, None
        try:
            self.release()
        finally:
            if head_start:
                head_start.abandon()

    def _stop_idling(self) -> None:
        self.idle_since = math.inf
        if self._timer:
            self._timer.cancel()
