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

from interpreter.chats import schema
from interpreter.chats.database import StorageError, private_folder
from interpreter.chats.files import Files
from interpreter.chats.lock import FolderLock
from interpreter.chats.responses import Responses
from interpreter.chats.uploads import Uploads
from interpreter.core.errors import InputError
from interpreter.core.text import folded, listed
from interpreter.core.turns import Note, Turn

_log = logging.getLogger("interpreter")
_LONGEST_TITLE = 200
_MOST_TERMS = 10
_HEADINGS = "SELECT id, title, updated, owner, origin, created, lifetime FROM chats"
_IS_LISTED = "lifetime IS NULL AND EXISTS (SELECT 1 FROM turns WHERE chat = chats.id)"
_HAS_TERM = (
    "(instr(folded(title), ?) OR EXISTS "
    "(SELECT 1 FROM turns WHERE chat = chats.id AND instr(words, ?)))"
)

Origin = Literal["page", "container", "response", "completion", "mcp"]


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
    owner: str
    origin: Origin
    created: float
    lifetime: float | None
    """If it is deleted so many seconds after its last change. The page does not list it then."""


class Saved(NamedTuple):
    options: Options
    turns: list[Turn]


class ChatStore:
    def __init__(self, data_dir: Path) -> None:
        self.folder = folder = private_folder(data_dir)
        with contextlib.ExitStack() as opened:
            self.lock = opened.enter_context(contextlib.closing(FolderLock(folder)))
            self._database = schema.open_database(folder)
            opened.callback(self._database.close)
            self.files = Files(folder / "files")
            self.uploads = Uploads(self._database, folder / "uploads")
            self.responses = Responses(self._database)
            with contextlib.suppress(StorageError):  # on a full disk, chats can still be read
                self._recover()
            self._opened = opened.pop_all()

    def headings(self, owner: str, search: str = "", most: int = -1) -> list[Heading]:
        """Of the chats that hold every word of the search, the latest first."""
        terms = folded(search).split()[:_MOST_TERMS]
        conditions = " AND ".join(["owner = ?", _IS_LISTED, *[_HAS_TERM] * len(terms)])
        twice = (each for term in terms for each in (term, term))
        return self._headings(f"{conditions} ORDER BY updated DESC LIMIT ?", owner, *twice, most)

    def owned_by(self, owner: str) -> list[Heading]:
        """The newest first, the empty and the unlisted ones too."""
        return self._headings("owner = ? ORDER BY created DESC", owner)

    def expired(self) -> list[Heading]:
        return self._headings("updated + lifetime < ?", time.time())

    def heading(self, chat: str) -> Heading | None:
        return next(iter(self._headings("id = ?", chat)), None)

    def bytes_of(self, owner: str) -> int:
        """Of their text and their files."""
        query = (
            "SELECT total(length(CAST(body AS BLOB))) FROM {}"
            " WHERE chat IN (SELECT id FROM chats WHERE owner = ?)"
        )
        with self._database.reading() as database:
            queries = map(query.format, ("turns", "responses"))
            text = sum(database.execute(each, [owner]).fetchone()[0] for each in queries)
        folders = [self.files.sizes(chat.id) for chat in self.owned_by(owner)]
        folders.append(self.uploads.files.sizes(owner))
        return int(text) + sum(sum(sizes.values()) for sizes in folders)

    def load(self, chat: str) -> Saved | None:
        with self._database.reading() as database:
            row = database.execute("SELECT options FROM chats WHERE id = ?", [chat]).fetchone()
            rows = database.execute("SELECT id, body FROM turns WHERE chat = ? ORDER BY id", [chat])
            turns = [_turn(*each) for each in rows]
        return Saved(Options.model_validate_json(row[0]), turns) if row else None

    def create(self, heading: Heading, options: Options) -> None:
        """For a program's chat, unless it exists. The page's are made by their first `save`."""
        with self._database.writing() as database:
            database.execute(
                "INSERT OR IGNORE INTO chats (id, title, updated, owner, origin, created, lifetime,"
                " options) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [*heading, options.model_dump_json()],
            )

    def save(self, owner: str, chat: str, options: Options, turns: Iterable[Turn] = ()) -> None:
        """A turn that is new gets its id."""
        with self._database.writing() as database:
            database.execute(
                "INSERT INTO chats (id, owner, options, created, updated) VALUES (?, ?, ?, ?, ?)"
                " ON CONFLICT (id) DO UPDATE SET options = excluded.options",
                [chat, owner, options.model_dump_json(), now := time.time(), now],
            )
            numbered = [(turn, _save_turn(database, chat, turn)) for turn in turns]
        for turn, number in numbered:
            turn.id = number

    def preferences(self, owner: str) -> dict[str, Any]:
        """The latest choice of each option, in whichever chat it was made."""
        with self._database.reading() as database:
            rows = database.execute("SELECT name, value FROM preferences WHERE owner = ?", [owner])
            return {name: json.loads(value) for name, value in rows}

    def prefer(self, owner: str, choices: dict[str, Any]) -> None:
        with self._database.writing() as database:
            rows = [(owner, name, json.dumps(value)) for name, value in choices.items()]
            database.executemany("REPLACE INTO preferences VALUES (?, ?, ?)", rows)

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

    def delete_all_of(self, owner: str) -> None:
        for chat in self.owned_by(owner):
            self.delete(chat.id)
        self.uploads.delete_all(owner)
        with self._database.writing() as database:
            database.execute("DELETE FROM preferences WHERE owner = ?", [owner])

    def close(self) -> None:
        self._opened.close()

    def _headings(self, condition: str, *values: object) -> list[Heading]:
        with self._database.reading() as database:
            rows = database.execute(f"{_HEADINGS} WHERE {condition}", values)
            return [Heading(*row) for row in rows]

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
        self.uploads.files.remove_unfinished()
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
