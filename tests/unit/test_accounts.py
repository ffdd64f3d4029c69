import sqlite3
import time
from contextlib import closing

import pytest

from interpreter import InputError
from interpreter.chats import schema
from interpreter.chats.accounts import FIRST_USER, Accounts
from interpreter.chats.database import Database
from interpreter.chats.store import ChatStore, Options
from interpreter.core.turns import Turn
from interpreter.library.service.people import delete_data_of_removed

PASSWORD = "caf\u00e9 au lait"


@pytest.fixture
def accounts(tmp_path):
    with closing(Accounts(tmp_path)) as opened:
        opened.add("root", PASSWORD)
        yield opened


@pytest.mark.parametrize("name", ["ann@example.org", "O'Neil", "山田 太郎", "प्रिया"])
def test_people_have_the_names_that_they_have(accounts, name):
    assert accounts.add(name, PASSWORD) == accounts.named(name.upper())


@pytest.mark.parametrize(
    "name", ["", "a\nb", "<b>", "-x", "a\u202eb", "\ud800", "x" * 101, "ＲＯＯＴ"]
)
def test_a_name_that_could_mislead_is_refused(accounts, name):
    with pytest.raises(InputError):
        accounts.add(name, PASSWORD)


def test_a_session_ends_by_signing_out_by_a_new_password_and_with_time(accounts, monkeypatch):
    root = accounts.named("root")
    left, other = (accounts.sign_in("Root ", each) for each in (PASSWORD, "cafe\u0301 au lait"))
    assert not accounts.holder_of(left.cookie, "key", "session")
    accounts.sign_out(left)
    assert [accounts.holder_of(each.token, "session") for each in (left, other)] == [None, root]
    key = accounts.add_key(root)
    accounts.set_password(root, "another one", keeps_keys=True)
    assert not accounts.holder_of(other.token, "session")
    assert not accounts.sign_in("root", PASSWORD)
    last, later = accounts.sign_in("root", "another one"), time.time() + 31 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert not accounts.holder_of(last.token, "session")
    assert accounts.holder_of(key, "key").name == "root"


def test_a_removed_users_data_is_deleted_and_a_namesake_gets_none_of_it(accounts, tmp_path):
    ann = accounts.add("ann", PASSWORD)
    with closing(ChatStore(tmp_path)) as store:
        for owner in (FIRST_USER, ann.id):
            store.save(owner, owner, Options(), [Turn.question(f"Secret of {owner}")])
            store.uploads.add(owner, "a.csv", [b"1"])
    accounts.remove(ann)
    assert accounts.add("ann", PASSWORD).id != ann.id
    delete_data_of_removed(accounts)
    stored = (tmp_path / "chats/chats.sqlite").read_bytes()
    assert [f"Secret of {each}".encode() in stored for each in (FIRST_USER, ann.id)] == [
        True,
        False,
    ]
    assert [each.name for each in (tmp_path / "chats/uploads").iterdir()] == [FIRST_USER]


def test_saved_settings_are_split_into_the_servers_and_the_first_users(tmp_path):
    (tmp_path / "chats").mkdir()
    path = tmp_path / "chats/chats.sqlite"
    Database(path, schema.MIGRATIONS[:5], folded=str, with_read_as_attached=str).close()
    with closing(sqlite3.connect(path)) as database, database:
        saved = '{"base_url": "http://127.0.0.1:9/v1", "instructions": "Be brief."}'
        database.execute("INSERT INTO preferences VALUES ('settings', ?)", [saved])
    with closing(ChatStore(tmp_path)) as store:
        assert store.preferences(FIRST_USER) == {"settings": {"instructions": "Be brief."}}
        assert [*store.preferences(schema.THE_SERVER)["settings"]] == ["base_url"]
