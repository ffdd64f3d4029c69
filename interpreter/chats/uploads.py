"""Files that a user has sent ahead, to attach to any number of chats."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, JsonValue

from interpreter.chats.database import Database, StorageError
from interpreter.chats.files import Files
from interpreter.core.turns import FileRef


class StoredUpload(BaseModel):
    file: FileRef
    created: float
    expires: float | None = None
    purpose: str = ""
    read_as: dict[str, JsonValue] = {}


class Uploads:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self.files = Files(folder)
        """With a folder for each owner."""

    def add(self, owner: str, name: str, pieces: Iterable[bytes], **facts: Any) -> StoredUpload:
        upload = StoredUpload(
            file=self.files.add(owner, name, pieces), created=time.time(), **facts
        )
        row = [upload.file.key, owner, upload.created, upload.expires, upload.model_dump_json()]
        try:
            with self._database.writing() as database:
                database.execute("INSERT INTO uploads VALUES (?, ?, ?, ?, ?)", row)
        except StorageError:
            self.files.discard(owner, upload.file)
            raise
        return upload

    def all(self, owner: str) -> list[StoredUpload]:
        """The latest first."""
        return self._select("owner = ? ORDER BY created DESC", owner)

    def find(self, owner: str, key: str) -> StoredUpload | None:
        return next(iter(self._select("owner = ? AND key = ?", owner, key)), None)

    def delete(self, owner: str, upload: StoredUpload) -> None:
        self.files.discard(owner, upload.file)  # first, or a kill would leave it for ever
        with self._database.writing() as database:
            database.execute("DELETE FROM uploads WHERE key = ?", [upload.file.key])

    def delete_all(self, owner: str) -> None:
        self.files.remove(owner)
        with self._database.writing() as database:
            database.execute("DELETE FROM uploads WHERE owner = ?", [owner])

    def delete_expired(self) -> None:
        with self._database.reading() as database:
            query = "SELECT owner, body FROM uploads WHERE expires < ?"
            rows = database.execute(query, [time.time()]).fetchall()
        for owner, body in rows:
            self.delete(owner, StoredUpload.model_validate_json(body))

    def _select(self, condition: str, *values: str) -> list[StoredUpload]:
        with self._database.reading() as database:
            rows = database.execute(f"SELECT body FROM uploads WHERE {condition}", values)
            return [StoredUpload.model_validate_json(body) for (body,) in rows]
