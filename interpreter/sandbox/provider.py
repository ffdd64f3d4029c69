"""Finds a conversation its sandboxes: a spare from the pool, or else a new one."""

import os
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.sandbox import image, limiter, pool
from interpreter.sandbox.backends.docker import packages
from interpreter.sandbox.backends.docker.engine import Engine, find_address
from interpreter.sandbox.jobs import Holder
from interpreter.sandbox.opening import open_sandbox
from interpreter.sandbox.policy import WORK_FOLDER, choose_policy, wanted_policy
from interpreter.sandbox.sandbox import DockerSandbox


class DockerProvider:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._policy = wanted_policy(settings)
        self.image = settings.image or image.default_name()
        self._engines: dict[int, Engine] = {}  # by process: a fork must not share a connection

    @property
    def engine(self) -> Engine:
        if os.getpid() not in self._engines:
            self._engines[os.getpid()] = Engine()
        return self._engines[os.getpid()]

    @property
    def runtime(self) -> str:
        return self.engine.traits.runtime_for(self._settings.runtime)

    @property
    def capacity(self) -> int:
        return self._policy.scratch_sizes[WORK_FOLDER]

    @property
    def is_full(self) -> bool:
        return limiter.are_all_taken(self._settings.max_sandboxes) and not self._has_a_spare

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        if self._has_a_spare:
            return
        choose_policy(self._settings, self.engine.traits.cpus)  # refuse it before any long wait
        if not image.exists(self.engine, self.image):
            yield from image.build(self.image, cancel)

    def add_packages(self, more: packages.Additions, reset: bool) -> Iterator[NoticeEvent]:
        present = packages.of_image(self.engine, self.image)
        earlier = image.inherited(self.engine, self.image) if present is None else present
        wanted = more if reset else earlier.plus(more)
        if wanted != present:
            pool.close_all()  # or its spares would keep the old image from being removed
            yield from image.build(self.image, threading.Event(), wanted)
            pool.close_all()

    def open(self, holder: Holder) -> DockerSandbox:
        found = limiter.wait_for(holder, self._settings.max_sandboxes, self._take_a_spare)
        sandbox = found if isinstance(found, DockerSandbox) else self._open_new(found)
        is_pooling = bool(self._settings.pool_size) and not pool.is_exiting
        sandbox.hand_to(holder, self._policy.timeout, removed_in_background=is_pooling)
        return sandbox

    def close(self) -> None:
        if os.getpid() in self._engines:
            self.engine.close()

    @cached_property
    def _key(self) -> pool.Key:
        """The time limit is no part of a container."""
        policy = replace(self._policy, timeout=0)
        return pool.Key(find_address(os.environ), self.image, policy)

    @property
    def _pool(self) -> pool.Pool | None:
        return pool.find(self._key) if self._settings.pool_size else None

    @property
    def _has_a_spare(self) -> bool:
        return bool((ours := self._pool) and ours.spares)

    def _take_a_spare(self) -> DockerSandbox | None:
        if not (ours := self._pool):
            return None
        ours.renew(self._settings)
        return ours.take()

    def _open_new(self, seat: limiter.Seat) -> DockerSandbox:
        try:
            policy = choose_policy(self._settings, self.engine.traits.cpus)
            if self._settings.pool_size:
                pool.start(self._key, self.engine, policy, self._settings)
            return open_sandbox(self.engine, self.image, policy, seat)
        except BaseException:
            seat.free()
            raise
