"""Looks up sandbox images. Their labels record which packages a user has added."""

import json
from contextlib import suppress
from typing import Any

import docker.errors

from interpreter.core.errors import InputError
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.owner import LABEL
from interpreter.sandbox.packages import Packages

_ADDED, _BUILT_AS = f"{LABEL}.added", f"{LABEL}.built-as"


def labels(name: str, added: Packages) -> dict[str, str]:
    return {LABEL: "image", _ADDED: json.dumps(added._asdict()), _BUILT_AS: name}


def identity(engine: Engine, name: str) -> str | None:
    return found["Id"] if (found := _inspect(engine, name)) else None


def added_to(engine: Engine, name: str) -> Packages | None:
    """None if there is no such image."""
    if not (found := _inspect(engine, name)):
        return None
    if (found["Config"].get("Labels") or {}).get(_BUILT_AS) != name:
        raise InputError(
            f"The image {name} is your own, and building would replace it. "
            "Add the packages in its Dockerfile, or unset `image`."
        )
    return _packages_in(found["Config"])


def inherited(engine: Engine, name: str) -> Packages:
    """Those of the last release, so that an upgrade, which builds a new image, keeps them."""
    if name != image.default_name():
        return Packages()
    with engine.explained("list the images"):
        ours = list(filter(_is_a_release, engine.api.images(filters={"label": _ADDED})))
    return _packages_in(max(ours, key=lambda each: each["Created"])) if ours else Packages()


def _inspect(engine: Engine, name: str) -> Any:
    with engine.explained(f"look up the image {name}"), suppress(docker.errors.NotFound):
        return engine.api.inspect_image(name)  # type: ignore[no-untyped-call]
    return None


def _is_a_release(row: dict[str, Any]) -> bool:
    """Built under our own name, and still named so."""
    name, tags = row["Labels"].get(_BUILT_AS, ""), row.get("RepoTags") or ()
    return name.startswith(f"{LABEL}:") and any(tag.endswith(name) for tag in tags)


def _packages_in(labelled: dict[str, Any]) -> Packages:
    return Packages.checked(**json.loads(labelled["Labels"][_ADDED]))
