"""Copies the chats, files and accounts of a data folder, also while a server is using them."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from interpreter.chats import accounts, audit, schema
from interpreter.chats.database import StorageError
from interpreter.chats.files import is_finished
from interpreter.core.errors import InputError


def back_up(data_dir: Path, target: Path) -> int:
    """The target becomes a data folder, whole or not at all. Return how many chats it has."""
    source, target = data_dir / "chats", target.absolute()
    if not any((source / name).exists() for name in (schema.FILE_NAME, accounts.FILE_NAME)):
        raise InputError(f"There are no chats in {data_dir}. Name their folder with --data-dir.")
    if target.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{target} is among the chats. Name a folder somewhere else.")
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise InputError(f"{target} exists already. Name a new folder.")
    try:
        target.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="unfinished-", dir=target) as unfinished:
            chats = _copy(source, copy := Path(unfinished, "chats"))
            copy.rename(target / "chats")
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"No backup was made: {error}. Check that {target} is yours and has room."
        ) from error
    return chats


def _copy(source: Path, copy: Path) -> int:
    """Files never change. They are copied before the databases, lest they be deleted, and after."""
    copy.mkdir(0o700)
    _copy_new_files(source, copy)
    for name in (schema.FILE_NAME, accounts.FILE_NAME):
        if (source / name).exists():
            (copy / name).touch(0o600)
            with (
                closing(sqlite3.connect(source / name, timeout=60)) as live,
                closing(sqlite3.connect(copy / name)) as snapshot,
            ):
                live.backup(snapshot)
    _copy_new_files(source, copy)
    _copy_file(source / audit.FILE_NAME, copy / audit.FILE_NAME)
    chats = _chats_in(copy / schema.FILE_NAME)
    for folder in copy.glob("files/*"):
        if folder.name not in chats:
            shutil.rmtree(folder)
    return len(chats)


def _copy_new_files(source: Path, copy: Path) -> None:
    for kind in ("files", "uploads"):
        for folder, _, names in os.walk(source / kind, onerror=_unless_deleted):
            (there := copy / Path(folder).relative_to(source)).mkdir(0o700, exist_ok=True)
            for name in names:
                if is_finished(name) and not (there / name).exists():
                    _copy_file(Path(folder, name), there / name)


def _unless_deleted(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


def _copy_file(source: Path, copy: Path) -> None:
    with contextlib.suppress(FileNotFoundError):  # its owner has just deleted it
        shutil.copy2(source, copy)


def _chats_in(database: Path) -> set[str]:
    if not database.exists():
        return set()
    with closing(sqlite3.connect(database)) as snapshot:
        return {chat for (chat,) in snapshot.execute("SELECT id FROM chats")}
