"""What the sandbox image is built from, and what it is called."""

import hashlib
from functools import cache
from pathlib import Path

from interpreter.core import interchange
from interpreter.core.assets import asset
from interpreter.sandbox.owner import LABEL


@cache
def sources() -> dict[str, bytes]:
    return {
        **files_in(asset("sandbox_image")),
        **files_in(Path(interchange.__file__).parent, "interchange/"),
        "seccomp/profile.json": asset("seccomp/profile.json").read_bytes(),
    }


def files_in(folder: Path, place: str = "") -> dict[str, bytes]:
    """By their names in a build's context."""
    return {
        place + path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }


@cache
def marker() -> str:
    """A hash of the image's sources, so that the host and the runner always match."""
    return hashlib.sha256(repr(sorted(sources().items())).encode()).hexdigest()[:16]


def default_name() -> str:
    return f"{LABEL}:{marker()}"
