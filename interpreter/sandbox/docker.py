"""Sandboxes that are Docker containers."""

import contextlib
import logging
import tempfile
import threading
import time
from collections.abc import Generator, Iterator

from interpreter.errors import SandboxError
from interpreter.events import Event, NoticeEvent
from interpreter.results import Execution, Isolation, Language
from interpreter.sandbox import image, isolation
from interpreter.sandbox.block import Block
from interpreter.sandbox.container import Container
from interpreter.sandbox.engine import Engine
from interpreter.sandbox.policy import choose_policy, container_options
from interpreter.sandbox.runner import Runner
from interpreter.settings import Settings

_log = logging.getLogger(__name__)

# How long the runner gets to stop a block itself before the host kills the container.
_DEADLINE_GRACE = 3.0
_INTERRUPT_GRACE = 1.5
_POLL_SECONDS = 0.05
_NAMES = {"python": "Python", "javascript": "JavaScript"}


class DockerProvider:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._image = settings.image or image.default_name()
        self._engine: Engine | None = None

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        engine = self._connect()
        choose_policy(self._settings, engine.cpus)  # refuse a bad limit before any long wait
        if not image.exists(engine, self._image):
            yield from image.build(self._image, cancel)

    def open(self) -> "DockerSandbox":
        engine = self._connect()
        policy = choose_policy(self._settings, engine.cpus)
        container, sandbox = Container(engine), None
        try:
            container.start(container_options(policy, self._image))
            runner = Runner(container)
            with tempfile.TemporaryDirectory(prefix="local-code-interpreter-") as sentinel:
                report = runner.probe(sentinel)
            proof = isolation.judge(report, policy, image.marker(), container.warnings)
            _log.info("Checked %s", container.name, extra={"isolation": proof.model_dump()})
            isolation.require(proof)
            sandbox = DockerSandbox(runner, proof, policy.timeout)
            return sandbox
        finally:
            if sandbox is None:
                container.remove()

    def close(self) -> None:
        if self._engine:
            self._engine.close()

    def _connect(self) -> Engine:
        self._engine = self._engine or Engine()
        return self._engine


class DockerSandbox:
    def __init__(self, runner: Runner, proof: Isolation, timeout: float) -> None:
        self._runner = runner
        self._proof = proof
        self._timeout = timeout

    @property
    def alive(self) -> bool:
        return self._runner.alive

    def execute(
        self, code: str, language: Language, timeout: float | None, cancel: threading.Event
    ) -> Generator[Event, None, Execution]:
        timeout = timeout or self._timeout
        block = self._runner.next_block()
        # On its own thread, so that it holds while the caller is busy elsewhere.
        deadline = threading.Timer(timeout + _DEADLINE_GRACE, self._expire, (block, timeout))
        deadline.daemon = True
        try:
            deadline.start()
            self._runner.run(block, code, language, timeout)
            while not block.ending and not cancel.is_set():
                block.wait(_POLL_SECONDS)
                yield from block.unseen_output()
        finally:
            self._stop(block)
            deadline.cancel()
        yield from block.unseen_output(final=True)
        assert block.ending is not None
        for lost in block.ending.lost:
            yield NoticeEvent(text=f"{_NAMES[lost]} had to restart, so its variables are gone.")
        return Execution(
            code=code,
            language=language,
            stdout=block.text("stdout"),
            stderr=block.text("stderr"),
            isolation=self._proof,
            **block.ending.model_dump(include={"status", "value", "error", "truncated", "seconds"}),
        )

    def close(self) -> None:
        self._runner.kill("cancelled", "The sandbox was closed.")

    def _stop(self, block: Block) -> None:
        """See that the block is over: ask the runner, and failing that kill the container."""
        if block.ending:
            return
        try:
            self._runner.interrupt(block)
            patience = time.monotonic() + _INTERRUPT_GRACE
            while not block.ending and time.monotonic() < patience:
                block.wait(_POLL_SECONDS)
        finally:
            if not block.ending:
                self._runner.kill("cancelled", "The code was stopped on request.")

    def _expire(self, block: Block, timeout: float) -> None:
        if not block.ending:
            with contextlib.suppress(SandboxError):  # the owner's `close` tries again, and tells
                self._runner.kill(
                    "timeout", f"The sandbox was killed at the time limit of {timeout:g} s."
                )
