"""Writes a file that code has made into a folder on this machine, and nowhere else."""

import contextlib
import os
import stat
from functools import partial
from pathlib import Path

from pathvalidate import sanitize_filename

from interpreter.core import filenames
from interpreter.core.errors import InputError, check_flag, wrong_type


def save(name: str, data: bytes, folder: str | os.PathLike[str], overwrite: bool) -> Path:
    if not isinstance(folder, str | os.PathLike):
        raise wrong_type("The folder", folder, "its path, as a str or a Path")
    check_flag("overwrite", overwrite)
    if not filenames.is_inside(name):
        raise InputError(f"The name {name!r} could lead out of the folder. Use a plain name.")
    top = Path(folder).expanduser()
    *folders, last = name.split("/")
    parent = top.joinpath(*map(_for_this_system, folders))
    path = parent / _for_this_system(last)
    try:
        if not parent.resolve().is_relative_to(top.resolve()):
            raise InputError(f"A link leads {name!r} out of {top}. Save it to another folder.")
        parent.mkdir(parents=True, exist_ok=True)
        free = _free_path(parent, last)
        if overwrite and free != path:
            return _replace(path, data, by_way_of=free)
        return _create(free, data)
    except OSError as error:
        raise InputError(
            f"{path} cannot be saved: {error.strerror}. Free some space, or choose another folder."
        ) from error


def _free_path(folder: Path, name: str) -> Path:
    def path_of(candidate: str) -> Path:
        return folder / _for_this_system(candidate)

    return path_of(filenames.first_free(name, lambda each: os.path.lexists(path_of(each))))


def _create(path: Path, data: bytes, like: Path | None = None) -> Path:
    """It has the permissions of the file `like` before it holds anything."""
    file = open(path, "xb", opener=partial(os.open, mode=0o600 if like else 0o666))  # noqa: SIM115
    try:
        with file:
            if like:
                _copy_permissions(like, path)
            file.write(data)
    except OSError:
        path.unlink()
        raise
    return path


def _replace(path: Path, data: bytes, by_way_of: Path) -> Path:
    """By way of a new file, so that a link is not followed and a full disk loses nothing."""
    new = _create(by_way_of, data, like=path if stat.S_ISREG(path.lstat().st_mode) else None)
    try:
        return new.replace(path)
    except OSError:
        new.unlink()
        raise


def _copy_permissions(old: Path, new: Path) -> None:
    was = old.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, was.st_gid), (was.st_uid, -1)):
            with contextlib.suppress(OSError):  # not every user may give a file away
                os.chown(new, owner, group)
    with contextlib.suppress(OSError):  # not every file system has permissions
        new.chmod(was.st_mode & (0o777 if new.stat().st_gid == was.st_gid else 0o707))


def _for_this_system(name: str) -> str:
    """One part of a path. If the locale lacks one of its characters, it is spelled in UTF-8."""
    name = sanitize_filename(name, "_", platform="auto", fs_encoding="utf-8")
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        return os.fsdecode(name.encode())
    return name
