"""Compares what Linux reports inside a container with the policy. Configuration is no evidence."""

from collections.abc import Callable, Iterable

from interpreter.errors import IsolationError
from interpreter.results import Check, Isolation
from interpreter.sandbox.facts import Facts
from interpreter.sandbox.policy import ENVIRONMENT, HOSTNAME, USER_ID, WORK_FOLDER, Policy
from interpreter.sandbox.wire import Report

_LIMIT_REMEDY = "Use an engine that enforces limits; a rootless one needs cgroup v2 and systemd."
_IMAGE_REMEDY = "Unset `image`, or base it on the image that this release builds."
_ENGINE_REMEDY = "Remove the engine's defaults, plugins or policies that alter containers."
_REMEDIES = {
    "image": _IMAGE_REMEDY,
    "environment": f"If `image` is set, it must add no variable. {_ENGINE_REMEDY}",
    "seccomp": "Use an engine and a runtime that apply custom seccomp profiles.",
    **dict.fromkeys(("memory", "swap", "cpus", "processes"), _LIMIT_REMEDY),
}


def judge(report: Report, policy: Policy, marker: str, engine_warnings: list[str]) -> Isolation:
    facts = Facts(report)
    sizes = policy.scratch_sizes
    checks = [
        _check("image", marker, lambda: report.files["/etc/local-code-interpreter"]),
        _check("user", USER_ID, lambda: _list(sorted(set(facts.status("Uid", "Gid", "Groups"))))),
        _check("hostname", HOSTNAME, lambda: report.hostname),
        _check("work folder", WORK_FOLDER, lambda: report.folder),
        _check("capabilities", "none", lambda: _list(facts.capabilities())),
        _check("no new privileges", "1", lambda: _list(facts.status("NoNewPrivs"))),
        _check("seccomp", "ours", lambda: _seccomp_profile(facts)),
        _check("environment", "as allowed", lambda: _environment(report)),
        _check("foreign mounts", "none", lambda: _list(facts.foreign_mounts())),
        _check("host files", "hidden", lambda: "visible" if report.sentinel_visible else "hidden"),
        _check("root filesystem", "ro", lambda: facts.mount_at("/").access),
        _check("writable system folders", "none", lambda: _list(report.writable)),
        _check("leftover files", 0, lambda: len(report.scratch_files)),
        _check(
            "scratch sizes", _list(sizes.values()), lambda: _list(map(facts.scratch_size, sizes))
        ),
        _check("network", "none", lambda: _list(facts.ways_out())),
        _check("network sockets", "none", lambda: _list(report.sockets)),
        _check("memory", policy.memory, facts.memory),
        _check("swap", 0, facts.swap),
        _check("cpus", f"{policy.cpus:g}", facts.cpus),
        _check("processes", policy.pids, facts.pids),
        # What the engine says of swap is left to the check above, which sees if there is any.
        _check(
            "engine warnings", "none", lambda: _list(w for w in engine_warnings if "swap" not in w)
        ),
    ]
    return Isolation(ok=all(check.ok for check in checks), checks=checks)


def require(isolation: Isolation) -> None:
    failed = [check for check in isolation.checks if not check.ok]
    if failed:
        findings = "; ".join(f"{c.name}: expected {c.expected}, saw {c.observed}" for c in failed)
        remedies = dict.fromkeys(_REMEDIES.get(check.name, _ENGINE_REMEDY) for check in failed)
        raise IsolationError(
            f"The sandbox failed its isolation checks, so nothing was run ({findings}). "
            + " ".join(remedies)
        )


def _check(name: str, expected: object, observe: Callable[[], object]) -> Check:
    try:
        observed = str(observe())[:300]
    except (LookupError, ValueError, ArithmeticError):
        observed = "nothing readable"
    return Check(name=name, expected=str(expected), observed=observed, ok=observed == str(expected))


def _list(items: Iterable[object]) -> str:
    return ", ".join(map(str, items)) or "none"


def _seccomp_profile(facts: Facts) -> str:
    if facts.status("Seccomp") != ["2"]:
        return "no profile"
    return "another profile" if facts.report.personality_allowed else "ours"


def _environment(report: Report) -> str:
    """Names only: the value of a leaked variable may be a secret."""
    differing = sorted({name for name, _ in report.environment.items() ^ ENVIRONMENT.items()})
    return f"other values of {_list(differing)}" if differing else "as allowed"
