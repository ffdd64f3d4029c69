"""Builds the sandbox image, and the server's."""

import io
import os
import re
import ssl
import tarfile
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import docker.auth
import docker.errors

from interpreter.core.errors import SandboxError
from interpreter.core.events import NoticeEvent
from interpreter.core.threads import Feed
from interpreter.sandbox import deployment, image
from interpreter.sandbox.backends.docker import images
from interpreter.sandbox.backends.docker.engine import FAULTS, Engine
from interpreter.sandbox.packages import Packages

# Where no container registry answers, Debian is bootstrapped under this name and used instead.
BOOTSTRAPPED_BASE = "local-code-interpreter-base:trixie"

# Behind a firewall, these name the mirrors.
_PASSED_TO_THE_BUILD = ("PIP_INDEX_URL", "NPM_CONFIG_REGISTRY")

_BOOKKEEPING = re.compile(r" *-+> |Removing intermediate container")
_one_build_at_a_time = threading.Lock()


class _Recipe(NamedTuple):
    kind: str
    sources: dict[str, bytes]
    arguments: dict[str, str]
    labels: dict[str, str]
    added: Packages = Packages()


def build(
    connect: Callable[[], Engine],
    name: str,
    cancel: threading.Event,
    change: Callable[[Packages], Packages] | None = None,
) -> Iterator[NoticeEvent]:
    """Yield the build's progress. Cancelling ends only the wait, so the next try gains by it.

    With a `change` to its added packages, an image that exists is built again.
    """
    feed = Feed[NoticeEvent]("sandbox-image")

    def work() -> None:
        feed.emit(_progress("sandbox", "this takes a few minutes, once", 0.0))
        with _one_build_at_a_time, closing(connect()) as engine:
            if not change and images.identity(engine, name):
                return
            present = images.added_to(engine, name)
            earlier = images.inherited(engine, name) if present is None else present
            if (wanted := change(earlier) if change else earlier) != present:
                with _replacing(engine, name):
                    for notice in _build(engine, name, _sandbox_recipe(name, wanted)):
                        feed.emit(notice)

    return feed.filled_by(work, cancel)


@contextmanager
def _replacing(engine: Engine, name: str) -> Iterator[None]:
    """Remove the image that had this name, unless it is in use or has another. It takes a GB."""
    with engine.explained(f"look up the image {name}"):
        before = engine.api.images(name, quiet=True) if ":" in name else []
    yield
    with suppress(*FAULTS):
        for old in {*before} & {*engine.api.images(quiet=True, filters={"dangling": True})}:
            engine.api.remove_image(old)


def build_server(connect: Callable[[], Engine]) -> Iterator[NoticeEvent]:
    recipe = _Recipe("server", deployment.server_sources(), {}, {})
    with closing(connect()) as engine, _replacing(engine, deployment.SERVER_IMAGE):
        yield from _build(engine, deployment.SERVER_IMAGE, recipe)


def _sandbox_recipe(name: str, added: Packages) -> _Recipe:
    arguments = {"MARKER": image.marker()}
    arguments |= {"ADDED_PIP": "\n".join(added.pip), "ADDED_NPM": "\n".join(added.npm)}
    return _Recipe("sandbox", image.sources(), arguments, images.labels(name, added), added)


