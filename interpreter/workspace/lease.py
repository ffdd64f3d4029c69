"""Holds a conversation's sandbox: opens one when needed, and lets it go when spent or idle."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from enum import Enum

from interpreter.core.errors import InputError, SandboxError
from interpreter.core.threads import POLL_SECONDS, in_the_background
from interpreter.core.timers import Timer
from interpreter.sandbox.limiter import Holder, Share
from interpreter.sandbox.provider import Provider
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.prefetch import Prefetch

# Restoring costs time, so a short pause is no reason to lose a sandbox. Nor is a slow model.
_SECONDS_BEFORE_EVICTION = 5
_SECONDS_FOR_A_REPLY = 300


class State(Enum):
    """What has happened to the sandbox. Unless it is sound, the next block needs a new one."""

    SOUND = "is sound"
    LOST = "was lost"
    LOST_PYTHON = "lost its Python"
    LOST_JAVASCRIPT = "lost its JavaScript"
    LOST_BOTH = "lost its Python and JavaScript"
    IDLE = "was released as idle"
    EVICTED = "had to make room for another"
    CLOSED = "was closed"
    UNDONE = "could not be taken back to before the question"
    HALF_ATTACHED = "was left with half a file"
    HALF_RESTORED = "was only half ready"


class Lease:
    def __init__(
        self,
        provider: Provider,
        share: Share | None,
        before_release: Callable[[threading.Event], object],
    ) -> None:
        self.sandbox: Sandbox | None = None
        self.state = State.SOUND
        self.closed = False
        self._provider = provider
        self._holder = Holder(self._evict, share=share)
        self._eviction: Future[None] | None = None
        self._hurry = threading.Event()
        """Cuts short what is done before a release."""
        self._idle_since = math.inf
        self._before_release = before_release
        self._prefetch: Prefetch | None = None
        self._timer: Timer | None = None
        self._lock = threading.RLock()

    @property
    def has_a_slot(self) -> bool:
        return bool(self.sandbox or ((prefetch := self._prefetch) and prefetch.sandbox))

    @property
    def must_wait(self) -> bool:
        return not self.has_a_slot and self._provider.would_wait(self._holder)

    def usable(self) -> Sandbox | None:
        if self.sandbox and not self.sandbox.alive:
            self.spoil(State.LOST)
        return self.sandbox if self.state is State.SOUND else None

    def spoil(self, state: State) -> None:
        """The first cause is the one that the user is told."""
        self.state = state if self.state is State.SOUND else self.state

    def prefetch(self) -> None:
        with self._lock, contextlib.suppress(RuntimeError):  # Python is exiting
            if not (self.usable() or self._prefetch or self.closed):
                self._prefetch = Prefetch(self._provider, self._holder)

    def renew(self, cancel: threading.Event) -> Sandbox:
        with self._lock:
            self.release()
            if self.closed:
                raise InputError("This conversation is closed. Start a new one.")
            self.sandbox = self._prefetch.take(cancel) if self._prefetch else None
            self._prefetch = None
            if cancel.is_set() and not self.sandbox:
                raise SandboxError("No sandbox was opened, since that was cancelled.")
            self.sandbox = self.sandbox or self._provider.open(
                self._holder, gives_up=lambda: self.closed or cancel.is_set()
            )
            return self.sandbox

    def release(self) -> None:
        with self._lock:
            sandbox, self.sandbox = self.sandbox, None
            if sandbox:
                sandbox.close()

    @contextlib.contextmanager
    def in_use(self, cancel: threading.Event) -> Iterator[None]:
        while not self._lock.acquire(timeout=POLL_SECONDS):  # it is being released
            if cancel.is_set():
                self._hurry.set()
        try:
            self._stop_idling()
            self._hurry.clear()
        finally:
            self._lock.release()
        try:
            yield
        finally:
            if (self.sandbox or self._prefetch) and not self.closed:
                self._idle_since = time.monotonic()
                self._holder.evictable_from = self._idle_since + _SECONDS_BEFORE_EVICTION
                seconds = self._provider.settings.idle_timeout
                with contextlib.suppress(RuntimeError):  # Python is exiting
                    self._timer = Timer(seconds, lambda: self.release_if_idle(seconds, State.IDLE))

    @contextlib.contextmanager
    def awaiting_a_reply(self) -> Iterator[None]:
        self._holder.evictable_from = time.monotonic() + _SECONDS_FOR_A_REPLY
        try:
            yield
        finally:
            self._holder.evictable_from = time.monotonic() + _SECONDS_BEFORE_EVICTION

    def offer(self) -> None:
        """No further block is near, so the sandbox may be evicted from now on."""
        self._holder.evictable_from = self._idle_since

    def close(self) -> None:
        self.closed = True
        self._hurry.set()
        with self._lock:
            self._release_all()

    def release_if_idle(
        self, seconds: float, state: State, cancel: threading.Event | None = None
    ) -> None:
        if not self._is_idle:  # whoever uses it may keep the lock for long
            return
        with self._lock, contextlib.suppress(SandboxError):  # the sweep gets one that is stuck
            if time.monotonic() >= self._idle_since + seconds:
                try:
                    self._before_release(cancel or self._hurry)
                finally:
                    if self.sandbox:
                        self.spoil(state)
                    self._release_all()

    @property
    def _is_idle(self) -> bool:
        return self._idle_since < math.inf

    def _evict(self) -> bool:
        """In the background, since saving takes time, and whoever waits may want to give up."""
        if not self._eviction or self._eviction.done():
            self._eviction = in_the_background(lambda: self.release_if_idle(0, State.EVICTED))
        return self._is_idle

    def _release_all(self) -> None:
        prefetch, self._prefetch = self._prefetch, None
        try:
            self.release()
        finally:
            self._stop_idling()
            if prefetch:
                prefetch.abandon()

    def _stop_idling(self) -> None:
        self._idle_since = self._holder.evictable_from = math.inf
        if self._timer:
            self._timer.cancel()
