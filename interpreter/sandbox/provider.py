"""Starts containers, and hands over only those that have proven their isolation."""

import os
import threading
from collections.abc import Iterator

from interpreter.events import NoticeEvent
from interpreter.results import Check
from interpreter.sandbox import additions, blueprint, image, isolation, sweep, temp, verdict
from interpreter.sandbox.container import Container
from interpreter.sandbox.docker import DockerSandbox
from interpreter.sandbox.engine import Engine
from interpreter.sandbox.policy import WORK_FOLDER, Policy, choose_policy, wanted_policy
from interpreter.sandbox.runner import Runner
from interpreter.settings import Settings


class DockerProvider:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.image = settings.image or image.default_name()
        self._engines: dict[int, Engine] = {}  # by process: a fork must not share a connection

    @property
    def engine(self) -> Engine:
        if os.getpid() not in self._engines:
            self._engines[os.getpid()] = Engine()
        return self._engines[os.getpid()]

    @property
    def runtime(self) -> str:
        """The one in use: Podman has no other than its default."""
        traits = self.engine.traits
        return (not traits.is_podman and self._settings.runtime) or traits.default_runtime

    @property
    def capacity(self) -> int:
        return wanted_policy(self._settings).scratch_sizes[WORK_FOLDER]

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        choose_policy(self._settings, self.engine.traits.cpus)  # refuse it before any long wait
        if not image.exists(self.engine, self.image):
            yield from image.build(self.image, cancel)

    def add_packages(self, more: additions.Additions, reset: bool) -> Iterator[NoticeEvent]:
        present = additions.of_image(self.engine, self.image)
        earlier = image.inherited(self.engine, self.image) if present is None else present
        wanted = more if reset else earlier.plus(more)
        if wanted != present:
            yield from image.build(self.image, threading.Event(), wanted)

    def open(self) -> DockerSandbox:
        policy = choose_policy(self._settings, self.engine.traits.cpus)
        plan = blueprint.draw_up(policy, self.image, self.engine.traits)
        sweep.sweep_now_and_then(self.engine)
        container, sandbox = Container(self.engine), None
        try:
            runner = Runner(container, container.start(plan))
            checks = self._examine(container, runner, policy)
            proof = verdict.require(checks, container.name, self.runtime)
            sandbox = DockerSandbox(runner, proof, policy.timeout)
            return sandbox
        finally:
            if sandbox is None:
                container.remove()

    def close(self) -> None:
        if os.getpid() in self._engines:
            self.engine.close()

    def _examine(self, container: Container, runner: Runner, policy: Policy) -> list[Check]:
        with temp.private_folder() as sentinel:
            report = runner.probe(sentinel)
        if isinstance(report, str):
            return [isolation.check("report", "one from the runner", lambda: f"that {report}")]
        checks = [
            *isolation.judge(report, policy, image.marker()),
            isolation.heed(container.warnings),
        ]
        if policy.runtime:
            checks.append(isolation.check("runtime", policy.runtime, container.runtime))
        return checks
