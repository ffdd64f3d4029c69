import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from interpreter import InputError
from interpreter.chats import schema
from interpreter.chats.accounts import FIRST_USER
from interpreter.chats.database import StorageError
from interpreter.chats.notebook.export import export
from interpreter.chats.store import ChatStore, Options
from interpreter.core.turns import Turn
from tests.support import ROOT

FORMAT_1 = Path(__file__).with_name("chats_format_1.sql")


@pytest.fixture
def store(tmp_path):
    with closing(ChatStore(tmp_path)) as opened:
        yield opened


def file_turn(store, chat, name):
    store.save(FIRST_USER, chat, Options())
    return Turn(kind="file", upload=store.files.add(chat, name, [b"a,b\n"]))


def titles(store, search=""):
    return [heading.title for heading in store.headings(FIRST_USER, search)]


def sql(folder, script):
    (folder / "chats").mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "chats/chats.sqlite")) as connection:
        connection.executescript(script)
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_a_chat_in_format_1_opens_whole(tmp_path):
    """The dump was made by the page. It must never be edited: later formats migrate it."""
    sql(tmp_path, FORMAT_1.read_text(encoding="utf-8"))
    with closing(ChatStore(tmp_path)) as store:
        (heading,) = store.headings(FIRST_USER, "north")
        options, (file, attempt, question, own) = store.load(heading.id)
        assert store.preferences(FIRST_USER) == {"asks_first": True}
    assert (heading.title, options.profile) == ("Total by region", "standard")
    assert (options.model, options.asks_first) == ("scripted:7b", True)
    assert (file.upload.name, file.card.tables[0].columns) == ("sales.csv", ["region", "amount"])
    assert (attempt.superseded, question.attempt, question.ending) == (True, 1, "answered")
    assert {part.type for part in question.parts} == {"thinking", "prose", "step", "note"}
    failed, made = question.steps
    assert (failed.status, made.files[0].name) == ("error", "totals.csv")
    assert made.execution.tables[0].rows == [["north", 11.5], ["south", 20.0]]
    assert own.steps[0].removed == ["totals.csv"]


def test_migrations_run_once_each_and_a_failed_one_changes_nothing(tmp_path, monkeypatch):
    sql(tmp_path, FORMAT_1.read_text(encoding="utf-8"))
    present, pinning = list(schema.MIGRATIONS), "ALTER TABLE chats ADD pinned"
    monkeypatch.setattr(schema, "MIGRATIONS", [*present, (pinning, "NONSENSE")])
    with pytest.raises(StorageError):
        ChatStore(tmp_path)
    assert sql(tmp_path, "") == 1
    monkeypatch.setattr(schema, "MIGRATIONS", [*present, (pinning,)])
    for _ in range(2):
        with closing(ChatStore(tmp_path)) as store:
            assert titles(store) == ["Total by region"]
    assert sql(tmp_path, "SELECT pinned FROM chats") == len(present) + 1


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda folder: sql(folder, "PRAGMA user_version = 99"), "newer release"),
        (lambda folder: (folder / "chats/chats.sqlite").write_bytes(b"x" * 999), "damaged"),
    ],
)
def test_a_file_that_we_cannot_read_is_left_as_it_is(tmp_path, harm, cause):
    ChatStore(tmp_path).close()
    harm(tmp_path)
    before = (tmp_path / "chats/chats.sqlite").read_bytes()
    with pytest.raises(StorageError, match=cause):
        ChatStore(tmp_path)
    assert (tmp_path / "chats/chats.sqlite").read_bytes() == before


def test_a_data_dir_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="--data-dir"):
        ChatStore(tmp_path / "file")


def test_a_full_database_is_explained_and_keeps_what_it_had(store):
    store.save(FIRST_USER, "a", Options(), [Turn.question("Kept")])
    with store._database.reading() as connection:
        connection.execute("PRAGMA max_page_count = 1")  # as many as it has
    large = Turn.question("x" * 100_000)
    with pytest.raises(StorageError, match="is full"):
        store.save(FIRST_USER, "a", Options(), [large])
    assert ([turn.prompt for turn in store.load("a").turns], large.id) == (["Kept"], 0)


def test_one_damaged_turn_does_not_take_the_others(store, tmp_path):
    store.save(FIRST_USER, "a", Options(), [Turn.question("One"), Turn.question("Two")])
    sql(tmp_path, "UPDATE turns SET body = '{' WHERE id = 1")
    damaged, whole = store.load("a").turns
    assert ("damaged" in damaged.parts[0].text, whole.prompt) == (True, "Two")


def test_nobody_else_can_read_it(store, tmp_path):
    store.save(FIRST_USER, "a", Options(), [file_turn(store, "a", "x.csv")])
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_a_chat_is_named_for_its_first_question_unless_the_user_has_named_it(store):
    for chat in "ab":
        store.save(FIRST_USER, chat, Options(), [file_turn(store, chat, "x.csv")])
    assert titles(store) == ["x.csv", "x.csv"]
    store.rename("b", " My\nname ")
    for chat in "ab":
        store.save(FIRST_USER, chat, Options(), [Turn.question("First?"), Turn.question("Second?")])
    assert titles(store) == ["My name", "First?"]
    with pytest.raises(InputError, match="a name"):
        store.rename("a", " ")


