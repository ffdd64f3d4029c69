"""Writes a file that code has made into a folder on this machine, and nowhere else."""

import os
from pathlib import Path

from interpreter.common import filenames
from interpreter.errors import InputError


def save(name: str, data: bytes, folder: str | os.PathLike[str], overwrite: bool) -> Path:
    if not filenames.is_inside(name):
        raise InputError(f"The name {name!r} could lead out of the folder. Use a plain name.")
    top = Path(folder).expanduser()
    path = top / filenames.for_this_system(name)
    try:
        if not path.parent.resolve().is_relative_to(top.resolve()):
            raise InputError(f"A link leads {name!r} out of {top}. Save it to another folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        return _replace(path, data) if overwrite else _create(path, data)
    except OSError as error:
        raise InputError(
            f"{path} cannot be saved: {error.strerror}. Free some space, or choose another folder."
        ) from error


def _create(path: Path, data: bytes) -> Path:
    folder = path.parent
    free = folder / filenames.first_free(path.name, lambda name: os.path.lexists(folder / name))
    file = free.open("xb")
    try:
        with file:
            file.write(data)
    except OSError:
        free.unlink()
        raise
    return free


def _replace(path: Path, data: bytes) -> Path:
    """By way of a new file, so that a link is not followed and a full disk loses nothing."""
    new = _create(path, data)
    try:
        return new.replace(path)
    except OSError:
        new.unlink()
        raise
