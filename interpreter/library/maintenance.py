"""The public functions that set an installation up and look after it."""

# Each imports what it needs when it is called, to keep `import interpreter` light.
# ruff: noqa: PLC0415

import platform
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Unpack

from interpreter.core.diagnosis import Cleanup, Diagnosis, Finding
from interpreter.core.errors import check_flag
from interpreter.core.version import __version__
from interpreter.library.blocking import OnProgress, check_callback, drain
from interpreter.library.keywords import SettingsDict
from interpreter.models import select

if TYPE_CHECKING:
    from interpreter.library.runtime import Runtime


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
    from interpreter.sandbox.package_merging import merged
    from interpreter.sandbox.packages import Packages

    check_callback(on_progress)
    check_flag("reset", reset)
    runtime, more = _runtime(settings), Packages.checked(pip, npm)
    if runtime.settings.backend == "kubernetes":  # there, `image` is a name in a registry
        runtime = runtime.on_docker()
    if reset or any(more):
        drain(
            runtime.change_packages(lambda old: more if reset else merged(old, more)), on_progress
        )
    drain(runtime.build_image(), on_progress)


def list_models(**settings: Unpack[SettingsDict]) -> list[str]:
    """The names of the server's models that can chat. The first is used if `model` is not set."""
    return select.server_for(_runtime(settings).settings).models()


def pull_model(
    name: str | None = None, *, on_progress: OnProgress = None, **settings: Unpack[SettingsDict]
) -> None:
    """Download a model into Ollama: this one, else the one in the settings, else the default."""
    check_callback(on_progress)
    server = select.server_for(
        _runtime(settings).settings.changed(model=None if name == "" else name)
    )
    drain(server.pull(), on_progress)


def load_model(name: str | None = None, **settings: Unpack[SettingsDict]) -> None:
    """Have the server load a model now, so that the first question need not wait for that."""
    select.load_model(_runtime(settings).settings.changed(model=None if name == "" else name))


def diagnose(*, on_progress: OnProgress = None, **settings: Unpack[SettingsDict]) -> Diagnosis:
    """Check the services, prove a sandbox and try to break its limits. A failure is a finding."""
    from interpreter.models import diagnose as model
    from interpreter.sandbox import diagnose as sandbox

    check_callback(on_progress)
    runtime = _runtime(settings)
    found: list[Finding] = []
    for item in sandbox.examine(runtime.settings, runtime.manager):
        if isinstance(item, Finding):
            found.append(item)
        elif on_progress:
            on_progress(item)
    if runtime.custom_model is None:  # the caller's own needs no server
        found += model.examine(runtime.settings)
    return Diagnosis(
        ok=all(finding.ok for finding in found),
        version=__version__,
        platform=f"{platform.platform()}, Python {platform.python_version()}",
        time=datetime.now(UTC).replace(microsecond=0),
        checks=sorted(found, key=lambda finding: finding.section != "services"),
    )


def clean(**settings: Unpack[SettingsDict]) -> Cleanup:
    """Remove the sandboxes and temp folders that this user's ended processes left behind."""
    return _runtime(settings).provider().backend.sweep()


def _runtime(keywords: Mapping[str, object]) -> "Runtime":
    from interpreter.library.runtime import Runtime

    return Runtime.from_keywords(keywords)
