"""One container's life in the engine."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from interpreter.core.diagnosis import Check
from interpreter.core.errors import SandboxError
from interpreter.sandbox.backends import sweeping
from interpreter.sandbox.backends.base import UnreachableError
from interpreter.sandbox.backends.docker import config, remedies, sweep
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.backends.docker.pipe import Pipe
from interpreter.sandbox.image import default_name
from interpreter.sandbox.isolation.checks import check
from interpreter.sandbox.isolation.facts import Facts
from interpreter.sandbox.owner import new_sandbox_name
from interpreter.sandbox.policy import Policy

_SECONDS_FOR_A_LATE_CREATION = 2


class Container:
    engine_name, seconds_to_go = "Docker", 0.0
    pipe: Pipe

    def __init__(self, connect: Callable[[], Engine], image: str, policy: Policy) -> None:
        self.name = new_sandbox_name()
        self._connect, self._image, self._policy = connect, image, policy
        self._engine: Engine | None = None
        self._may_appear_late = False
        self._checks: list[Check] = []

    def start(self, is_given_up: Callable[[], bool]) -> None:
        engine = self._connect()
        sweeping.now_and_then(engine.address, partial(sweep.sweep, engine.another_connection))
        wanted = config.container_config(self._policy, self._image, engine.traits)
        self._engine = engine
        warnings = self._create(engine, wanted)
        with engine.explained("start a sandbox", self._remedy(engine)):
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            self.pipe = Pipe(engine.api.attach_socket(self.name, params=streams))
            engine.api.start(self.name)
        # What the engine says of swap is left to that check, which sees if the machine has any.
        heeded = ", ".join(warning for warning in warnings if "swap" not in warning)
        self._checks = [check("engine warnings", "none", lambda: heeded or "none")]
        if runtime := self._policy.runtime:
            self._checks.append(check("runtime", runtime, lambda: self._runtime_used(engine)))

    def checks(self, facts: Facts) -> list[Check]:
        return self._checks

    def cause_of_loss(self) -> None:
        """The engine forgets a container as it ends."""

    def kill(self) -> None:
        if hasattr(self, "pipe"):
            self.pipe.close()
        if not self._engine:
            return
        with closing(self._engine) as engine:
            try:
                sweep.remove_container(engine, self.name)
                if self._may_appear_late:
                    time.sleep(_SECONDS_FOR_A_LATE_CREATION)
                    sweep.remove_container(engine, self.name)
            except SandboxError as error:
                if not isinstance(error, UnreachableError):
                    sweeping.leave_to_the_sweep(engine.address, self.name)
                raise

    def _create(self, engine: Engine, wanted: config.Config) -> list[str]:
        """Return the engine's warnings."""
        create = engine.api.create_container_from_config
        try:
            with engine.explained("start a sandbox", self._remedy(engine)):
                created = create(wanted, self.name)  # type: ignore[no-untyped-call]
        except UnreachableError:  # the engine may still be working on the request
            self._may_appear_late = True
            sweeping.leave_to_the_sweep(engine.address, self.name)
            raise
        return list(created.get("Warnings") or [])

    def _runtime_used(self, engine: Engine) -> str:
        """Podman ignores the request, and calls any runtime "oci"."""
        with engine.explained("inspect a sandbox"):
            name = str(engine.api.inspect_container(self.name)["HostConfig"]["Runtime"])
        return engine.traits.default_runtime if name == "oci" else name

    def _remedy(self, engine: Engine) -> str | None:
        suspects = {
            remedies.IMAGE: self._image != default_name(),
            remedies.RUNTIME: self._policy.runtime,
            remedies.PODMAN: engine.traits.is_podman,
        }
        return " ".join(remedy for remedy, suspect in suspects.items() if suspect) or None
