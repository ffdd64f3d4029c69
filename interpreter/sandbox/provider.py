"""Finds sandboxes that fit one set of settings: a spare from the pool, or else a new one."""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from importlib.util import find_spec

from interpreter.core.errors import SandboxError
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.core.threads import unless_given_up
from interpreter.sandbox.backends.base import Backend
from interpreter.sandbox.launch import GivenUpError, launch
from interpreter.sandbox.limiter import Holder, Slot
from interpreter.sandbox.manager import Manager
from interpreter.sandbox.policy import (
    WORK_FOLDER,
    Policy,
    check_memory,
    choose_policy,
    wanted_policy,
)
from interpreter.sandbox.pool import Pool
from interpreter.sandbox.sandbox import Sandbox

_log = logging.getLogger(__name__)

_NEEDS_THE_EXTRA = (
    'The Kubernetes back end needs the extra "kubernetes". '
    'In a clone, run: pip install ".[kubernetes]"'
)


class Provider:
    def __init__(self, settings: Settings, manager: Manager) -> None:
        self.settings, self._manager = settings, manager
        self._policy = wanted_policy(settings)
        self.capacity = replace(self._policy, scratch=None).tmpfs_sizes[WORK_FOLDER]
        """How many bytes a sandbox's work folder holds, unless it is on the disk."""

    @cached_property
    def backend(self) -> Backend:
        if self.settings.backend == "docker":
            from interpreter.sandbox.backends.docker.backend import DockerBackend  # noqa: PLC0415

            return DockerBackend(self.settings)
        if not find_spec("kubernetes"):
            raise SandboxError(_NEEDS_THE_EXTRA)
        from interpreter.sandbox.backends.kubernetes import backend  # noqa: PLC0415

        return backend.KubernetesBackend(self.settings)

    @property
    def pool(self) -> Pool | None:
        return self._manager.pool(self._key) if self.settings.pool_size else None

    def would_wait(self, holder: Holder) -> bool:
        """Whether `open` needs another sandbox to be closed first."""
        limiter = self._manager.limiter
        is_full = limiter.is_full(self.settings.max_sandboxes, self._policy.memory)
        return (is_full and not self._has_a_spare) or not limiter.has_room_in(holder.share)

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        """Do the slow, one-time work that `open` depends on."""
        if self._has_a_spare or cancel.is_set():
            return
        if unless_given_up(partial(self._needs_a_build, self.backend), cancel.is_set):
            yield from self.backend.build_image(cancel)

    def open(
        self, holder: Holder, gives_up: Callable[[], bool] = lambda: False, waits: bool = True
    ) -> Sandbox:
        """A sandbox that nobody has used, once it has proven its isolation.

        Unless it `waits`, it does not stay in line when all are in use.
        """
        started = time.monotonic()
        settings, limiter, backend = self.settings, self._manager.limiter, self.backend
        if pool := self.pool:
            pool.renew(settings)
        policy = pool.policy if pool else unless_given_up(partial(self._fitted, backend), gives_up)
        if not policy:
            raise GivenUpError
        if settings.pool_size and not pool:
            self._manager.start_pool(
                self._key,
                partial(Pool, backend, policy, limiter, settings, self._manager.serves_a_team),
            )
        take_spare = partial(self._take_spare, holder, gives_up)
        leaves_the_line = gives_up if waits else lambda: True
        found = limiter.acquire(
            holder, settings.max_sandboxes, leaves_the_line, take_spare, policy.memory
        )
        if isinstance(found, Slot):
            found = self._hand_over(launch(backend, policy, found, gives_up), holder)
        found.heed(gives_up)
        _log.debug("Opened %s in %.3f s", found.name, time.monotonic() - started)
        return found

    def _fitted(self, backend: Backend) -> Policy:
        policy = choose_policy(self.settings, backend.cpus)
        if self._manager.serves_a_team:
            check_memory(policy, backend.memory)
            self._manager.limiter.memory = backend.memory
        return policy

    def _needs_a_build(self, backend: Backend) -> bool:
        self._fitted(backend)  # refuse the settings before any long wait
        return not backend.image_id()

    @cached_property
    def _key(self) -> Hashable:
        """The time limit is no part of a sandbox."""
        return self.backend.key, replace(self._policy, timeout=0)

    @property
    def _has_a_spare(self) -> bool:
        return bool((pool := self.pool) and pool.spares)

    def _take_spare(self, holder: Holder, gives_up: Callable[[], bool]) -> Sandbox | None:
        if holder.share and holder.share.leaves_the_spares():
            return None
        spare = pool.take(gives_up) if (pool := self.pool) else None
        return spare and self._hand_over(spare, holder)

    def _hand_over(self, sandbox: Sandbox, holder: Holder) -> Sandbox:
        is_pooling = bool(self.settings.pool_size) and not self._manager.is_exiting
        sandbox.hand_to(holder, self._policy.timeout, removed_in_background=is_pooling)
        return sandbox
