"""Holds a conversation's sandbox: opens one when needed, and lets it go when spent or idle."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from interpreter.errors import InputError, SandboxError
from interpreter.sandbox import Sandbox, SandboxProvider


class Lease:
    def __init__(self, provider: SandboxProvider, idle_seconds: float) -> None:
        self.sandbox: Sandbox | None = None
        self.why_ended: str | None = None
        """Set once a sandbox must not be used again, until the next is ready."""
        self.closed = False
        self._provider = provider
        self._idle_seconds = idle_seconds
        self._timer: threading.Timer | None = None
        self._lock = threading.RLock()

    def usable(self) -> Sandbox | None:
        if self.sandbox and not self.sandbox.alive:
            self.why_ended = self.why_ended or "was lost"
        return None if self.why_ended else self.sandbox

    def renew(self) -> Sandbox:
        with self._lock:
            self.release()
            if self.closed:
                raise InputError("This conversation is closed. Start a new one.")
            self.sandbox = self._provider.open()
            return self.sandbox

    def release(self) -> None:
        with self._lock:
            sandbox, self.sandbox = self.sandbox, None
            if sandbox:
                sandbox.close()

    @contextlib.contextmanager
    def in_use(self, before_release: Callable[[], object]) -> Iterator[None]:
        self._stop_timer()
        try:
            yield
        finally:
            if self.sandbox and not self.closed:
                timer = threading.Timer(self._idle_seconds, self._release_idle, [before_release])
                timer.name, timer.daemon, self._timer = "sandbox-idle", True, timer
                with contextlib.suppress(RuntimeError):  # Python is exiting
                    timer.start()

    def close(self) -> None:
        self.closed = True
        with self._lock:
            self._stop_timer()
            try:
                self.release()
            finally:
                self._provider.close()

    def _stop_timer(self) -> None:
        with self._lock:
            timer, self._timer = self._timer, None
            if timer:
                timer.cancel()

    def _release_idle(self, before_release: Callable[[], object]) -> None:
        # A container that could not be removed is left to the sweep.
        with self._lock, contextlib.suppress(SandboxError):
            if self._timer is threading.current_thread():
                before_release()
                self.why_ended = self.why_ended or "was released as idle"
                self.release()
