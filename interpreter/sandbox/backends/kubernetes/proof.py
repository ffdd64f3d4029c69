"""A pod's part of the proof: where it differs from a container, and why that is harmless."""

import re
from collections.abc import Iterator
from typing import Any

from interpreter.core.diagnosis import Check
from interpreter.sandbox.backends.kubernetes.manifest import CONTAINER, TERMINATION_LOG
from interpreter.sandbox.isolation.checks import check, listed
from interpreter.sandbox.isolation.facts import Facts, fields_of
from interpreter.sandbox.isolation.mounts import Mount
from interpreter.sandbox.policy import WORK_FOLDER, Policy

_ALLOWANCES = {
    "user": "Each pod has a user of its own, so that Linux counts its processes apart.",
    "other processes": (
        "One more process holds the connection open. It is under our seccomp filter, and the code "
        "cannot reach its memory."
    ),
    "mounts": (
        "The node mounts /etc/hosts and a termination log as writable. The check of writable "
        "system folders shows that neither opens for writing. /etc/passwd is the pod's own."
    ),
    "executable scratch": (
        "A pod's folders cannot be mounted noexec. Landlock keeps programs there from starting, "
        "though not libraries from being loaded."
    ),
    "scratch space": "It is an emptyDir on the node's disk, which goes with the pod.",
    "network": (
        "A pod has an eth0 with routes. The check of network sockets shows that no socket can be "
        "made to use it, whether or not the cluster enforces a NetworkPolicy."
    ),
    "processes": (
        "A pod cannot ask for a limit, so the runner sets one for the pod's user, and tries it."
    ),
}
_SHARED_WITH_OTHERS = "hostNetwork", "hostPID", "hostIPC", "shareProcessNamespace"
_ONLY_OURS = "one container, sharing nothing"


def checks(facts: Facts, policy: Policy, user: int, pod: dict[str, Any]) -> list[Check]:
    """The pod is as the cluster has admitted it, with whatever its webhooks have changed."""
    spec, own = pod["spec"], _OwnMounts(pod, policy)
    found = [
        check("user", user, lambda: listed(sorted(set(facts.status("Uid"))))),
        check("other processes", 0, lambda: _other_processes(facts)),
        check("mounts", "as allowed", lambda: listed(facts.mounts.differences(own), "as allowed")),
        check("executable scratch", "none", lambda: listed(facts.pod.runs_programs_in)),
        check("network", "only eth0", lambda: listed(facts.ways_out(("lo", "eth0")), "only eth0")),
        check("processes", policy.pids, lambda: _process_limit(facts)),
        check("node's log", "closed", lambda: "open" if facts.pod.holds_the_log else "closed"),
        check("pod", _ONLY_OURS, lambda: listed(_additions(spec), _ONLY_OURS)),
    ]
    if policy.scratch:
        volume = "a volume of its own"
        origin = lambda: volume if own(facts.mounts[WORK_FOLDER]) else "another mount"  # noqa: E731
        found.append(check("scratch space", volume, origin))
    if policy.runtime:
        found.append(check("runtime", policy.runtime, lambda: spec.get("runtimeClassName", "none")))
    return [each.model_copy(update={"allowance": _ALLOWANCES.get(each.name)}) for each in found]


class _OwnMounts:
    """Tells the files that the node has made for this pod, by where they come from."""

    def __init__(self, pod: dict[str, Any], policy: Policy) -> None:
        folder = rf".*/{re.escape(pod['metadata']['uid'])}"
        # The container runtime's folder is named for the pod's id there, which we are not told.
        runtimes = r".*/[0-9a-f]{64}(/userdata)?/(hostname|resolv\.conf)"
        self._sources = {
            "/etc/hosts": rf"{folder}/etc-hosts",
            "/etc/hostname": runtimes,
            "/etc/resolv.conf": runtimes,
            "/etc/passwd": r"/\.\.[\d_.]+/passwd",
            TERMINATION_LOG: rf"{folder}/containers/{CONTAINER}/\w+",
        }
        if policy.scratch:
            self._sources[WORK_FOLDER] = rf"{folder}/volumes/kubernetes\.io~empty-dir/work"

    def __call__(self, mount: Mount) -> bool:
        source = self._sources.get(mount.folder)
        return bool(source and re.fullmatch(source, mount.source_folder))


def _other_processes(facts: Facts) -> str:
    rights = "Uid", "CapEff", "NoNewPrivs", "Seccomp_filters"
    faults = {
        "a session outside our filter": fields_of(facts.pod.session_status, *rights)
        != facts.status(*rights),
        "a session that is open to the code": facts.pod.session_is_open,
    }
    return listed([facts.report.other_processes, *(fault for fault in faults if faults[fault])])


def _process_limit(facts: Facts) -> str:
    limit = facts.hard_limit("processes")
    return limit if facts.pod.counts_only_ours else f"{limit}, but not for this pod alone"


def _additions(spec: dict[str, Any]) -> Iterator[str]:
    """What cannot be seen from inside: another container shares the pod's network and folders."""
    for kind in ("containers", "initContainers", "ephemeralContainers"):
        names = (each["name"] for each in spec.get(kind, ()))
        yield from (f"the container {name}" for name in names if name != CONTAINER)
    yield from filter(spec.get, _SHARED_WITH_OTHERS)
    for volume in spec["volumes"]:
        if not volume.keys() & {"emptyDir", "downwardAPI"}:
            yield f"the volume {volume['name']}"
