"""The names by which programs know their questions. The answers are in the chats alone."""

import json
from typing import Any, NamedTuple

from interpreter.chats.database import Database

_MOST_WITH_A_DIGEST = 20


class StoredResponse(NamedTuple):
    id: str
    chat: str
    turn: int
    digest: str
    """Of the messages that were sent, by which a client without ids finds its chat again."""
    request: dict[str, Any]
    """Those of its parameters that are told back."""


class Responses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, response: StoredResponse) -> None:
        with self._database.writing() as database:
            row = [*response[:-1], json.dumps(response.request)]
            database.execute("INSERT INTO responses VALUES (?, ?, ?, ?, ?)", row)

    def find(self, owner: str, response: str) -> StoredResponse | None:
        return next(iter(self._select("responses.id", owner, response)), None)

    def with_digest(self, owner: str, digest: str) -> list[StoredResponse]:
        """The latest first."""
        return self._select("digest", owner, digest)

    def delete(self, response: StoredResponse) -> bool:
        """Whether its chat has others."""
        with self._database.writing() as database:
            database.execute("DELETE FROM responses WHERE id = ?", [response.id])
            query = "SELECT 1 FROM responses WHERE chat = ?"
            return bool(database.execute(query, [response.chat]).fetchone())

    def _select(self, column: str, owner: str, value: str) -> list[StoredResponse]:
        query = (
            "SELECT responses.id, chat, turn, digest, body FROM responses JOIN chats"
            f" ON chat = chats.id WHERE +owner = ? AND {column} = ? ORDER BY turn DESC LIMIT ?"
        )
        with self._database.reading() as database:
            rows = database.execute(query, [owner, value, _MOST_WITH_A_DIGEST]).fetchall()
        return [StoredResponse._make([*row[:-1], json.loads(row[-1])]) for row in rows]
