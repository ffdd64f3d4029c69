"""An SQLite file of ours: it is migrated as it opens, and its failures are put in plain words."""

import errno
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from interpreter.core.errors import InterpreterError

Migrations = list[tuple[str, ...]]
"""A file's format version is how many of these it has been through. Only ever add to them."""

_SECONDS_TO_WAIT_FOR_A_BACKUP = 120


class StorageError(InterpreterError):
    """Chats cannot be read or saved. What was saved before is untouched."""


class Database:
    def __init__(self, path: Path, migrations: Migrations, **functions: Callable[..., Any]) -> None:
        self._path = path
        self._lock = threading.RLock()
        with explained(path.parent):
            path.touch(0o600)
            self._connection = sqlite3.connect(
                path, _SECONDS_TO_WAIT_FOR_A_BACKUP, isolation_level=None, check_same_thread=False
            )
            # No write-ahead log: it would keep deleted text, and need free space to be read.
            self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            for name, function in functions.items():
                self._connection.create_function(name, -1, function)
        try:
            self._migrate(migrations)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is saved, or none."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, explained(self._path.parent), self._connection as connection:
            connection.execute(begin)
            yield connection

    def _migrate(self, migrations: Migrations) -> None:
        with self.writing() as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(migrations):
                raise StorageError(
                    f"The chats in {self._path.parent} were saved by a newer release (format "
                    f"{version}). Upgrade, or choose another folder with --data-dir."
                )
            for number, statements in enumerate(migrations[version:], version + 1):
                for statement in (*statements, f"PRAGMA user_version = {number}"):
                    connection.execute(statement)


def private_folder(data_dir: Path) -> Path:
    """Where chats, their files and the accounts are kept."""
    with explained(folder := data_dir / "chats"):
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
    return folder


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise StorageError(_explanation(error, folder)) from error


def _explanation(error: OSError | sqlite3.Error, folder: Path) -> str:
    code = getattr(error, "sqlite_errorcode", None)
    no_room = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    if code == sqlite3.SQLITE_FULL or getattr(error, "errno", None) in no_room:
        return f"The disk that holds {folder} is full. Free some space, and try again."
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"The chats in {folder} are damaged. Restore that folder, or move it away."
    return (
        f"Chats cannot be kept in {folder}: {getattr(error, 'strerror', None) or error}. Check "
        "that the disk is not full and the folder is yours, or choose another with --data-dir."
    )
