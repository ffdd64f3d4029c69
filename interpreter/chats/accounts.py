"""The people of a team server, their passwords, sessions and API keys. No secret is kept as it is.

They have a file of their own, which the command line may change while the server runs.
"""

import hashlib
import re
import secrets
import sqlite3
import time
import unicodedata
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import argon2

from interpreter.chats.database import Database, Migrations, private_folder
from interpreter.core.errors import InputError
from interpreter.core.text import encodable, folded

FILE_NAME = "accounts.sqlite"
FIRST_USER = "first"
"""The id of the first account. It owns what was made without accounts, too."""
SECONDS_OF_A_SESSION = 30 * 86_400

_SHORTEST_PASSWORD, _LONGEST_PASSWORD = 8, 1000
_LONGEST_NAME = 100
_MOST_KEYS = 100
_MIGRATIONS: Migrations = [
    (
        """CREATE TABLE users (
            id TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            folded_name TEXT NOT NULL UNIQUE,
            is_admin INTEGER NOT NULL,
            password TEXT NOT NULL
        )""",
        """CREATE TABLE credentials (
            id TEXT PRIMARY KEY,
            user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
            kind TEXT NOT NULL,
            digest TEXT NOT NULL UNIQUE,
            label TEXT NOT NULL,
            created REAL NOT NULL,
            expires REAL
        )""",
        "CREATE TABLE removed (user TEXT PRIMARY KEY)",
    ),
]
_HOLDER = (
    "SELECT users.id, name, is_admin, kind, credentials.id FROM credentials JOIN users"
    " ON user = users.id WHERE coalesce(expires > :now, 1) AND "
)

_hasher = argon2.PasswordHasher()

Kind = Literal["key", "session", "cookie"]


class User(NamedTuple):
    id: str
    name: str
    is_admin: bool
    key: str = ""
    """The id of the API key that they came with, if any. It has no administrator's rights."""


ONLY_USER = User(FIRST_USER, "", is_admin=True)
"""Of the chat that has no accounts."""


class Key(NamedTuple):
    id: str
    label: str
    created: float


class Session(NamedTuple):
    token: str
    cookie: str
    """It opens nothing private by itself, since a browser sends it to every port of the host."""


