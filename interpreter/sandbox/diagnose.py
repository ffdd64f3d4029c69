"""The sandbox's part of a diagnosis: the engine, the image, the proof and the live trials."""

import math
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Final

from interpreter.core import diagnosis
from interpreter.core.diagnosis import Finding
from interpreter.core.errors import IsolationError, SandboxError
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.sandbox import image, trials
from interpreter.sandbox.backends.docker import sweep
from interpreter.sandbox.isolation import proof
from interpreter.sandbox.provider import DockerProvider

Steps = Generator[Finding | NoticeEvent, None, bool]

_ENGINE: Final = "services", "engine", "running"
_IMAGE: Final = "services", "image", "built"
_SANDBOX: Final = "isolation", "sandbox", "starts and is removed"


class _Examiner:
    """The holder of a sandbox that is at work from its start to its end."""

    is_waiting = True
    idle_since = math.inf

    def give_way(self) -> bool:
        return False


def examine(settings: Settings) -> Iterator[Finding | NoticeEvent]:
    settings = settings.model_copy(update={"pool_size": 0})  # a spare's proof is not of this moment
    with closing(DockerProvider(settings)) as provider:
        if (yield from _services(provider)):
            proven = yield from _proof(provider)
        else:
            proven = False
            yield diagnosis.not_tried(*_SANDBOX)
    for number, trial in enumerate(trials.TRIALS, 1):
        if proven:
            fraction = number / (len(trials.TRIALS) + 1)
            yield NoticeEvent(kind="progress", text=f"Trying the {trial.name}", fraction=fraction)
            yield _attempt(trial, settings)
        else:
            yield diagnosis.not_tried("trials", trial.name, trial.expected)


def _services(provider: DockerProvider) -> Steps:
    try:
        image.exists(provider.engine, provider.image)  # what we know of an engine may be old
    except SandboxError as error:
        yield diagnosis.failed(*_ENGINE, "not usable", error)
        yield diagnosis.not_tried(*_IMAGE)
        return False
    engine, traits = provider.engine, provider.engine.traits
    name = f"{'Podman' if traits.is_podman else 'Docker'} {traits.version}"
    yield diagnosis.passed(
        *_ENGINE, f"{name} at {engine.address}; {traits.platform}, {provider.runtime}"
    )
    try:
        yield from provider.prepare(threading.Event())
    except SandboxError as error:
        yield diagnosis.failed(*_IMAGE, "not built", error)
        return False
    yield diagnosis.passed(*_IMAGE, provider.image)
    return True


def _proof(provider: DockerProvider) -> Steps:
    yield NoticeEvent(kind="progress", text="Checking a new sandbox", fraction=0)
    try:
        with closing(provider.open(_Examiner())) as sandbox:
            checks = sandbox.proof.checks
        sweep.remove_container(provider.engine, sandbox.name)  # raises unless it is gone
    except IsolationError as error:
        checks = error.isolation.checks
    except SandboxError as error:
        yield diagnosis.failed(*_SANDBOX, "failed", error)
        return False
    else:
        yield diagnosis.passed(*_SANDBOX, "started and removed")
    for check in checks:
        remedy = None if check.ok else proof.remedy(check, checks, provider.runtime)
        yield Finding(**check.model_dump(), section="isolation", remedy=remedy)
    return all(check.ok for check in checks)


def _attempt(trial: trials.Trial, settings: Settings) -> Finding:
    """In a sandbox of its own, since a trial may be the end of one."""
    small = settings.model_copy(update=trials.LIMITS)
    try:
        with (
            closing(DockerProvider(small)) as provider,
            closing(provider.open(_Examiner())) as sandbox,
        ):
            return trial.run(sandbox)
    except SandboxError as error:
        return diagnosis.failed("trials", trial.name, trial.expected, "no sandbox", error)
