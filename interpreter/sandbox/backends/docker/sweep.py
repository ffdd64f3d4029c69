"""Removes containers: a sandbox's own, and those that nobody is left to remove."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import docker.errors
import tenacity

from interpreter.core.diagnosis import Cleanup
from interpreter.sandbox.backends import sweeping
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.owner import LABEL, OWNER_LABEL, PREFIX, Owner, remove_orphaned_folders

_SECONDS_TO_DISAPPEAR = 30


def remove_container(engine: Engine, name: str) -> None:
    """Kill the container, and return once the engine no longer knows it."""
    deadline, pause = time.monotonic() + _SECONDS_TO_DISAPPEAR, 0.002
    remedy = f"Run `docker rm --force {name}`, or restart Docker."
    with engine.explained(f"remove the sandbox {name}", remedy):
        while True:
            try:
                engine.api.remove_container(name, force=True, v=True)
                objection = docker.errors.APIError("", explanation="it is still there")
            except docker.errors.NotFound:
                return
            except docker.errors.APIError as error:
                objection = error
            # Of a container that is already ending, Docker says 409 and Podman 500.
            if objection.status_code not in (None, 409, 500) or time.monotonic() > deadline:
                raise objection
            time.sleep(pause)
            pause = min(1.5 * pause, 0.5)


def sweep(connect: Callable[[], Engine]) -> Cleanup:
    folders = remove_orphaned_folders()  # first, since it needs no engine
    with closing(connect()) as engine:
        is_orphan = {name: _is_orphan(name, row) for name, row in list_sandboxes(engine).items()}
        return sweeping.remove_orphans(is_orphan, partial(remove_container, engine), folders)


def list_sandboxes(engine: Engine) -> dict[str, dict[str, Any]]:
    """Every program's sandboxes in the engine, by name."""
    with engine.explained("list the sandboxes"):
        # Podman fails to list its containers if one's process ends at that very moment.
        rows = tenacity.Retrying(
            retry=tenacity.retry_if_exception_message(match=".*no such process"),
            stop=tenacity.stop_after_attempt(5),
            reraise=True,
        )(engine.api.containers, all=True, filters={"label": f"{LABEL}=sandbox"})
    # A row without a name is of a container that is gone. After a crash, Docker may keep one.
    return {row["Names"][0].removeprefix("/"): row for row in rows if row["Names"]}


def _is_orphan(name: str, container: dict[str, Any]) -> bool:
    # The name counts too: `docker commit` would hand our labels on to a user's own containers.
    owner = Owner.parse(container["Labels"].get(OWNER_LABEL, ""))
    if not owner or not name.startswith(PREFIX):
        return False
    runs = container["State"] in ("running", "paused")
    return owner.has_ended(container_runs=runs)