class Accounts:
    def __init__(self, data_dir: Path) -> None:
        self.folder = private_folder(data_dir)
        self._database = Database(self.folder / FILE_NAME, _MIGRATIONS)

    def close(self) -> None:
        self._database.close()

    def users(self) -> list[User]:
        with self._database.reading() as database:
            rows = database.execute("SELECT id, name, is_admin FROM users ORDER BY rowid")
            return [User(user, name, bool(is_admin)) for user, name, is_admin in rows]

    def named(self, name: str) -> User:
        if user := self.find(name):
            return user
        raise InputError(f"There is no user {name[:100]!r}. `users list` shows who there is.")

    def find(self, name: str) -> User | None:
        with self._database.reading() as database:
            query = "SELECT id, name, is_admin FROM users WHERE folded_name = ?"
            row = database.execute(query, [folded_name(name)]).fetchone()
        return User(row[0], row[1], bool(row[2])) if row else None

    def add(self, name: str, password: str, is_admin: bool = False) -> User:
        """The first is always an administrator."""
        name, hashed = _checked_name(name), _hashed(password)
        with self._database.writing() as database:
            is_first = not database.execute("SELECT 1 FROM users").fetchone()
            user = User(
                FIRST_USER if is_first else secrets.token_hex(8), name, is_admin or is_first
            )
            row = [user.id, name, folded_name(name), user.is_admin, hashed]
            query = "INSERT OR IGNORE INTO users VALUES (?, ?, ?, ?, ?)"
            if not database.execute(query, row).rowcount:
                raise InputError(f"There is a user {name} already. Choose another name.")
        return user

    def set_admin(self, user: User, is_admin: bool) -> None:
        with self._database.writing() as database:
            database.execute("UPDATE users SET is_admin = ? WHERE id = ?", [is_admin, user.id])
            _require_an_admin(database, user)

    def remove(self, user: User) -> None:
        """Their data is deleted by whoever holds the chats. See `removed`."""
        with self._database.writing() as database:
            database.execute("DELETE FROM users WHERE id = ?", [user.id])
            database.execute("REPLACE INTO removed VALUES (?)", [user.id])
            _require_an_admin(database, user)

    def removed(self) -> list[str]:
        """The ids of those whose data may still be there."""
        with self._database.reading() as database:
            return [user for (user,) in database.execute("SELECT user FROM removed")]

    def forget_removed(self, user: str) -> None:
        with self._database.writing() as database:
            database.execute("DELETE FROM removed WHERE user = ?", [user])

    def set_password(self, user: User, password: str, keeps_keys: bool) -> None:
        """It ends all their sessions."""
        hashed = _hashed(password)
        with self._database.writing() as database:
            database.execute("UPDATE users SET password = ? WHERE id = ?", [hashed, user.id])
            query = "DELETE FROM credentials WHERE user = ? AND NOT (? AND kind = 'key')"
            database.execute(query, [user.id, keeps_keys])

    def sign_in(self, name: str, password: str) -> Session | None:
        """It takes as long for a name that does not exist."""
        query = "SELECT id, password FROM users WHERE folded_name = ?"
        with self._database.reading() as database:
            row = database.execute(query, [folded_name(name)]).fetchone()
        try:
            _hasher.verify(row[1] if row else _hash_of_nobody(), _as_typed(password))
        except argon2.exceptions.VerifyMismatchError:
            return None
        with self._database.writing() as database:
            if database.execute(query, [folded_name(name)]).fetchone() != row:  # reset meanwhile
                return None
            database.execute("DELETE FROM credentials WHERE expires < ?", [time.time()])
            return Session(_issue(database, row[0], "session"), _issue(database, row[0], "cookie"))

    def sign_out(self, session: Session) -> None:
        with self._database.writing() as database:
            query = "DELETE FROM credentials WHERE digest IN (?, ?) AND kind != 'key'"
            database.execute(query, [*map(_digest, session)])

    def add_key(self, user: User, label: str = "") -> str:
        if len(label := " ".join(encodable(label).split())) > _LONGEST_NAME:
            raise InputError(f"Give the key a label of up to {_LONGEST_NAME} characters.")
        if len(self.keys(user)) >= _MOST_KEYS:
            raise InputError(f"{user.name} has {_MOST_KEYS} keys. Revoke one first.")
        with self._database.writing() as database:
            return _issue(database, user.id, "key", label)

    def keys(self, user: User) -> list[Key]:
        with self._database.reading() as database:
            query = "SELECT id, label, created FROM credentials WHERE user = ? AND kind = 'key'"
            return [Key(*row) for row in database.execute(f"{query} ORDER BY rowid", [user.id])]

    def revoke(self, user: User, key: str) -> None:
        """By its id, or by the whole key."""
        with self._database.writing() as database:
            query = "DELETE FROM credentials WHERE user = ? AND kind = 'key' AND id = ?"
            if not database.execute(query, [user.id, id_of(key)]).rowcount:
                raise InputError(f"{user.name} has no such key. `users list` shows their ids.")

    def holder_of(self, secret: str, *kinds: Kind) -> User | None:
        return self._holder("digest", _digest(secret), kinds)

    def holder_of_key_id(self, key: str) -> User | None:
        """An id is no secret, so this proves nothing."""
        return self._holder("credentials.id", encodable(key), ("key",))

    def _holder(self, column: str, value: str, kinds: tuple[Kind, ...]) -> User | None:
        with self._database.reading() as database:
            values = {"now": time.time(), "value": value}
            row = database.execute(f"{_HOLDER} {column} = :value", values).fetchone()
        if not row or row[3] not in kinds:
            return None
        user, name, is_admin, kind, key = row
        return User(user, name, False, key) if kind == "key" else User(user, name, bool(is_admin))


def new_password() -> str:
    return secrets.token_urlsafe(12)


def id_of(key: str) -> str:
    """A key begins with it, so that one that is found somewhere can be told from the others."""
    return encodable(key).removeprefix("lci-").partition("-")[0]


def folded_name(name: str) -> str:
    return folded(encodable(name)).strip()


def _checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    letters = "".join(sign for sign in name if unicodedata.category(sign)[0] != "M")
    if not re.fullmatch(r"\w[\w.@+' -]*", letters) or len(name) > _LONGEST_NAME:
        raise InputError(
            f"{name[:200]!r} cannot be a user's name. Use up to {_LONGEST_NAME} letters and "
            "digits, or an email address."
        )
    return name


def _as_typed(password: str) -> str:
    """Keyboards differ in how they send an accent."""
    return unicodedata.normalize("NFKC", encodable(password))


def _hashed(password: str) -> str:
    if not _SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD:
        raise InputError(
            f"Choose a password of {_SHORTEST_PASSWORD} to {_LONGEST_PASSWORD:,} characters."
        )
    return _hasher.hash(_as_typed(password))


@cache
def _hash_of_nobody() -> str:
    return _hashed(secrets.token_urlsafe())


def _digest(secret: str) -> str:
    """It has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(encodable(secret).encode()).hexdigest()


def _issue(database: sqlite3.Connection, user: str, kind: Kind, label: str = "") -> str:
    public, now = secrets.token_hex(6), time.time()
    secret = f"lci-{public}-{secrets.token_hex(32)}"
    expires = None if kind == "key" else now + SECONDS_OF_A_SESSION
    row = [public, user, kind, _digest(secret), label, now, expires]
    database.execute("INSERT INTO credentials VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    return secret


def _require_an_admin(database: sqlite3.Connection, changed: User) -> None:
    if not database.execute("SELECT 1 FROM users WHERE is_admin").fetchone():
        raise InputError(f"{changed.name} is the only administrator. Name another one first.")