@pytest.mark.parametrize(
    ("search", "count"),
    [("", 2), ("STRASSE", 1), ("100%", 1), ("%", 1), ("_", 0), ("' OR 1 --", 0), ("other 100", 0)],
)
def test_a_search_is_for_words_and_nothing_else(store, search, count):
    store.save(FIRST_USER, "a", Options(), [Turn.question("Hello"), Turn.question("Straße 100%")])
    store.save(FIRST_USER, "b", Options(), [Turn.question("Other")])
    assert len(titles(store, search)) == count


def test_a_damaged_turn_does_not_stop_the_migration(tmp_path):
    sql(tmp_path, FORMAT_1.read_text(encoding="utf-8") + "UPDATE turns SET body = '{' WHERE id = 3")
    with closing(ChatStore(tmp_path)) as store:
        assert store.load(store.headings(FIRST_USER)[0].id).options.model == "scripted:7b"


def test_a_deletion_that_was_cut_short_is_finished_at_the_next_start(store, tmp_path):
    for chat in "ab":
        store.save(FIRST_USER, chat, Options(), [file_turn(store, chat, "x.csv")])
    store.files.mark_deleted("a")
    store.close()
    with closing(ChatStore(tmp_path)) as restarted:
        assert (restarted.files.chats(), len(restarted.headings(FIRST_USER))) == ({"b"}, 1)


def test_half_an_upload_is_removed_at_the_next_start(store, tmp_path):
    def killed():
        yield b"half"
        shutil.copytree(tmp_path / "chats", tmp_path / "killed/chats")

    whole = file_turn(store, "a", "x.csv").upload
    store.files.add("a", "y.csv", killed())
    assert len(os.listdir(tmp_path / "killed/chats/files/a")) == 2
    ChatStore(tmp_path / "killed").close()
    assert os.listdir(tmp_path / "killed/chats/files/a") == [whole.key]


@pytest.mark.parametrize("harm", ["moved aside", "emptied", "an old backup"])
def test_files_outlast_a_database_that_does_not_know_them(store, tmp_path, caplog, harm):
    file = tmp_path / "chats/chats.sqlite"
    store.save(FIRST_USER, "a", Options())
    sql(tmp_path, "UPDATE chats SET updated = 0")
    backup = file.read_bytes()
    turns = {chat: file_turn(store, chat, "x.csv") for chat in "ab"}
    for chat, turn in turns.items():
        store.save(FIRST_USER, chat, Options(), [turn])
    store.close()
    aside = file.rename(tmp_path / "aside")
    if harm != "moved aside":
        file.write_bytes(b"" if harm == "emptied" else backup)
    for _ in range(2):
        ChatStore(tmp_path).close()
    assert "They are kept" in caplog.text
    aside.replace(file)
    with closing(ChatStore(tmp_path)) as mended:
        kept = [
            mended.files.path(chat, mended.load(chat).turns[0].upload).read_bytes() for chat in "ab"
        ]
    assert kept == [b"a,b\n"] * 2


def test_a_file_that_was_cut_short_counts_as_missing(store, tmp_path):
    file = file_turn(store, "a", "x.csv").upload
    store.files.path("a", file).write_bytes(b"a")
    assert store.files.pieces("a", file) is None


def test_an_old_block_that_was_read_as_attached_still_exports_with_that(tmp_path):
    shutil.copytree(ROOT / "tests/released/format_1_bare_read", tmp_path, dirs_exist_ok=True)
    with closing(ChatStore(tmp_path)) as store:
        _, turns = store.load("a" * 32)
    assert turns[-1].executions[0].read_as_attached == ["sales.csv"]
    assert "%%as_attached" in export("Sales", turns, lambda file: None)


def test_neither_a_damaged_turn_nor_other_text_on_the_line_upsets_the_migration(tmp_path):
    shutil.copytree(ROOT / "tests/released/format_1_bare_read", tmp_path, dirs_exist_ok=True)
    (path,) = tmp_path.rglob("chats.sqlite")
    damaged = b'{"prompt": "\xff was read with the options"}'
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("UPDATE turns SET body = replace(body, 'sales.csv was', '50% sales.csv was')")
        old.execute("INSERT INTO chats VALUES ('b', '', '{}', 0, 0)")
        old.execute("INSERT INTO turns VALUES (NULL, 'b', '', CAST(? AS TEXT))", [damaged])
    with closing(ChatStore(tmp_path)) as store:
        done = store.load("a" * 32)[1][-1].executions[0]
    assert (done.stderr[:4], done.read_as_attached) == ("50% ", ["sales.csv"])


def test_a_search_finds_an_accent_however_it_is_encoded_in_old_chats_too(tmp_path):
    shutil.copytree(ROOT / "tests/released/format_1", tmp_path, dirs_exist_ok=True)
    sql(tmp_path, "UPDATE turns SET words = 'cafe\u0301' WHERE words LIKE 'hi%'")
    with closing(ChatStore(tmp_path)) as store:
        store.save(FIRST_USER, "a", Options(), [Turn.question("Hello"), Turn.question("CAFÉ")])
        assert [len(titles(store, each)) for each in ("café", "cafe\u0301")] == [2, 2]
