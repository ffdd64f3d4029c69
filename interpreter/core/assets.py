"""Finds the files that ship beside the code."""

from pathlib import Path

from interpreter.core.errors import SandboxError


def asset(name: str) -> Path:
    """A wheel holds them in the package; a checkout has them at its top."""
    package = Path(__file__).parent.parent
    for folder in (package / "sandbox", package.parent):
        if (folder / name).exists():
            return folder / name
    raise SandboxError(
        f"{name} is missing from this installation, and no code runs without it. "
        "Install local-code-interpreter again."
    )
