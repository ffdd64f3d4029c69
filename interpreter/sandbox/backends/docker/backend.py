"""The back end for Docker and Podman."""

import os
import threading
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import closing

from interpreter.core.diagnosis import Check, Cleanup
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker import build, images, remedies, sweep
from interpreter.sandbox.backends.docker.container import Container
from interpreter.sandbox.backends.docker.engine import Engine, Traits, find_address
from interpreter.sandbox.packages import Packages
from interpreter.sandbox.policy import Policy

_VARIABLES = "DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"


class DockerBackend:
    builds_images = True

    def __init__(self, settings: Settings) -> None:
        self._environment = {name: os.environ.get(name, "") for name in _VARIABLES}
        self._runtime = settings.runtime
        self.image = settings.image or image.default_name()
        self.key: Hashable = find_address(self._environment), self.image
        self._known_traits: Traits | None = None

    @property
    def cpus(self) -> int:
        return self._traits.cpus

    @property
    def memory(self) -> int:
        return self._traits.memory

    def describe(self) -> str:
        traits, address = self._traits, find_address(self._environment)
        name = f"{'Podman' if traits.is_podman else 'Docker'} {traits.version}"
        return f"{name} at {address}; {traits.platform}, {traits.runtime_for(self._runtime)}"

    def image_id(self) -> str | None:
        with closing(self._connect()) as engine:
            return images.identity(engine, self.image)

    def build_image(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        return build.build(self._connect, self.image, cancel)

    def change_packages(
        self, change: Callable[[Packages], Packages], cancel: threading.Event
    ) -> Iterator[NoticeEvent]:
        return build.build(self._connect, self.image, cancel, change)

    def build_server_image(self) -> Iterator[NoticeEvent]:
        return build.build_server(self._connect)

    def process(self, policy: Policy) -> Container:
        return Container(self._connect, self.image, policy)

    def remedy(self, failed: Check, among: list[Check]) -> str:
        return remedies.for_check(failed, among, self._traits.runtime_for(self._runtime))

    def sandboxes(self) -> Collection[str]:
        with closing(self._connect()) as engine:
            return sweep.list_sandboxes(engine)

    def sweep(self) -> Cleanup:
        return sweep.sweep(self._connect)

    @property
    def _traits(self) -> Traits:
        """Python 3.11's `cached_property` has one lock, which a hung engine would hold for all."""
        if not self._known_traits:
            with closing(self._connect()) as engine:
                self._known_traits = engine.traits
        return self._known_traits

    def _connect(self) -> Engine:
        return Engine(self._environment)
