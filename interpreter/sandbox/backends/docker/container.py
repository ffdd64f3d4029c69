"""One container's life in the engine."""

import logging
import os
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from interpreter.core.errors import SandboxError
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker import sweep
from interpreter.sandbox.backends.docker.config import Blueprint
from interpreter.sandbox.backends.docker.engine import Engine, UnreachableError
from interpreter.sandbox.backends.docker.pipe import Pipe
from interpreter.sandbox.limiter import Seat
from interpreter.sandbox.owner import PREFIX

_log = logging.getLogger(__name__)

_RUNTIME_REMEDY = "Unset `runtime`, or name one that works among those that `docker info` lists."
_PODMAN_REMEDY = (
    "Check `podman info`. Podman reads the seccomp profile from this installation, "
    "so it must run on this machine or share its files."
)


class Container:
    """It closes the connection, and frees the seat, when it is removed."""

    def __init__(self, engine: Engine, seat: Seat) -> None:
        # Named in advance, so that it can be removed even if `start` is interrupted.
        self.name = f"{PREFIX}{uuid.uuid4().hex[:12]}"
        self.warnings: list[str] = []
        self._engine = engine
        self._seat = seat
        self._pipe: Pipe | None = None
        self._removing = threading.RLock()
        self._removed = False
        self._owner = os.getpid()

    @property
    def is_ours(self) -> bool:
        """False in a forked child, which must leave its parent's container alone."""
        return self._owner == os.getpid()

    def start(self, blueprint: Blueprint) -> Pipe:
        api = self._engine.api
        with self._engine.explained("start a sandbox", self._remedy(blueprint)):
            create = partial(api.create_container_from_config, blueprint, self.name)
            self.warnings = list(_seen_through(create).get("Warnings") or [])
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            self._pipe = Pipe(api.attach_socket(self.name, params=streams))
            api.start(self.name)
        return self._pipe

    def runtime(self) -> str:
        """The one that the engine used. Podman ignores the request, and calls any of them "oci"."""
        with self._engine.explained("inspect a sandbox"):
            name = str(self._engine.api.inspect_container(self.name)["HostConfig"]["Runtime"])
        return self._engine.traits.default_runtime if name == "oci" else name

    def remove(self) -> None:
        """Return once the container is gone. If its engine is gone, warn, and sweep later."""
        # Before the lock: at exit or after a fork, a thread that is gone may hold it for good.
        if self._removed or not self.is_ours:
            return
        with self._removing:
            if self._removed:
                return
            self._seat.holder = None
            if self._pipe:
                self._pipe.close()
            try:
                sweep.remove_container(self._engine, self.name)
            except SandboxError as error:
                sweep.leave_to_the_sweep(self._engine, self.name)
                if not isinstance(error, UnreachableError):
                    raise
                _log.warning("The removal of %s is not confirmed yet. %s", self.name, error)
            finally:
                self._engine.close()
                self._seat.free()
            self._removed = True

    def _remedy(self, blueprint: Blueprint) -> str | None:
        suspects = {
            image.REMEDY: blueprint["Image"] != image.default_name(),
            _RUNTIME_REMEDY: blueprint["HostConfig"]["Runtime"],
            _PODMAN_REMEDY: self._engine.traits.is_podman,
        }
        return " ".join(remedy for remedy, suspect in suspects.items() if suspect) or None


def _seen_through(request: Callable[[], Any]) -> Any:
    """Hold Ctrl-C back until the engine answers, or a container could appear after `remove`."""
    answer: Future[Any] = Future()

    def ask() -> None:
        try:
            answer.set_result(request())
        except Exception as error:  # noqa: BLE001  (raised again in the caller's thread)
            answer.set_exception(error)

    thread = threading.Thread(target=ask, name="sandbox-create", daemon=True)
    try:
        thread.start()
        return answer.result()
    finally:
        if thread.is_alive():
            thread.join()
