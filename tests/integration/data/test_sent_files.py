"""Archives, folders and databases, from attaching them to the answer's warnings."""

import contextlib
import sqlite3

import duckdb
import pytest

import interpreter
from interpreter.testing import ScriptedModel
from tests.support import fenced, zipped

MONTHS = {
    "jan.csv": b"day,sold\n02/01/2026,1200\n03/01/2026,310\nTotal,1510\n",
    "feb.csv": b"day,sold\n24/02/2026,7\n",
}
TOTAL = "print(df_all['sold'].sum(), df_all['day'].max().date(), *df_all['source'].unique())"


@pytest.fixture(scope="module")
def archive(desk):
    return desk.attach(zipped(MONTHS | {"notes/read me.txt": "Counted by Zoë."}), "Year.zip")


def test_an_archive_is_unpacked_and_its_tables_are_also_one(desk, archive):
    whole, *parts = archive.tables
    assert (whole.rows, [*whole.parts], len(parts)) == (3, ["feb.csv", "jan.csv"], 2)
    done = desk.run(f"print({whole.variable}.sold.sum(), search_text({archive.texts[0]!r}, 'zoë'))")
    assert done.stdout == "1517 Lines with 'zoë': 1.\nCounted by Zoë.\n"
    assert done.files == []
    in_node = desk.chat.execute(f"console.log({whole.variable}.length)", "javascript")
    assert in_node.stdout == "3\n"


def test_what_code_unpacks_does_not_come_back_unless_it_is_changed(desk, archive):
    code = "import zipfile; zipfile.ZipFile('Year.zip').extractall('out')\n"
    done = desk.run(f"{code}print('1,2', file=open('out/feb.csv', 'a'))")
    assert [file.name for file in done.files] == ["out/feb.csv"]


def test_a_models_own_read_of_a_member_leaves_its_total_out(desk, archive):
    code = "import glob; print(sum(pd.read_csv(f)['sold'].sum() for f in glob.glob('Year/*.csv')))"
    assert desk.run_as_the_model(code).stdout == "1517\n"
    assert desk.run_as_the_model("print(pd.read_csv('Year.zip').sold.sum())").stdout == "1517\n"


def test_a_long_query_draws_no_progress_bar(desk):
    setting = "duckdb.connect().sql(\"SELECT current_setting('enable_progress_bar')\").fetchall()"
    assert desk.run(f"import duckdb; {setting}, '__file__' in dir()").value == "([(False,)], False)"


def test_a_bad_archive_replaces_nothing_and_a_good_one_all(desk):
    desk.attach(zipped({"a.txt": "a", "b.txt": "b"}), "set.zip")
    bad = desk.attach(zipped({"c.txt": "c", "../d.txt": "d"}), "set.zip")
    assert (bad.name, bad.is_readable) == ("set (2).zip", False)
    listing = "import os; print(*sorted(os.listdir('set')))"
    assert desk.run(listing).stdout == "a.txt b.txt\n"
    desk.attach(zipped({"c.txt": "c"}), "set.zip")
    assert desk.run(listing).stdout == "c.txt\n"


def test_a_folder_is_attached_without_its_hidden_files_and_links(desk, tmp_path):
    (tmp_path / "Ordner/2026").mkdir(parents=True)
    for name, data in {**MONTHS, ".env": b"key", "../../secret.csv": b"a\n1\n"}.items():
        (tmp_path / "Ordner/2026" / name).write_bytes(data)
    (tmp_path / "Ordner/link.csv").symlink_to(tmp_path / "secret.csv")
    card = desk.chat.attach(tmp_path / "Ordner")
    assert [*card.members] == ["Ordner/2026/feb.csv", "Ordner/2026/jan.csv"]
    assert card.warnings == ["Left out as links: 'link.csv'."]
    assert desk.run(f"print({card.tables[0].variable}.sold.sum())").stdout == "1517\n"


@pytest.mark.parametrize("engine", [sqlite3, duckdb])
def test_a_database_in_use_is_never_read_without_its_latest_changes(desk, tmp_path, engine):
    (folder := tmp_path / "live").mkdir()
    with contextlib.closing(engine.connect(path := folder / "shop.db")) as database:
        run = getattr(database, "executescript", database.execute)
        run("PRAGMA journal_mode = WAL; " * (engine is sqlite3) + "CREATE TABLE t (n INTEGER)")
        run("PRAGMA wal_checkpoint" if engine is sqlite3 else "CHECKPOINT")
        run("INSERT INTO t VALUES (2), (3)")
        with pytest.raises(interpreter.InputError, match=r"latest changes to shop\.db"):
            desk.chat.attach(path)
        assert desk.chat.attach(folder).tables[0].rows == 2
    assert desk.chat.attach(path).tables[0].rows == 2


def test_files_that_are_attached_together_are_also_one_table():
    only_the_first = fenced("print(df['sold'].sum())")
    model = ScriptedModel(fenced(TOTAL), "1517.", only_the_first, "1510.")
    with interpreter.Conversation(model=model) as chat:
        result = chat.run("How many were sold?", MONTHS)
        assert result.steps[0].stdout == "1517 2026-02-24 jan.csv feb.csv\n"
        assert result.warnings == []
        assert chat.execute("print(df['day'][0].date())").stdout == "2026-01-02\n"
        assert "`df` has only jan.csv" in chat.run("And in all?").warnings[0]
        chat.attach(("feb.csv", b"day,sold\n25/02/2026,9\n"))
        assert chat.execute(TOTAL).stdout == "1519 2026-02-25 jan.csv feb.csv\n"


def test_a_database_and_an_archive_outlast_their_sandbox(tmp_path):
    with contextlib.closing(sqlite3.connect(path := tmp_path / "shop.db")) as database:
        database.executescript(
            "CREATE TABLE orders (n); INSERT INTO orders VALUES (4), (5); CREATE TABLE staff (name)"
        )
    query = "print(pd.read_sql('SELECT sum(n) FROM orders', db).iloc[0, 0])"
    model = ScriptedModel(fenced(query.replace("sum(n)", "name")), fenced(query), "9.")
    with interpreter.Conversation(model=model) as chat:
        result = chat.run("The sum?", [path, ("y.zip", zipped(MONTHS))])
        assert result.account.summary == "Used n from shop.db (orders)."
        assert "name is a column of staff." in model.requests[1].messages[-1]["content"]
        chat.execute("import os; os.rename('y/feb.csv', 'y/f.csv')")
        chat.execute("os._exit(1)")
        done = chat.execute(f"{query}\nprint(df.sold.sum(), *sorted(os.listdir('y')))")
        assert done.stdout == "9\n1517 f.csv jan.csv\n"
