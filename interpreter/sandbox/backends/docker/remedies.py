"""What to do about a container that does not start, or fails its proof."""

from interpreter.core.diagnosis import Check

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
    **dict.fromkeys(("image", "interpreters"), IMAGE),
    **dict.fromkeys(("environment", "PATH", "HOME"), _VARIABLES),
    **dict.fromkeys(("mounts", "host devices", "host files", "leftover files"), _MOUNTS),
    **dict.fromkeys(("memory", "cpus", "processes"), _LIMITS),
}


def for_check(check: Check, among: list[Check], runtime: str) -> str:
    if any(other.name == "image" and not other.ok for other in among):
        return IMAGE  # the wrong image can fail any check
    if "runsc" in runtime or "gvisor" in runtime:
        return _GVISOR
    return _REMEDIES.get(check.name, _ENGINE)
