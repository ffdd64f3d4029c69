"""The public functions that set an installation up and look after it."""

import platform
import threading
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from interpreter.api import OnProgress, drain, load
from interpreter.results import Cleanup, Diagnosis, Finding


def build_image(
    *,
    pip: Iterable[str] = (),
    npm: Iterable[str] = (),
    reset: bool = False,
    on_progress: OnProgress = None,
    **settings: Any,
) -> None:
    """Build the sandbox image now, rather than on first use, with any packages added for good.

    `reset` drops those that were added before.
    """
    from interpreter.sandbox.additions import Additions
    from interpreter.sandbox.provider import DockerProvider

    more = Additions.checked(pip, npm)
    with closing(DockerProvider(load(settings))) as provider:
        if reset or any(more):
            drain(provider.add_packages(more, reset), on_progress)
        drain(provider.prepare(threading.Event()), on_progress)


def list_models(**settings: Any) -> list[str]:
    """The names of the installed models that can chat. The first is used if `model` is not set."""
    loaded = load(settings)
    from interpreter.model.catalog import chat_models

    return chat_models(loaded)


def pull_model(
    model: str | None = None, *, on_progress: OnProgress = None, **settings: Any
) -> None:
    """Download a model into Ollama: this one, else the one in the settings, else the default."""
    loaded = load({**settings, "model": model})
    from interpreter.model.pull import pull

    drain(pull(loaded), on_progress)


def load_model(model: str | None = None, **settings: Any) -> None:
    """Have Ollama load a model now, so that the first question need not wait for that."""
    loaded = load({**settings, "model": model})
    from interpreter.model.ollama import OllamaModel

    ollama = OllamaModel(loaded)
    drain(ollama.prepare())
    ollama.load()


def diagnose(*, on_progress: OnProgress = None, **settings: Any) -> Diagnosis:
    """Check the services, prove a sandbox and try to break its limits. A failure is a finding."""
    from interpreter.model import checkup as model
    from interpreter.sandbox import checkup as sandbox

    loaded = load(settings)
    found: list[Finding] = []
    for item in sandbox.examine(loaded):
        if isinstance(item, Finding):
            found.append(item)
        elif on_progress:
            on_progress(item)
    found += model.examine(loaded)
    return Diagnosis(
        ok=all(finding.ok for finding in found),
        version=_version(),
        platform=f"{platform.platform()}, Python {platform.python_version()}",
        time=datetime.now(UTC).replace(microsecond=0),
        checks=sorted(found, key=lambda finding: finding.section != "services"),
    )


def clean() -> Cleanup:
    """Remove the containers and temp folders that this user's ended processes left behind."""
    from interpreter.sandbox.engine import Engine
    from interpreter.sandbox.sweep import sweep

    return sweep(Engine)


def _version() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version("local-code-interpreter")
    except PackageNotFoundError:
        return "(a checkout that is not installed)"
