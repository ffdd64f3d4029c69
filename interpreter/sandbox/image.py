"""What the sandbox image is built from, and what it is called."""

import hashlib
from functools import cache
from pathlib import Path

from interpreter.core.errors import SandboxError
from interpreter.sandbox.owner import LABEL


def asset(name: str) -> Path:
    """A wheel holds them in this package; a checkout has them at its top."""
    package = Path(__file__).parent
    for folder in (package, package.parent.parent):
        if (folder / name).exists():
            return folder / name
    raise SandboxError(
        f"{name} is missing from this installation, and no code runs without it. "
        "Install local-code-interpreter again."
    )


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
