"""The SQLite file of chats: its format, its migrations, and its failures in plain words."""

import errno
import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from interpreter.core.errors import InterpreterError
from interpreter.core.text import folded

# A file's format version is the number of these that it has been through. Only ever add to them.
MIGRATIONS: list[tuple[str, ...]] = [
    (
        """CREATE TABLE chats (
            id TEXT PRIMARY KEY,
            title TEXT NOT NULL DEFAULT '',
            options TEXT NOT NULL,
            updated REAL NOT NULL,
            revision INTEGER NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            words TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
        "CREATE INDEX turns_by_chat ON turns (chat)",
        "CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ),
    (
        # A chat keeps its model. If none was picked, format 1 has it only in a note: "Using NAME."
        """UPDATE chats SET options = json_set(options, '$.model', (
            SELECT substr(note, 7, instr(note || ' ', '. ') - 7) FROM (
                SELECT turns.id, json_extract(part.value, '$.text') AS note
                FROM turns, json_each(iif(json_valid(body), body, '{}'), '$.parts') AS part
                WHERE chat = chats.id AND json_extract(part.value, '$.kind') = 'info'
            ) WHERE note GLOB 'Using ?*.' ORDER BY id DESC LIMIT 1
        )) WHERE iif(json_valid(options), json_extract(options, '$.model') IS NULL, 0)""",
    ),
    (
        """UPDATE turns SET body = coalesce(with_read_as_attached(CAST(body AS BLOB), (
            SELECT CAST(json_group_array(json_extract(other.body, '$.card.name')) AS BLOB)
            FROM turns AS other WHERE other.chat = turns.chat AND json_valid(other.body)
        )), body) WHERE instr(body, 'was read with the options')""",
    ),
    (
        # A file is loaded by the code on its card. That of an earlier reader may be wrong.
        """UPDATE turns SET body = json_set(body, '$.has_an_old_reading', json('true'))
        WHERE iif(json_valid(body), json_type(body, '$.card') = 'object', 0)""",
    ),
    ("UPDATE turns SET words = folded(words)",),
]


class StorageError(InterpreterError):
    """Chats cannot be read or saved. What was saved before is untouched."""


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        with explained(path.parent):
            path.touch(0o600)
            self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            # No write-ahead log: it would keep deleted text, and need free space to be read.
            self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            self._connection.create_function("folded", 1, folded)
            self._connection.create_function("with_read_as_attached", 2, _with_read_as_attached)
        try:
            self._migrate()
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

    def _migrate(self) -> None:
        with self.writing() as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(MIGRATIONS):
                raise StorageError(
                    f"The chats in {self._path.parent} were saved by a newer release (format "
                    f"{version}). Upgrade, or choose another folder with --data-dir."
                )
            for number, statements in enumerate(MIGRATIONS[version:], version + 1):
                for statement in (*statements, f"PRAGMA user_version = {number}"):
                    connection.execute(statement)


def _with_read_as_attached(body: bytes, attachments: bytes) -> str | None:
    """Up to format 2, only a sentence in a block's stderr said so. None for a damaged turn."""
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        turn, sentence = json.loads(body), "{} was read with the options that it needs."
        names = sorted(filter(None, set(json.loads(attachments))))
        for done in filter(None, (part.get("execution") for part in turn["parts"])):
            done["read_as_attached"] = [n for n in names if sentence.format(n) in done["stderr"]]
        return json.dumps(turn)
    return None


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
