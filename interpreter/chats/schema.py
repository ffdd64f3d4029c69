"""The format of chats.sqlite, as the steps that lead to it."""

import json
from contextlib import suppress
from pathlib import Path

from interpreter.chats.accounts import FIRST_USER
from interpreter.chats.database import Database, Migrations
from interpreter.core.text import folded

FILE_NAME = "chats.sqlite"
THE_SERVER = ""
"""The owner of the preferences that hold for everybody."""

MIGRATIONS: Migrations = [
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
    (
        f"ALTER TABLE chats ADD owner TEXT NOT NULL DEFAULT '{FIRST_USER}'",
        "ALTER TABLE chats ADD origin TEXT NOT NULL DEFAULT 'page'",
        "ALTER TABLE chats ADD created REAL NOT NULL DEFAULT 0",
        "ALTER TABLE chats ADD lifetime REAL",
        "UPDATE chats SET created = updated",
        "CREATE INDEX chats_by_owner ON chats (owner, updated)",
        "CREATE INDEX chats_by_expiry ON chats (updated + lifetime)",
        "ALTER TABLE preferences RENAME TO old_preferences",
        "CREATE TABLE preferences (owner TEXT, name TEXT, value TEXT, PRIMARY KEY (owner, name))",
        f"""INSERT INTO preferences SELECT '{FIRST_USER}', name, iif(name = 'settings',
            json_remove(value, '$.base_url', '$.ollama_host', '$.api_key', '$.scratch'), value
        ) FROM old_preferences""",
        f"""INSERT INTO preferences
        SELECT '{THE_SERVER}', name, json_remove(value, '$.thinking', '$.instructions')
        FROM old_preferences WHERE name = 'settings'""",
        "DROP TABLE old_preferences",
        """CREATE TABLE uploads (
            key TEXT PRIMARY KEY,
            owner TEXT NOT NULL,
            created REAL NOT NULL,
            expires REAL,
            body TEXT NOT NULL
        )""",
        "CREATE INDEX uploads_by_owner ON uploads (owner, created)",
        "CREATE INDEX uploads_by_expiry ON uploads (expires)",
        """CREATE TABLE responses (
            id TEXT PRIMARY KEY,
            chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            turn INTEGER NOT NULL,
            digest TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
        "CREATE INDEX responses_by_chat ON responses (chat)",
        "CREATE INDEX responses_by_digest ON responses (digest)",
    ),
]


def open_database(folder: Path) -> Database:
    return Database(
        folder / FILE_NAME, MIGRATIONS, folded=folded, with_read_as_attached=_with_read_as_attached
    )


def _with_read_as_attached(body: bytes, attachments: bytes) -> str | None:
    """Up to format 2, only a sentence in a block's stderr said so. None for a damaged turn."""
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        turn, sentence = json.loads(body), "{} was read with the options that it needs."
        names = sorted(filter(None, set(json.loads(attachments))))
        for done in filter(None, (part.get("execution") for part in turn["parts"])):
            done["read_as_attached"] = [n for n in names if sentence.format(n) in done["stderr"]]
        return json.dumps(turn)
    return None
