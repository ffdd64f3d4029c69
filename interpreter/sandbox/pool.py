"""Keeps a few sandboxes started ahead. A spare leaves the pool once, and never comes back."""

import atexit
import contextlib
import logging
import math
import threading
import time
from contextlib import closing
from typing import NamedTuple

from interpreter.core import cpu_usage, timers
from interpreter.core.errors import SandboxError
from interpreter.core.settings import Settings
from interpreter.core.threads import after_fork
from interpreter.sandbox import image, limiter
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.opening import open_sandbox
from interpreter.sandbox.policy import Policy
from interpreter.sandbox.sandbox import DockerSandbox

_log = logging.getLogger(__name__)

_MOST_POOLS = 3
_MOST_FAILURES_IN_A_ROW = 3
_SECONDS_BETWEEN_ROUNDS = 0.25
_SECONDS_BETWEEN_LOOKS_AT_THE_IMAGE = 2
_SECONDS_TO_WAIT_AT_EXIT = 3


class Key(NamedTuple):
    """Sandboxes with the same key can stand in for each other."""

    engine_address: str
    image: str
    policy: Policy


class Pool:
    """Its thread takes one short step at a time, and only when nobody is kept waiting by that."""

    is_waiting = False  # it never queues for a seat
    idle_since = -math.inf  # and is the first to give one up

    def __init__(self, engine: Engine, image_name: str, policy: Policy, settings: Settings) -> None:
        self.spares: list[DockerSandbox] = []
        self.closed = threading.Event()
        self._settings = settings
        self._expiry = timers.after(settings.idle_timeout, self.close)
        self._image_name, self._policy = image_name, policy
        self._image_id: str | None = None
        self._next_look_at_the_image = 0.0
        self._has_begun = False
        self._failures = 0
        self._in_hand: DockerSandbox | None = None
        self.thread = threading.Thread(
            target=self._keep, args=[engine], name="sandbox-pool", daemon=True
        )

    @property
    def is_ready(self) -> bool:
        return sum(not spare.steps_left for spare in self.spares.copy()) >= self._settings.pool_size

    @property
    def expires_at(self) -> float:
        return self._expiry.due

    def renew(self, settings: Settings) -> None:
        """The latest caller's settings count."""
        self._settings, self._has_begun = settings, True
        self._expiry.due = time.monotonic() + settings.idle_timeout

    def take(self) -> DockerSandbox | None:
        """The warmest spare that still answers."""
        for spare in sorted(self.spares, key=lambda each: each.steps_left):
            if self._withdraw(spare) and spare.is_still_there():
                return spare
        return None

    def give_way(self) -> bool:
        return self._discard(self.spares[-1:])

    def close(self) -> None:
        self.closed.set()
        self._expiry.cancel()
        self._discard(self.spares.copy())
        if in_hand := self._in_hand:
            in_hand.hang_up()

    def _keep(self, engine: Engine) -> None:
        """If it gives up, the next caller opens a sandbox itself, meets the fault and is told."""
        with closing(engine), closing(self):
            while not self.closed.wait(_SECONDS_BETWEEN_ROUNDS):
                try:
                    self._tend(engine)
                except (SandboxError, RuntimeError) as error:  # the latter, if Python is exiting
                    self._failures += 1
                    _log.info("A spare sandbox could not be made ready: %s", error)
                if self._failures == _MOST_FAILURES_IN_A_ROW:
                    return

    def _tend(self, engine: Engine) -> None:
        self._discard([spare for spare in self.spares.copy() if not spare.alive])
        self._discard(self.spares[self._settings.pool_size :])
        while self._may_work(engine) and self._take_a_step(engine):
            pass
        if self.is_ready:
            self._failures = 0

    def _may_work(self, engine: Engine) -> bool:
        # Not during the first call, however many cores there are: it may be a script's only one.
        self._has_begun = self._has_begun or cpu_usage.leaves_a_core(among=1)
        is_free = self._has_begun and cpu_usage.leaves_a_core(among=engine.traits.cpus)
        return is_free and not (self.closed.is_set() or limiter.is_anybody_waiting())

    def _take_a_step(self, engine: Engine) -> bool:
        """Start all the spares before warming any, since starting is the quicker gain."""
        self._drop_outdated_spares(engine)
        most = self._settings.max_sandboxes
        if len(self.spares) < self._settings.pool_size and not limiter.are_all_taken(most):
            seat = limiter.wait_for(self, most, lambda: None)
            self.spares.append(open_sandbox(engine, self._image_name, self._policy, seat))
            return True
        for spare in self.spares.copy():
            if spare.steps_left and self._withdraw(spare):
                self._warm(spare)
                return True
        return False

    def _warm(self, spare: DockerSandbox) -> None:
        self._in_hand = spare
        try:
            spare.warm_up()
        finally:
            self._in_hand = None
            self.spares.insert(0, spare)

    def _drop_outdated_spares(self, engine: Engine) -> None:
        """Another process may have added packages to the image."""
        if time.monotonic() >= self._next_look_at_the_image:
            self._next_look_at_the_image = time.monotonic() + _SECONDS_BETWEEN_LOOKS_AT_THE_IMAGE
            before, self._image_id = self._image_id, image.identity(engine, self._image_name)
            if self._image_id != before:
                self._discard(self.spares.copy())

    def _discard(self, spares: list[DockerSandbox]) -> bool:
        for spare in (withdrawn := list(filter(self._withdraw, spares))):
            spare.hang_up()
        return bool(withdrawn)

    def _withdraw(self, spare: DockerSandbox) -> bool:
        """Of several threads that want the same spare, only one succeeds."""
        with contextlib.suppress(ValueError):
            self.spares.remove(spare)
            return True
        return False


_pools: dict[Key, Pool] = {}
_lock = threading.RLock()
is_exiting = False


def find(key: Key) -> Pool | None:
    pool = _pools.get(key)
    return None if pool is None or pool.closed.is_set() else pool


def all_pools() -> list[Pool]:
    return [pool for key in list(_pools) if (pool := find(key))]


def start(key: Key, engine: Engine, policy: Policy, settings: Settings) -> None:
    with _lock:
        if find(key) or is_exiting:
            return
        if len(running := all_pools()) >= _MOST_POOLS:
            min(running, key=lambda pool: pool.expires_at).close()
        for ended in [each for each, pool in _pools.items() if not pool.thread.is_alive()]:
            del _pools[ended]
        with contextlib.suppress(RuntimeError):  # Python is exiting
            pool = Pool(engine.another_connection(), key.image, policy, settings)
            pool.thread.start()
            _pools[key] = pool


def close_all(seconds: float = _SECONDS_TO_WAIT_AT_EXIT) -> None:
    """Wait that long for the containers to be gone. They end by themselves in any case."""
    deadline = time.monotonic() + seconds
    with _lock:
        pools = [_pools.pop(key) for key in list(_pools)]
    for pool in pools:
        pool.close()
    for pool in pools:
        pool.thread.join(max(0, deadline - time.monotonic()))
    limiter.wait_for_removals(deadline - time.monotonic())


@atexit.register
def _exit() -> None:
    global is_exiting
    is_exiting = True
    with contextlib.suppress(KeyboardInterrupt):
        close_all()


def _forget_the_parents() -> None:
    global _lock
    _lock = threading.RLock()
    _pools.clear()


after_fork(_forget_the_parents)
