"""Saves, finds, renames and deletes chats. One process at a time holds their folder."""

import contextlib
import json
import logging
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from interpreter.chats.database import Database, StorageError, explained
from interpreter.chats.files import Files
from interpreter.chats.lock import FolderLock
from interpreter.core.errors import InputError
from interpreter.core.text import folded, listed
from interpreter.core.turns import Note, Turn

_log = logging.getLogger("interpreter")
_LONGEST_TITLE = 200
_MOST_TERMS = 10
_HAS_TURNS = "EXISTS (SELECT 1 FROM turns WHERE chat = chats.id)"
_HAS_TERM = (
    "(instr(folded(title), ?) OR EXISTS "
    "(SELECT 1 FROM turns WHERE chat = chats.id AND instr(words, ?)))"
)


class Options(BaseModel, frozen=True):
    """What can be chosen for each chat."""

    model: str | None = None
    profile: Literal["standard", "strict"] = "standard"
    run_code: bool = True
    asks_first: bool = False


class Heading(NamedTuple):
    id: str
    title: str
    updated: float


class Saved(NamedTuple):
    options: Options
    turns: list[Turn]


class ChatStore:
    def __init__(self, data_dir: Path) -> None:
        self.folder = folder = data_dir / "chats"
        with explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
            folder.chmod(0o700)
        with contextlib.ExitStack() as opened:
            self.lock = opened.enter_context(contextlib.closing(FolderLock(folder)))
            self._database = Database(folder / "chats.sqlite")
            opened.callback(self._database.close)
            self.files = Files(folder / "files")
            with contextlib.suppress(StorageError):  # on a full disk, chats can still be read
                self._recover()
            self._opened = opened.pop_all()

    def headings(self, search: str = "", most: int = -1) -> list[Heading]:
        """Of the chats that hold every word of the search, the latest first."""
        terms = folded(search).split()[:_MOST_TERMS]
        conditions = " AND ".join([_HAS_TURNS, *[_HAS_TERM] * len(terms)])
        query = f"SELECT id, title, updated FROM chats WHERE {conditions} ORDER BY 3 DESC LIMIT ?"
        with self._database.reading() as database:
            rows = database.execute(query, [*(t for term in terms for t in (term, term)), most])
            return [Heading(*row) for row in rows]

    def heading(self, chat: str) -> Heading | None:
        with self._database.reading() as database:
            query = "SELECT id, title, updated FROM chats WHERE id = ?"
            row = database.execute(query, [chat]).fetchone()
        return Heading(*row) if row else None

    def load(self, chat: str) -> Saved | None:
        with self._database.reading() as database:
            row = database.execute("SELECT options FROM chats WHERE id = ?", [chat]).fetchone()
            rows = database.execute("SELECT id, body FROM turns WHERE chat = ? ORDER BY id", [chat])
            turns = [_turn(*each) for each in rows]
        return Saved(Options.model_validate_json(row[0]), turns) if row else None

    def save(self, chat: str, options: Options, turns: Iterable[Turn] = ()) -> None:
        """A turn that is new gets its id."""
        with self._database.writing() as database:
            database.execute(
                "INSERT INTO chats (id, options, updated) VALUES (?, ?, ?)"
                " ON CONFLICT (id) DO UPDATE SET options = excluded.options",
                [chat, options.model_dump_json(), time.time()],
            )
            numbered = [(turn, _save_turn(database, chat, turn)) for turn in turns]
        for turn, number in numbered:
            turn.id = number

    def preferences(self) -> dict[str, Any]:
        """The latest choice of each option, in whichever chat it was made."""
        with self._database.reading() as database:
            rows = database.execute("SELECT name, value FROM preferences")
            return {name: json.loads(value) for name, value in rows}

    def prefer(self, choices: dict[str, Any]) -> None:
        with self._database.writing() as database:
            rows = [(name, json.dumps(value)) for name, value in choices.items()]
            database.executemany("REPLACE INTO preferences VALUES (?, ?)", rows)

    def rename(self, chat: str, title: str) -> None:
        title = " ".join(title.encode(errors="replace").decode().split())
        if not 0 < len(title) <= _LONGEST_TITLE:
            raise InputError(f"Give the chat a name of 1 to {_LONGEST_TITLE} characters.")
        with self._database.writing() as database:
            database.execute("UPDATE chats SET title = ? WHERE id = ?", [title, chat])

    def delete(self, chat: str) -> None:
        self.files.mark_deleted(chat)
        try:
            self._delete_rows(chat)
        except StorageError:  # even a deletion needs a little room
            self.files.remove(chat)
            try:
                self._delete_rows(chat)
            except StorageError as error:
                raise StorageError(f"Its files are gone, but not yet its text. {error}") from error
        self.files.remove(chat)

    def close(self) -> None:
        self._opened.close()

    def _delete_rows(self, chat: str) -> None:
        with self._database.writing() as database:
            database.execute("DELETE FROM chats WHERE id = ?", [chat])

    def _recover(self) -> None:
        """Finish what a killed process left half done. Only what is marked as such is deleted.

        That the database lacks a chat proves nothing: it may be a new one, or an old backup.
        """
        for chat in self.files.marked_deleted():
            self.delete(chat)
        self.files.remove_unfinished()
        with self._database.reading() as database:
            known = {chat for (chat,) in database.execute("SELECT id FROM chats")}
        if unknown := self.files.chats() - known:
            _log.warning(
                "%s has the files of chats that are not in chats.sqlite: %s. They are kept. If "
                "that file was moved or replaced, stop the chat and put it back.",
                self.folder / "files",
                listed(sorted(unknown)),
            )


def _save_turn(database: sqlite3.Connection, chat: str, turn: Turn) -> int:
    if not turn.id:
        _retitle(database, chat, turn)
    # Saving a chat's variables does not move it up the list.
    database.execute(
        "UPDATE chats SET updated = ? WHERE id = ?"
        " AND NOT EXISTS (SELECT 1 FROM turns WHERE id = ? AND words = ?)",
        [time.time(), chat, turn.id, words := turn.words],
    )
    saved = database.execute(
        "REPLACE INTO turns VALUES (?, ?, ?, ?)",
        [turn.id or None, chat, words, turn.model_dump_json()],
    )
    return saved.lastrowid or 0


def _retitle(database: sqlite3.Connection, chat: str, turn: Turn) -> None:
    """A chat is named for its first file, until there is a question or the user names it."""
    first = database.execute("SELECT id, body FROM turns WHERE chat = ? ORDER BY id", [chat])
    row = first.fetchone()
    earlier = _turn(*row) if row else None
    if earlier is None or (earlier.upload and turn.kind == "question"):
        default = earlier.title if earlier else ""
        query = "UPDATE chats SET title = ? WHERE id = ? AND title = ?"
        database.execute(query, [turn.title, chat, default])


def _turn(number: int, body: str) -> Turn:
    try:
        turn = Turn.model_validate_json(body)
    except ValidationError:  # the rest of the chat is still worth having
        note = Note(kind="problem", text="This part of the chat is damaged, and cannot be shown.")
        turn = Turn(kind="code", parts=[note], ending="done")
    turn.id = number
    return turn
