"""Finds sandboxes that fit one set of settings: a spare from the pool, or else a new one."""

import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property, partial

from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.sandbox.backends.base import Backend
from interpreter.sandbox.launch import launch
from interpreter.sandbox.limiter import Holder, Slot
from interpreter.sandbox.manager import Manager
from interpreter.sandbox.policy import WORK_FOLDER, choose_policy, wanted_policy
from interpreter.sandbox.pool import Pool
from interpreter.sandbox.sandbox import Sandbox


class Provider:
    def __init__(self, settings: Settings, manager: Manager) -> None:
        self.settings, self._manager = settings, manager
        self._policy = wanted_policy(settings)
        self.capacity = self._policy.scratch_sizes[WORK_FOLDER]
        """How many bytes a sandbox's work folder holds."""

    @cached_property
    def backend(self) -> Backend:
        from interpreter.sandbox.backends.docker.backend import DockerBackend  # noqa: PLC0415

        return DockerBackend(self.settings)

    @property
    def pool(self) -> Pool | None:
        return self._manager.pool(self._key) if self.settings.pool_size else None

    def would_wait(self, holder: Holder) -> bool:
        """Whether `open` needs another sandbox to be closed first."""
        limiter = self._manager.limiter
        is_full = limiter.is_full(self.settings.max_sandboxes) and not self._has_a_spare
        return is_full or not limiter.has_room_in(holder.share)

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        """Do the slow, one-time work that `open` depends on."""
        if self._has_a_spare:
            return
        choose_policy(self.settings, self.backend.cpus)  # refuse it before any long wait
        if not self.backend.image_id():
            yield from self.backend.build_image(cancel)

    def open(self, holder: Holder, gives_up: Callable[[], bool] = lambda: False) -> Sandbox:
        """A sandbox that nobody has used, once it has proven its isolation."""
        settings, limiter = self.settings, self._manager.limiter
        if pool := self.pool:
            pool.renew(settings)
        policy = pool.policy if pool else choose_policy(settings, self.backend.cpus)
        if settings.pool_size and not pool:
            new_pool = partial(Pool, self.backend, policy, limiter, settings)
            self._manager.start_pool(self._key, new_pool)
        take_spare = partial(self._take_spare, holder)
        found = limiter.acquire(holder, settings.max_sandboxes, gives_up, take_spare)
        if isinstance(found, Slot):
            return self._hand_over(launch(self.backend, policy, found), holder)
        return found

    @cached_property
    def _key(self) -> Hashable:
        """The time limit is no part of a sandbox."""
        return self.backend.key, replace(self._policy, timeout=0)

    @property
    def _has_a_spare(self) -> bool:
        return bool((pool := self.pool) and pool.spares)

    def _take_spare(self, holder: Holder) -> Sandbox | None:
        spare = pool.take() if (pool := self.pool) else None
        return spare and self._hand_over(spare, holder)

    def _hand_over(self, sandbox: Sandbox, holder: Holder) -> Sandbox:
        is_pooling = bool(self.settings.pool_size) and not self._manager.is_exiting
        sandbox.hand_to(holder, self._policy.timeout, removed_in_background=is_pooling)
        return sandbox
