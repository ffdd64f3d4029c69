"""Removes containers: a sandbox's own, and those that nobody is left to remove."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

import docker.errors
import tenacity

from interpreter.core.diagnosis import Cleanup
from interpreter.core.errors import SandboxError
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.owner import LABEL, OWNER_LABEL, PREFIX, Owner, remove_orphaned_folders

_log = logging.getLogger(__name__)

_SECONDS_TO_DISAPPEAR = 30
_SECONDS_BETWEEN_SWEEPS = 600

_next_sweeps: dict[str, float] = {}
# This process's containers that it has finished with, and that may be there all the same.
_given_up: set[str] = set()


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
        removed, kept = _remove_orphaned_containers(engine)
    return Cleanup(containers=removed, folders=folders, kept=kept)


def sweep_now_and_then(engine: Engine) -> None:
    if time.monotonic() >= _next_sweeps.get(engine.address, 0):
        _next_sweeps[engine.address] = time.monotonic() + _SECONDS_BETWEEN_SWEEPS
        _sweep_in_background(engine)


def leave_to_the_sweep(engine: Engine, name: str) -> None:
    """Have the container removed when the next sandbox starts, or by a later sweep."""
    _given_up.add(name)
    _next_sweeps.pop(engine.address, None)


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


def _remove_orphaned_containers(engine: Engine) -> tuple[list[str], list[str]]:
    removed, kept, failures = [], [], []
    for name, container in list_sandboxes(engine).items():
        if not _is_orphan(name, container):
            kept.append(name)
            continue
        try:
            remove_container(engine, name)
            removed.append(name)
        except SandboxError as failure:  # one that is stuck must not shelter the rest
            failures.append(failure)
    if failures:
        raise failures[0]
    return sorted(removed), sorted(kept)


def _is_orphan(name: str, container: dict[str, Any]) -> bool:
    # The name counts too: `docker commit` would hand our labels on to a user's own containers.
    owner = Owner.parse(container["Labels"].get(OWNER_LABEL, ""))
    if not owner or not name.startswith(PREFIX):
        return False
    runs = container["State"] in ("running", "paused")
    return name in _given_up or owner.has_ended(container_runs=runs)


def _sweep_in_background(engine: Engine) -> None:
    def work() -> None:
        try:
            sweep(engine.another_connection)
        except (SandboxError, OSError) as error:
            _log.info("The sweep did not finish: %s", error)

    try:
        threading.Thread(target=work, name="sandbox-sweep", daemon=True).start()
    except RuntimeError:
        _log.info("Python is exiting, so the sweep is left to a later run.")
