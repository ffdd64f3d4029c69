"""What the sandbox image is built from, and what it is called."""

import hashlib
from functools import cache

from interpreter.core.assets import asset
from interpreter.sandbox.owner import LABEL


@cache
def sources() -> dict[str, bytes]:
    folder = asset("sandbox_image")
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }


@cache
def marker() -> str:
    """A hash of the image's sources, so that the host and the runner always match."""
    return hashlib.sha256(repr(sorted(sources().items())).encode()).hexdigest()[:16]


def default_name() -> str:
    return f"{LABEL}:{marker()}"
