"""Logs a container's isolation checks, and refuses it if any failed."""

import logging

from interpreter.core.diagnosis import Check, Isolation
from interpreter.core.errors import IsolationError
from interpreter.sandbox import image

_log = logging.getLogger("interpreter.isolation")  # a name that users configure

_ENGINE = "Remove the engine's defaults, plugins or policies that alter containers."
_VARIABLES = (
    "Remove the variables that the image or the engine adds; "
    "for Podman's proxy ones, set http_proxy = false in containers.conf."
)
_MOUNTS = (
    "Remove the image's volumes, and what the engine adds to every container "
    "(for Podman, see mounts.conf and containers.conf)."
)
_LIMITS = (
    "Use an engine that enforces limits: a rootless one needs cgroup v2, "
    "and systemd delegating the cpu, memory and pids controllers."
)
_GVISOR = (
    "gVisor shows the code an emulated kernel, which hides whether the limits and our seccomp "
    "profile are in force, so they cannot be proven. Use the runtime runc or crun."
)
_REMEDIES = {
    "report": "If `image` is set, unset it or build it on ours; otherwise restart Docker.",
    "runtime": "Unset `runtime`. Podman takes it only from containers.conf.",
    "seccomp": "Use an engine and a runtime that apply custom seccomp profiles.",
    "signals": (
        "A security profile keeps the sandbox from stopping its own processes. AppArmor's does so "
        "under rootful Podman with crun: use rootless Podman, or runc."
    ),
    "swap": "Turn on the kernel's swap accounting (swapaccount=1), or turn swap off.",
    "engine warnings": "Mend what the engine warns of; `docker info` may say more.",
    **dict.fromkeys(("image", "interpreters"), image.REMEDY),
    **dict.fromkeys(("environment", "PATH", "HOME"), _VARIABLES),
    **dict.fromkeys(("mounts", "host devices", "host files", "leftover files"), _MOUNTS),
    **dict.fromkeys(("memory", "cpus", "processes"), _LIMITS),
}


def require(checks: list[Check], container: str, runtime: str) -> Isolation:
    failed = [check for check in checks if not check.ok]
    isolation = Isolation(ok=not failed, checks=checks)
    _log.info(
        "The sandbox %s passed %d of %d isolation checks.",
        *(container, len(checks) - len(failed), len(checks)),
        extra={"container": container, "isolation": isolation.model_dump()},
    )
    if failed:
        findings = "; ".join(f"{c.name}: expected {c.expected}, saw {c.observed}" for c in failed)
        remedies = dict.fromkeys(remedy(check, checks, runtime) for check in failed)
        raise IsolationError(
            f"The sandbox failed its isolation checks, so nothing was run ({findings}). "
            + " ".join(remedies),
            isolation,
        )
    return isolation


def remedy(check: Check, among: list[Check], runtime: str) -> str:
    if any(other.name == "image" and not other.ok for other in among):
        return image.REMEDY  # the wrong image can fail any check
    if "runsc" in runtime or "gvisor" in runtime:
        return _GVISOR
    return _REMEDIES.get(check.name, _ENGINE)
