"""Reads what a cluster says of a pod."""

from datetime import UTC, datetime
from typing import Any

from interpreter.sandbox.backends.base import Loss
from interpreter.sandbox.backends.kubernetes.manifest import CONTAINER

_KILLED = 137
_UNDER_WAY = None, "ContainerCreating", "PodInitializing"
_OUT_OF_MEMORY = (
    "its pod ran out of memory and was killed. Work on less data at a time, or raise `memory`"
)


class State:
    def __init__(self, pod: dict[str, Any]) -> None:
        self.metadata: dict[str, Any] = pod["metadata"]
        self._status: dict[str, Any] = pod.get("status", {})
        containers = {each["name"]: each for each in self._status.get("containerStatuses", ())}
        self._container = containers.get(CONTAINER, {}).get("state", {})
        self._conditions = {each["type"]: each for each in self._status.get("conditions", ())}

    @property
    def is_running(self) -> bool:
        return "running" in self._container and not self.has_ended

    @property
    def has_ended(self) -> bool:
        is_over = self._status.get("phase") in ("Succeeded", "Failed")
        return is_over or "terminated" in self._container

    @property
    def age(self) -> float:
        created = datetime.fromisoformat(self.metadata["creationTimestamp"])
        return (datetime.now(UTC) - created).total_seconds()

    @property
    def why_unscheduled(self) -> str | None:
        scheduled = self._conditions.get("PodScheduled", {})
        return _sentence(scheduled) if scheduled.get("status") == "False" else None

    @property
    def why_stuck(self) -> str | None:
        """What keeps the node from making the container."""
        waiting = self._container.get("waiting", {})
        if waiting.get("reason") in _UNDER_WAY:
            return None
        return f"{waiting['reason']}: {_sentence(waiting)}"

    @property
    def loss(self) -> Loss | None:
        """None while the cluster takes it to be well."""
        disruption = self._conditions.get("DisruptionTarget", {})
        if disruption.get("status") == "True":
            return Loss("crashed", f"the cluster evicted its pod ({_sentence(disruption)})")
        if self._status.get("phase") == "Failed" and self._status.get("reason"):
            how = "evicted" if self._status["reason"] == "Evicted" else "stopped"
            return Loss("crashed", f"the cluster {how} its pod ({_sentence(self._status)})")
        if "deletionTimestamp" in self.metadata:
            return DELETED
        if not (ending := self._container.get("terminated")):
            return None
        # The reason stays from any earlier kill, such as that of one block's process.
        if ending.get("reason") == "OOMKilled" and ending["exitCode"] == _KILLED:
            return Loss("out_of_memory", _OUT_OF_MEMORY)
        if not ending["exitCode"]:
            return Loss("crashed", "the connection to its pod broke")
        if ending["exitCode"] == _KILLED:
            return Loss("crashed", "its pod was killed on the node, perhaps for want of memory")
        last_words = str(ending.get("message", "")).strip().splitlines()[-1:]
        saying = "".join(f", saying {line[-300:]!r}" for line in last_words)
        return Loss("crashed", f"its pod ended with the code {ending['exitCode']}{saying}")


DELETED = Loss("crashed", "its pod was deleted")


def _sentence(report: dict[str, Any]) -> str:
    return str(report.get("message") or report.get("reason")).strip(" .\n")[:600]
