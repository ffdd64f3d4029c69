"""The host's copies of a conversation's files. They are bytes here, and never parsed.

SQLite keeps a nameless database in a temp file that it unlinks at once, so no other user can open
it and not even a kill leaves it behind. It takes one descriptor and little memory.
A file of many gigabytes is not copied. It is read from its place, for as long as it is unchanged.
"""

import contextlib
import itertools
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from interpreter.core.errors import InputError, SandboxError
from interpreter.core.limits import LARGEST_ATTACHMENT_BYTES, PIECE


def in_pieces(data: bytes | memoryview) -> Iterator[bytes]:
    return (bytes(data[start : start + PIECE]) for start in range(0, len(data), PIECE))


def split(pieces: Iterator[bytes], sizes: Iterable[int]) -> Iterator[Iterator[bytes]]:
    """Into files of these sizes. Each must be read to its end before the next."""
    held = bytearray()

    def file(left: int) -> Iterator[bytes]:
        while left:
            held.extend(next(pieces) if len(held) < min(left, PIECE) else b"")
            if len(held) >= (size := min(left, PIECE)):
                yield bytes(held[:size])
                del held[:size]
                left -= size

    return map(file, sizes)


def read_file(path: Path, size: int) -> Iterator[bytes]:
    left = size
    try:
        with path.open("rb") as file:
            while (piece := file.read(PIECE)) and (left := left - len(piece)) >= 0:
                yield piece
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Close the program that has it open, "
            "or attach a copy."
        ) from None
    if left:
        raise _still_being_written(path)


class BlobStore:
    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None
        self._closed = False
        self._keys = itertools.count(1)
        self._lock = threading.RLock()
        self._links: dict[int, tuple[Path, int, object]] = {}

    def link(self, path: Path, size: int) -> int | None:
        """Its key, if it is too large to be worth a copy."""
        if size <= LARGEST_ATTACHMENT_BYTES:
            return None
        self._links[key := next(self._keys)] = path, size, _stamp(path)
        return key

    def has(self, key: int) -> bool:
        return key not in self._links or _stamp(self._links[key][0]) == self._links[key][2]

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
        if key in self._links:
            path, size, _ = self._links[key]
            yield from read_file(path, size)
            if not self.has(key):
                raise _still_being_written(path)
            return
        for number in itertools.count():
            row = self._run("SELECT data FROM pieces WHERE key = ? AND number = ?", key, number)
            if not row:
                return
            yield row[0]

    def delete(self, key: int) -> None:
        if not (self._links.pop(key, None) or self._closed):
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


def _stamp(path: Path) -> object:
    with contextlib.suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns
    return None


def _still_being_written(path: Path) -> InputError:
    return InputError(f"{path} is still being written. Attach it when that is done.")


def _open() -> sqlite3.Connection:
    database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    database.executescript(
        "PRAGMA page_size = 65536; PRAGMA secure_delete = OFF;"
        "CREATE TABLE pieces (key, number, data, PRIMARY KEY (key, number))"
    )
    return database
