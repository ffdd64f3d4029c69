"""One container's life in the engine."""

import logging
import threading
import uuid
from functools import partial

from interpreter.core.diagnosis import Check
from interpreter.core.errors import SandboxError
from interpreter.core.threads import uninterrupted
from interpreter.sandbox.backends.docker import config, remedies, sweep
from interpreter.sandbox.backends.docker.engine import Engine, UnreachableError
from interpreter.sandbox.backends.docker.pipe import Pipe
from interpreter.sandbox.image import default_name
from interpreter.sandbox.isolation.checks import check
from interpreter.sandbox.owner import PREFIX
from interpreter.sandbox.policy import Policy

_log = logging.getLogger(__name__)


class Container:
    """It is started as it is made, and closes its connection to the engine when it is killed."""

    pipe: Pipe

    def __init__(self, engine: Engine, image: str, policy: Policy) -> None:
        # Named in advance, so that it can be removed even if the start is interrupted.
        self.name = f"{PREFIX}{uuid.uuid4().hex[:12]}"
        self._engine, self._runtime = engine, policy.runtime
        self._removing = threading.RLock()
        self._removed = False
        try:
            sweep.sweep_now_and_then(engine)
            with engine.explained("start a sandbox", self._remedy(image)):
                self._warnings = self._create(config.container_config(policy, image, engine.traits))
                streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
                self.pipe = Pipe(engine.api.attach_socket(self.name, params=streams))
                engine.api.start(self.name)
        except BaseException:
            self.kill()
            raise

    def checks(self) -> list[Check]:
        # What the engine says of swap is left to that check, which sees if the machine has any.
        heeded = ", ".join(warning for warning in self._warnings if "swap" not in warning)
        runtime = [check("runtime", self._runtime, self._runtime_used)] if self._runtime else []
        return [check("engine warnings", "none", lambda: heeded or "none"), *runtime]

    def kill(self) -> None:
        """If the engine is gone, warn, and leave the container to a later sweep."""
        if self._removed:  # before the lock: at exit, a thread that is gone may hold it for good
            return
        with self._removing:
            if self._removed:
                return
            if hasattr(self, "pipe"):
                self.pipe.close()
            try:
                sweep.remove_container(self._engine, self.name)
            except SandboxError as error:
                sweep.leave_to_the_sweep(self._engine, self.name)
                if not isinstance(error, UnreachableError):
                    raise
                _log.warning("The removal of %s is not confirmed yet. %s", self.name, error)
            finally:
                self._engine.close()
            self._removed = True

    def _create(self, wanted: config.Config) -> list[str]:
        """Hold Ctrl-C back until the engine answers, or the container could appear after `kill`."""
        create = partial(self._engine.api.create_container_from_config, wanted, self.name)
        return list(uninterrupted(create).get("Warnings") or [])

    def _runtime_used(self) -> str:
        """Podman ignores the request, and calls any runtime "oci"."""
        with self._engine.explained("inspect a sandbox"):
            name = str(self._engine.api.inspect_container(self.name)["HostConfig"]["Runtime"])
        return self._engine.traits.default_runtime if name == "oci" else name

    def _remedy(self, image: str) -> str | None:
        suspects = {
            remedies.IMAGE: image != default_name(),
            remedies.RUNTIME: self._runtime,
            remedies.PODMAN: self._engine.traits.is_podman,
        }
        return " ".join(remedy for remedy, suspect in suspects.items() if suspect) or None
