"""The public functions that set an installation up and look after it."""

import platform
import threading
from collections.abc import Iterable, Mapping
from contextlib import closing
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Unpack

from interpreter.core.diagnosis import Cleanup, Diagnosis, Finding
from interpreter.core.version import __version__
from interpreter.library.blocking import OnProgress, drain
from interpreter.library.keywords import SettingsDict, without_own_model
from interpreter.models.custom import checked_model

if TYPE_CHECKING:
    from interpreter.core.settings import Settings


def build_image(
    *,
    pip: Iterable[str] = (),
    npm: Iterable[str] = (),
    reset: bool = False,
    on_progress: OnProgress = None,
    **settings: Unpack[SettingsDict],
) -> None:
    """Build the sandbox image now, rather than on first use, with any packages added for good.

    `reset` drops those that were added before.
    """
    from interpreter.sandbox.backends.docker.packages import Additions
    from interpreter.sandbox.provider import DockerProvider

    more = Additions.checked(pip, npm)
    with closing(DockerProvider(_load(settings))) as provider:
        if reset or any(more):
            drain(provider.add_packages(more, reset), on_progress)
        drain(provider.prepare(threading.Event()), on_progress)


def list_models(**settings: Unpack[SettingsDict]) -> list[str]:
    """The names of the installed models that can chat. The first is used if `model` is not set."""
    loaded = _load(settings)
    from interpreter.models.ollama.catalog import chat_models

    return chat_models(loaded)


def pull_model(
    name: str | None = None, *, on_progress: OnProgress = None, **settings: Unpack[SettingsDict]
) -> None:
    """Download a model into Ollama: this one, else the one in the settings, else the default."""
    loaded = _load({**settings, "model": name or settings.get("model")})
    from interpreter.models.ollama.pull import pull

    drain(pull(loaded), on_progress)


def load_model(name: str | None = None, **settings: Unpack[SettingsDict]) -> None:
    """Have Ollama load a model now, so that the first question need not wait for that."""
    loaded = _load({**settings, "model": name or settings.get("model")})
    from interpreter.models.ollama.driver import OllamaModel

    ollama = OllamaModel(loaded)
    drain(ollama.prepare())
    ollama.load()


def diagnose(*, on_progress: OnProgress = None, **settings: Unpack[SettingsDict]) -> Diagnosis:
    """Check the services, prove a sandbox and try to break its limits. A failure is a finding."""
    from interpreter.models.ollama import diagnose as model
    from interpreter.sandbox import diagnose as sandbox

    loaded = _load(settings)
    found: list[Finding] = []
    for item in sandbox.examine(loaded):
        if isinstance(item, Finding):
            found.append(item)
        elif on_progress:
            on_progress(item)
    if not checked_model(settings.get("model")):  # the caller's own needs no Ollama
        found += model.examine(loaded)
    return Diagnosis(
        ok=all(finding.ok for finding in found),
        version=__version__,
        platform=f"{platform.platform()}, Python {platform.python_version()}",
        time=datetime.now(UTC).replace(microsecond=0),
        checks=sorted(found, key=lambda finding: finding.section != "services"),
    )


def clean() -> Cleanup:
    """Remove the containers and temp folders that this user's ended processes left behind."""
    from interpreter.sandbox.backends.docker.engine import Engine
    from interpreter.sandbox.backends.docker.sweep import sweep

    return sweep(Engine)


def _load(keywords: Mapping[str, object]) -> "Settings":
    from interpreter.core.settings import load_settings

    return load_settings(without_own_model(keywords))
