"""The back end for Kubernetes. It needs no right but to the pods of one namespace."""

import math
import os
import threading
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import closing

from interpreter.core.diagnosis import Check, Cleanup
from interpreter.core.errors import InputError
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.sandbox import image
from interpreter.sandbox.backends.kubernetes import remedies, sweep
from interpreter.sandbox.backends.kubernetes.cluster import Cluster
from interpreter.sandbox.backends.kubernetes.login import kubeconfig_in
from interpreter.sandbox.backends.kubernetes.pod import Pod
from interpreter.sandbox.packages import Packages
from interpreter.sandbox.policy import Policy

_CANNOT_BUILD = (
    "A cluster builds no images. On a machine with Docker, run `code-interpreter build --registry "
    "REGISTRY`, with --pip or --npm for each package. It prints how to push and use the images."
)


class KubernetesBackend:
    builds_images = False
    cpus = memory = math.inf

    def __init__(self, settings: Settings) -> None:
        self._kubeconfig, self._namespace = kubeconfig_in(os.environ), settings.namespace
        self._runtime = settings.runtime
        self.image = settings.image or image.default_name()
        self.key: Hashable = self._kubeconfig, self._namespace, self.image

    def describe(self) -> str:
        with closing(self._connect()) as cluster:
            return (
                f"Kubernetes {cluster.version()} at {cluster.host}; namespace {cluster.namespace}"
            )

    def image_id(self) -> str:
        """A cluster that cannot be used shows here."""
        with closing(self._connect()) as cluster:
            cluster.pods(limit=1)
        return self.image

    def build_image(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        raise InputError(_CANNOT_BUILD)

    def change_packages(
        self, change: Callable[[Packages], Packages], cancel: threading.Event
    ) -> Iterator[NoticeEvent]:
        raise InputError(_CANNOT_BUILD)

    def build_server_image(self) -> Iterator[NoticeEvent]:
        raise InputError(_CANNOT_BUILD)

    def process(self, policy: Policy) -> Pod:
        return Pod(self._connect, self.image, policy)

    def remedy(self, failed: Check, among: list[Check]) -> str:
        return remedies.for_check(failed, among, self._runtime or "")

    def sandboxes(self) -> Collection[str]:
        with closing(self._connect()) as cluster:
            return [
                name for name, pod in sweep.list_sandboxes(cluster).items() if not pod.has_ended
            ]

    def sweep(self) -> Cleanup:
        return sweep.sweep(self._connect)

    def _connect(self) -> Cluster:
        return Cluster(self._kubeconfig, self._namespace)
