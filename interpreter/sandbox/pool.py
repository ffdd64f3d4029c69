"""Keeps a few sandboxes started ahead. A spare leaves the pool once, and never comes back."""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import closing

from interpreter.core import cpu_usage
from interpreter.core.errors import SandboxError
from interpreter.core.settings import Settings
from interpreter.sandbox.backends.base import Backend
from interpreter.sandbox.client import SECONDS_OF_SILENCE
from interpreter.sandbox.launch import launch
from interpreter.sandbox.limiter import Holder, Limiter
from interpreter.sandbox.policy import Policy
from interpreter.sandbox.sandbox import Sandbox

_log = logging.getLogger(__name__)

_MOST_FAILURES_IN_A_ROW = 3
_SECONDS_BETWEEN_ROUNDS = 0.25
_LEAST_SECONDS_FOR_A_PING = 0.2
_SECONDS_BETWEEN_LOOKS_AT_THE_IMAGE = 2
_SECONDS_TO_WAIT_FOR_A_CORE = 2


class Pool:
    """Its thread takes one short step at a time, and only when nobody is kept waiting by that."""

    def __init__(
        self,
        backend: Backend,
        policy: Policy,
        limiter: Limiter,
        settings: Settings,
        is_never_idle: bool,
    ) -> None:
        """If the machine `is_never_idle`, the pool waits only briefly for a free core."""
        self._patience = _SECONDS_TO_WAIT_FOR_A_CORE if is_never_idle else math.inf
        self._last_ready = time.monotonic()
        self.spares: list[Sandbox] = []
        self.closed = threading.Event()
        self._backend, self.policy = backend, policy
        self._limiter, self._settings = limiter, settings
        self._holder = Holder(lambda: self._discard(self.spares[-1:]), evictable_from=-math.inf)
        self.expires_at = time.monotonic() + settings.idle_timeout
        self._image_id: str | None = None
        self._next_look_at_the_image = 0.0
        self._has_begun = False
        self._failures = 0
        self._in_hand: Sandbox | None = None
        self.thread = threading.Thread(target=self._keep_full, name="sandbox-pool", daemon=True)

    @property
    def is_ready(self) -> bool:
        return sum(not spare.steps_left for spare in self.spares.copy()) >= self._settings.pool_size

    def renew(self, settings: Settings) -> None:
        """The latest caller's settings count."""
        self._settings, self._has_begun = settings, True
        self.expires_at = time.monotonic() + settings.idle_timeout

    def take(self, gives_up: Callable[[], bool]) -> Sandbox | None:
        """The warmest spare that still answers. Several that hang cost little more than one."""
        deadline = time.monotonic() + SECONDS_OF_SILENCE
        for spare in sorted(self.spares, key=lambda each: len(each.steps_left)):
            seconds = max(deadline - time.monotonic(), _LEAST_SECONDS_FOR_A_PING)
            if self._withdraw(spare) and spare.is_still_there(gives_up, seconds):
                return spare
            if gives_up():
                break
        return None

    def close(self) -> None:
        self.closed.set()
        self._discard(self.spares.copy())
        if in_hand := self._in_hand:
            in_hand.hang_up()

    def _keep_full(self) -> None:
        """If it gives up, the next caller opens a sandbox itself, meets the fault and is told."""
        with closing(self):
            while (
                not self.closed.wait(_SECONDS_BETWEEN_ROUNDS) and time.monotonic() < self.expires_at
            ):
                try:
                    self._refill()
                except (SandboxError, RuntimeError) as error:  # the latter, if Python is exiting
                    self._failures += 1
                    _log.info("A spare sandbox could not be made ready: %s", error)
                if self._failures == _MOST_FAILURES_IN_A_ROW:
                    return

    def _refill(self) -> None:
        self._discard([spare for spare in self.spares.copy() if not spare.alive])
        self._discard(self.spares[self._settings.pool_size :])
        while self._may_work() and self._take_a_step():
            pass
        if self.is_ready:
            self._failures, self._last_ready = 0, time.monotonic()

    def _may_work(self) -> bool:
        # Not during the first call, however many cores there are: it may be a script's only one.
        self._has_begun = self._has_begun or cpu_usage.leaves_a_core(among=1)
        is_free = self._has_begun and cpu_usage.leaves_a_core(among=self._backend.cpus)
        is_overdue = time.monotonic() > self._last_ready + self._patience
        return (is_free or is_overdue) and not (self.closed.is_set() or self._limiter.line)

    def _take_a_step(self) -> bool:
        """Start all the spares before warming any, since starting is the quicker gain."""
        self._drop_outdated_spares()
        most, memory = self._settings.max_sandboxes, self.policy.memory
        if len(self.spares) < self._settings.pool_size and not self._limiter.is_full(most, memory):
            slot = self._limiter.acquire(self._holder, most, lambda: True, lambda: None, memory)
            self.spares.append(launch(self._backend, self.policy, slot, self.closed.is_set))
            return True
        for spare in self.spares.copy():
            if spare.steps_left and self._withdraw(spare):
                self._warm(spare)
                return True
        return False

    def _warm(self, spare: Sandbox) -> None:
        self._in_hand = spare
        try:
            spare.warm_up()
        finally:
            self._in_hand = None
            self.spares.insert(0, spare)

    def _drop_outdated_spares(self) -> None:
        """Another process may have added packages to the image."""
        if time.monotonic() >= self._next_look_at_the_image:
            self._next_look_at_the_image = time.monotonic() + _SECONDS_BETWEEN_LOOKS_AT_THE_IMAGE
            before, self._image_id = self._image_id, self._backend.image_id()
            if self._image_id != before:
                self._discard(self.spares.copy())

    def _discard(self, spares: list[Sandbox]) -> bool:
        for spare in (withdrawn := list(filter(self._withdraw, spares))):
            spare.hang_up()
        return bool(withdrawn)

    def _withdraw(self, spare: Sandbox) -> bool:
        """Of several threads that want the same spare, only one succeeds."""
        with contextlib.suppress(ValueError):
            self.spares.remove(spare)
            return True
        return False
