"""Compares what Linux reports inside a sandbox with the policy. Configuration is no evidence."""

import errno
from collections.abc import Callable, Iterable

from interpreter.core.diagnosis import Check
from interpreter.core.limits import MIB
from interpreter.sandbox.isolation.facts import Facts
from interpreter.sandbox.isolation.mounts import Mount
from interpreter.sandbox.policy import ENVIRONMENT, HOSTNAME, USER_ID, WORK_FOLDER, Policy
from interpreter.sandbox.protocol import Report

_IN_DEV = {
    *("core", "fd", "full", "mqueue", "null", "ptmx", "pts", "random", "shm"),
    *("stderr", "stdin", "stdout", "tty", "urandom", "zero"),
}


def judge(
    report: Report, policy: Policy, marker: str, of_the_back_end: Callable[[Facts], list[Check]]
) -> list[Check]:
    """A back end may prove a property in another way, if it says how. It cannot leave one out."""
    facts = Facts(report)
    own = of_the_back_end(facts)
    instead = {each.name: each for each in own if each.allowance}
    found = [instead.get(each.name, each) for each in _required(facts, policy, marker)]
    return found + [each for each in own if each not in found]


def _required(facts: Facts, policy: Policy, marker: str) -> list[Check]:
    report = facts.report
    return [
        *_identity(facts, policy, marker),
        *_privileges(facts),
        *_files(facts, policy),
        *(_scratch(facts, policy.scratch) if policy.scratch else ()),
        check("network", "loopback only", lambda: listed(facts.ways_out(), "loopback only")),
        check("network sockets", "none", lambda: listed(report.sockets)),
        check("signals", "delivered", lambda: "delivered" if report.can_signal else "refused"),
        check("memory", _size(policy.memory), lambda: _memory(facts)),
        check("swap", _size(0), lambda: _size(facts.swap())),
        check("cpus", _number(policy.cpus), lambda: _number(facts.cpus())),
        check("processes", _number(policy.pids), lambda: _number(facts.pids())),
    ]


def check(
    name: str, expected: object, observe: Callable[[], object], allowance: str | None = None
) -> Check:
    try:
        observed = str(observe())
    except (LookupError, ValueError, ArithmeticError):
        observed = "nothing readable"
    ok = observed == str(expected)
    return Check(
        name=name, expected=str(expected), observed=observed[:400], ok=ok, allowance=allowance
    )


def _identity(facts: Facts, policy: Policy, marker: str) -> list[Check]:
    report = facts.report
    return [
        check("image", marker, lambda: report.files["/etc/local-code-interpreter"]),
        check("user", USER_ID, lambda: listed(sorted(set(facts.status("Uid"))))),
        check("group", USER_ID, lambda: listed(sorted(set(facts.status("Gid", "Groups"))))),
        check("hostname", HOSTNAME, lambda: report.hostname),
        check("work folder", WORK_FOLDER, lambda: report.folder),
        check("PATH", ENVIRONMENT["PATH"], lambda: report.environment["PATH"]),
        check("HOME", ENVIRONMENT["HOME"], lambda: report.environment["HOME"]),
        check("environment", "as allowed", lambda: _environment(report, policy)),
        check("interpreters", "in the image", lambda: _interpreters(facts)),
        check("other processes", 0, lambda: report.other_processes),
    ]


def _privileges(facts: Facts) -> list[Check]:
    return [
        check("capabilities", "none", lambda: listed(facts.capabilities())),
        check("no new privileges", "on", lambda: _on(facts.status("NoNewPrivs") == ["1"])),
        check("seccomp", "our profile", lambda: _seccomp_profile(facts)),
    ]


def _files(facts: Facts, policy: Policy) -> list[Check]:
    report, sizes = facts.report, policy.tmpfs_sizes

    def is_scratch_space(mount: Mount) -> bool:
        return bool(policy.scratch) and mount.folder == WORK_FOLDER and mount.is_a_nameless_volume

    return [
        check(
            "mounts",
            "as allowed",
            lambda: listed(facts.mounts.differences(is_scratch_space), "as allowed"),
        ),
        check("host devices", "none", lambda: listed(sorted({*report.listings["/dev"]} - _IN_DEV))),
        check("host files", "hidden", lambda: "visible" if report.sentinel_visible else "hidden"),
        check("core dumps", "off", lambda: _on(facts.largest_core_dump() not in ("0", "1"))),
        check("leftover files", 0, lambda: report.scratch_files),
        check("root filesystem", "read-only", lambda: _access(facts.mounts["/"].access)),
        check("writable system folders", "none", lambda: listed(report.writable)),
        check(
            "scratch sizes",
            listed(map(_size, sizes.values())),
            lambda: listed(_size(facts.mounts[folder].size) for folder in sizes),
        ),
        check(
            "executable scratch",
            "none",
            lambda: listed(top for top in sizes if "noexec" not in facts.mounts[top].flags),
        ),
    ]


def _scratch(facts: Facts, limit: int) -> list[Check]:
    """An engine gives a volume neither a size nor `noexec`, so the runner makes up for both."""
    own = "a volume of its own"

    def origin() -> str:
        mount = facts.mounts[WORK_FOLDER]
        return own if mount.is_a_nameless_volume else f"another {mount.filesystem} mount"

    return [
        check("scratch space", own, origin),
        check("scratch limit", _size(limit), lambda: _scratch_limit(facts)),
        check(
            "programs in scratch space",
            "refused",
            lambda: "run" if facts.scratch.runs_programs else "refused",
        ),
    ]


def _scratch_limit(facts: Facts) -> str:
    limit, largest = facts.scratch.limit, facts.largest_file()
    gaps = [f"but not for {way}" for way in facts.scratch.unseen]
    gaps += [f"but {_size(largest)} for one file"] * (largest != limit)
    return listed([_size(limit), *gaps])


def _environment(report: Report, policy: Policy) -> str:
    """Names only: the value of a leaked variable may be a secret."""
    unmatched = report.environment.items() ^ policy.environment.items()
    differing = sorted({name for name, _ in unmatched})
    return f"other values of {listed(differing)}" if differing else "as allowed"


def _interpreters(facts: Facts) -> str:
    astray = []
    for name in ("python3", "node"):
        if not (path := facts.report.interpreters[name]):
            astray.append(f"no {name}")
        elif (mount := facts.mounts.holding(path)).folder != "/":
            astray.append(f"{name} in the mount {mount.folder}")
    return listed(astray, "in the image")


def _seccomp_profile(facts: Facts) -> str:
    if facts.status("Seccomp") != ["2"]:
        return "no profile"
    return "our profile" if facts.report.personality_error == errno.EPERM else "another profile"


def _memory(facts: Facts) -> str:
    limit = _size(facts.memory())
    return f"{limit}, with the OOM killer off" if facts.oom_killer_is_off() else limit


def _on(is_on: bool) -> str:
    return "on" if is_on else "off"


def _access(flag: str) -> str:
    return "read-only" if flag == "ro" else "writable"


def _size(size: int | None) -> str:
    return "no limit" if size is None else f"{size / MIB:.15g} MiB"


def _number(limit: float | None) -> str:
    return "no limit" if limit is None else f"{limit:g}"


def listed(items: Iterable[object], if_empty: str = "none") -> str:
    return ", ".join(map(str, items)) or if_empty