def _build(engine: Engine, name: str, recipe: _Recipe) -> Iterator[NoticeEvent]:
    mirrors = {key: os.environ[key] for key in _PASSED_TO_THE_BUILD if os.environ.get(key)}
    arguments = recipe.arguments | mirrors
    if images.identity(engine, BOOTSTRAPPED_BASE):
        arguments["BASE_IMAGE"] = BOOTSTRAPPED_BASE
    login_fault = _log_in(engine, is_needed="BASE_IMAGE" not in arguments)
    log: deque[str] = deque(maxlen=6)
    fraction = 0.0
    with engine.explained(f"build the {recipe.kind} image"):
        has_bridge = any(network["Name"] == "bridge" for network in engine.api.networks())
        for entry in engine.api.build(
            fileobj=_build_context(recipe.sources),
            custom_context=True,
            tag=name,
            buildargs=arguments,
            labels=recipe.labels,
            network_mode=None if has_bridge else "host",
            rm=True,  # Podman does not take this to follow from the next
            forcerm=True,
            decode=True,
        ):
            if "error" in entry:
                ending = "\n".join(log)
                raise SandboxError(_explain_failure(entry["error"], ending, recipe, login_fault))
            line = re.sub(r"\x1b\[\d*m", "", entry.get("stream", "")).strip()
            log.extend(each for each in line.splitlines() if not _BOOKKEEPING.match(each))
            if step := re.match(r"Step (\d+)/(\d+)", line, re.IGNORECASE):
                fraction = (int(step[1]) - 1) / int(step[2])
                yield _progress(recipe.kind, f"step {step[1]} of {step[2]}", fraction)
            elif package := re.match(r"(?:Unpacking|Collecting) ([\w.+-]+)", line):
                yield _progress(recipe.kind, f"installing {package[1]}", fraction)
    yield _progress(recipe.kind, "done", 1.0)


def _log_in(engine: Engine, is_needed: bool) -> str:
    """Give the build the user's Docker Hub login and no other. Say why not, if that fails.

    The SDK would ask every credential helper, and fail if one did. The base image is public, so a
    login only raises the limit on downloads.
    """
    login, fault = None, ""
    try:
        with warnings.catch_warnings(action="ignore"):  # it warns of a helper that is missing
            login = docker.auth.load_config().resolve_authconfig() if is_needed else None
    except (docker.errors.DockerException, OSError, LookupError, ValueError) as error:
        fault = (
            f"Your Docker Hub login was not used, since its credential helper failed "
            f"({str(error.__cause__ or error).strip()}): install or repair the one that "
            "~/.docker/config.json names. "
        )
    only_this = {"auths": {docker.auth.INDEX_URL: login or {}}}
    engine.api._auth_configs = docker.auth.AuthConfig(only_this)  # type: ignore[attr-defined]
    return fault


def _build_context(sources: dict[str, bytes]) -> io.BytesIO:
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        for name, data in sorted({**sources, "certificates.pem": _certificates()}.items()):
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    context.seek(0)
    return context


def _certificates() -> bytes:
    """Those that this machine trusts, without which no download passes a company's proxy."""
    bundle = ssl.get_default_verify_paths().cafile  # SSL_CERT_FILE, or else the system's
    return Path(bundle).read_bytes() if bundle else b""


def _progress(kind: str, detail: str, fraction: float) -> NoticeEvent:
    text = f"Building the {kind} image: {detail}"
    return NoticeEvent(kind="progress", text=text, fraction=fraction)


def _explain_failure(error: str, log: str, recipe: _Recipe, login_fault: str) -> str:
    kind, added = recipe.kind, recipe.added
    if re.match(r"(?i)step \S+ ?: FROM|trying to pull", log.rpartition("\n")[2]):
        return (
            f"The {kind}'s base image could not be downloaded: {error}. Check Docker's network. "
            f"{login_fault}Where no registry answers, run scripts/start, or: "
            f"mmdebstrap --variant=minbase trixie - | docker import - {BOOTSTRAPPED_BASE}"
        )
    if "install.sh added" in error:
        return (
            f"These packages could not all be added: {', '.join(added.pip + added.npm)}. Check "
            "their names and versions; `code-interpreter build --reset` drops the earlier ones. "
            f"The log ends:\n{log}"
        )
    return (
        f"The {kind} image could not be built: {error}. Check that Docker has disk space and can "
        "reach the packages of Debian, Python and Node, then run `code-interpreter build`. "
        f"The log ends:\n{log}"
    )
