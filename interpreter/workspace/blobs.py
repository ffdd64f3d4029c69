"""The host's copies of a conversation's files. They are bytes here, and never parsed.

SQLite keeps a nameless database in a temp file that it unlinks at once, so no other user can open
it and not even a kill leaves it behind. It takes one descriptor and little memory.
"""

import itertools
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from typing import Any

from interpreter.core.errors import SandboxError
from interpreter.core.limits import PIECE


def in_pieces(data: bytes) -> Iterator[bytes]:
    return (data[start : start + PIECE] for start in range(0, len(data), PIECE))


class BlobStore:
    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None
        self._closed = False
        self._keys = itertools.count(1)
        self._lock = threading.RLock()

    def put(self, pieces: Iterable[bytes]) -> int:
        """Keep all the pieces or none, and return their key."""
        key = next(self._keys)
        try:
            for number, piece in enumerate(pieces):
                self._run("INSERT INTO pieces VALUES (?, ?, ?)", key, number, piece)
        except BaseException:
            self.delete(key)
            raise
        return key

    def get(self, key: int) -> Iterator[bytes]:
        for number in itertools.count():
            row = self._run("SELECT data FROM pieces WHERE key = ? AND number = ?", key, number)
            if not row:
                return
            yield row[0]

    def delete(self, key: int) -> None:
        if not self._closed:
            self._run("DELETE FROM pieces WHERE key = ?", key)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._database:
                self._database.close()

    def _run(self, statement: str, *values: object) -> Any:
        with self._lock:
            if self._closed:
                raise SandboxError("The conversation was closed. Start a new one.")
            try:
                self._database = self._database or _open()
                return self._database.execute(statement, values).fetchone()
            except sqlite3.Error as error:
                raise SandboxError(
                    f"A copy of a file could not be kept in the temp folder: {error}. "
                    "Free some disk space, or point TMPDIR at a folder that has it."
                ) from error


def _open() -> sqlite3.Connection:
    database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    database.executescript(
        "PRAGMA page_size = 65536; PRAGMA secure_delete = OFF;"
        "CREATE TABLE pieces (key, number, data, PRIMARY KEY (key, number))"
    )
    return database
