"""What to do about an engine that cannot isolate, and a container that fails to start or prove."""

import re
from typing import Any

from interpreter.sandbox.backends.remedies import Remedies

IMAGE = "Unset `image`, or build it on the image that this release builds."
RUNTIME = "Unset `runtime`, or name one that works among those that `docker info` lists."
PODMAN = (
    "Check `podman info`. Podman reads the seccomp profile from this installation, "
    "so it must run on this machine or share its files."
)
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
    "Turn on the kernel's cpu, memory and pids cgroup controllers. A rootless engine also needs "
    "cgroup v2, and the lines `[Service]` and `Delegate=cpu cpuset io memory pids` in "
    "/etc/systemd/system/user@.service.d/delegate.conf. Then restart the machine."
)
_SNAP = (
    "This Docker is the snap, whose AppArmor profile cannot start a container with "
    "no-new-privileges, and we run no code without that. Install Docker from "
    "https://docs.docker.com/engine/install/ in its place, or point DOCKER_HOST at another engine."
)
_LIMIT_FLAGS = {"CpuCfsQuota": "CPU time", "MemoryLimit": "memory", "PidsLimit": "processes"}
_MISSING_CONTROLLER = re.compile(
    r"NanoCPUs can not be set|controller `\w+` is not available|(cpu|memory|pids)\.max\W+no such",
    re.IGNORECASE,
)
_GVISOR = (
    "gVisor shows the code an emulated kernel, which hides whether the limits and our seccomp "
    "profile are in force, so they cannot be proven. Use the runtime runc or crun."
)
_SCRATCH = (
    "`scratch` needs the engine's own volumes, and Linux 5.19 or later with Landlock turned on. "
    "Update Docker or its kernel, or unset `scratch` and raise `memory`."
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
    **dict.fromkeys(("scratch space", "scratch limit", "programs in scratch space"), _SCRATCH),
    "engine warnings": "Mend what the engine warns of; `docker info` may say more.",
    **dict.fromkeys(("image", "interpreters"), IMAGE),
    **dict.fromkeys(("environment", "PATH", "HOME"), _VARIABLES),
    **dict.fromkeys(("mounts", "host devices", "host files", "leftover files"), _MOUNTS),
    **dict.fromkeys(("memory", "cpus", "processes"), _LIMITS),
}
for_check = Remedies(_REMEDIES, _GVISOR, otherwise=_ENGINE).for_check


def for_engine(info: dict[str, Any]) -> str | None:
    """Why no sandbox could pass its proof, where `docker info` shows that before any build."""
    security = " ".join(info.get("SecurityOptions") or ())
    if str(info.get("DockerRootDir")).startswith("/var/snap/docker/") and "apparmor" in security:
        return _SNAP
    if missing := [what for flag, what in _LIMIT_FLAGS.items() if info.get(flag) is False]:
        return f"This Docker cannot limit {' or '.join(missing)}, so no code can run. {_LIMITS}"
    return None


def for_error(message: str) -> str | None:
    return _LIMITS if _MISSING_CONTROLLER.search(message) else None
