"""The sandbox's part of a diagnosis: the engine, the image, the proof and the live trials."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Final

from interpreter.core import diagnosis
from interpreter.core.diagnosis import Finding
from interpreter.core.errors import IsolationError, SandboxError
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.sandbox import trials
from interpreter.sandbox.limiter import Holder
from interpreter.sandbox.manager import Manager
from interpreter.sandbox.provider import Provider

Steps = Generator[Finding | NoticeEvent, None, bool]

_ENGINE: Final = "services", "engine", "running"
_IMAGE: Final = "services", "image", "built"
_SANDBOX: Final = "isolation", "sandbox", "starts and is removed"


def examine(settings: Settings, manager: Manager) -> Iterator[Finding | NoticeEvent]:
    settings = settings.model_copy(update={"pool_size": 0})  # a spare's proof is not of this moment
    provider, proven = Provider(settings, manager), False
    if (yield from _services(provider)):
        proven = yield from _proof(provider)
    else:
        yield diagnosis.not_tried(*_SANDBOX)
    small = Provider(settings.model_copy(update=trials.LIMITS), manager)
    for number, trial in enumerate(trials.TRIALS, 1):
        if proven:
            fraction = number / (len(trials.TRIALS) + 1)
            yield NoticeEvent(kind="progress", text=f"Trying the {trial.name}", fraction=fraction)
            yield _attempt(trial, small)
        else:
            yield diagnosis.not_tried("trials", trial.name, trial.expected)


def _services(provider: Provider) -> Steps:
    try:
        provider.backend.image_id()  # what we know of an engine may be old
        description = provider.backend.describe()
    except SandboxError as error:
        yield diagnosis.failed(*_ENGINE, "not usable", error)
        yield diagnosis.not_tried(*_IMAGE)
        return False
    yield diagnosis.passed(*_ENGINE, description)
    if not provider.backend.builds_images:
        return True
    try:
        yield from provider.prepare(threading.Event())
    except SandboxError as error:
        yield diagnosis.failed(*_IMAGE, "not built", error)
        return False
    yield diagnosis.passed(*_IMAGE, provider.backend.image)
    return True


def _proof(provider: Provider) -> Steps:
    yield NoticeEvent(kind="progress", text="Checking a new sandbox", fraction=0)
    try:
        with closing(provider.open(Holder())) as sandbox:
            checks = sandbox.proof.checks
        if sandbox.name in provider.backend.sandboxes():
            raise SandboxError(f"{sandbox.name} is still there. Run `code-interpreter clean`.")
    except IsolationError as error:
        checks = error.isolation.checks
    except SandboxError as error:
        yield diagnosis.failed(*_SANDBOX, "failed", error)
        return False
    else:
        yield diagnosis.passed(*_SANDBOX, "started and removed")
    for check in checks:
        remedy = None if check.ok else provider.backend.remedy(check, checks)
        yield Finding(**check.model_dump(), section="isolation", remedy=remedy)
    return all(check.ok for check in checks)


def _attempt(trial: trials.Trial, provider: Provider) -> Finding:
    """In a sandbox of its own, since a trial may be the end of one."""
    try:
        with closing(provider.open(Holder())) as sandbox:
            return trial.run(sandbox)
    except SandboxError as error:
        return diagnosis.failed("trials", trial.name, trial.expected, "no sandbox", error)
