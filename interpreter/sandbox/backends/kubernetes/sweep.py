"""Removes pods: a sandbox's own, and those that nobody is left to remove."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing

from interpreter.core.diagnosis import Cleanup
from interpreter.core.errors import SandboxError
from interpreter.sandbox.backends import sweeping
from interpreter.sandbox.backends.kubernetes.cluster import Cluster
from interpreter.sandbox.backends.kubernetes.state import State
from interpreter.sandbox.owner import (
    HOST_LABEL,
    LABEL,
    OWNER_LABEL,
    PREFIX,
    Owner,
    remove_orphaned_folders,
    this_host,
    this_process,
)

SECONDS_TO_START = 300
"""With the download of the image. An owner gives its pod up after that."""
_SECONDS_TO_STOP = 30
_PAUSES_BEFORE_SWEEPS = 0, 3, 10, 30, 60, SECONDS_TO_START
_SECONDS_UNTIL_ANYBODYS = 24 * 3600


def looks(cluster: Cluster, name: str, seconds: float) -> Iterator[State | None]:
    """The pod's state, again and again for so long. None stands for a pod that is gone."""
    started = time.monotonic()
    while (waited := time.monotonic() - started) < seconds:
        pod = cluster.find(name)
        yield State(pod) if pod else None
        time.sleep(min(0.05 + waited / 20, 1))


def remove_pod(cluster: Cluster, name: str) -> None:
    """Return once its node has said that it has stopped. The cluster then forgets it."""
    if cluster.delete(name) and all(looks(cluster, name, _SECONDS_TO_STOP)):
        # The cluster keeps trying. A node that has died must not use up `max_sandboxes` meanwhile.
        raise SandboxError(f"The node of the pod {name} does not answer. Check that node.")


def list_sandboxes(cluster: Cluster) -> dict[str, State]:
    """Every installation's sandboxes in the namespace, by name."""
    pods = cluster.pods(labelSelector=f"{LABEL}=sandbox")
    return {pod["metadata"]["name"]: State(pod) for pod in pods}


def sweep(connect: Callable[[], Cluster]) -> Cleanup:
    return _sweep(connect)[0]


def sweep_after_a_restart(connect: Callable[[], Cluster]) -> None:
    """The last server's pods may be ending still, or yet to start. So it waits for them."""
    for pause in _PAUSES_BEFORE_SWEEPS:
        time.sleep(pause)
        cleanup, pods = _sweep(connect)
        if not any(_is_a_predecessors(pods[name]) for name in cleanup.kept):
            return


def _sweep(connect: Callable[[], Cluster]) -> tuple[Cleanup, dict[str, State]]:
    folders = remove_orphaned_folders()  # first, since it needs no cluster
    with closing(connect()) as cluster:
        pods = list_sandboxes(cluster)
        orphaned = {name: _is_orphan(pod) for name, pod in pods.items()}
        return sweeping.remove_orphans(orphaned, cluster.delete, folders), pods


def _is_a_predecessors(pod: State) -> bool:
    """A server in a pod comes back with its host name, but in new namespaces."""
    labels = pod.metadata["labels"]
    is_elsewhere = not labels.get(OWNER_LABEL, "").startswith(this_process().place)
    return is_elsewhere and labels.get(HOST_LABEL) == this_host()


def _is_orphan(pod: State) -> bool:
    owner = Owner.parse(pod.metadata["labels"].get(OWNER_LABEL, ""))
    if not owner or not pod.metadata["name"].startswith(PREFIX):
        return False
    if owner.place == this_process().place:
        return owner.has_ended(container_runs=pod.is_running)
    # We cannot see its process. A runner ends with that, so one that runs is in use.
    if pod.is_running:
        return False
    if _is_a_predecessors(pod):
        return pod.has_ended or pod.age > SECONDS_TO_START
    return pod.age > _SECONDS_UNTIL_ANYBODYS
