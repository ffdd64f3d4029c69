"""SQLite and DuckDB, and the files of statistics programs."""

import contextlib
import os
import sqlite3

import duckdb
import pandas as pd
import pyreadstat
import pytest

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, "full name" TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers (id), sum REAL);
INSERT INTO customers VALUES (1, 'Zoë'), (2, 'Ann');
INSERT INTO orders WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
    SELECT i, 1 + i % 2, 0.5 FROM n;
CREATE VIEW big AS SELECT * FROM orders WHERE id > 2990;
"""


@pytest.fixture
def database(tmp_path):
    def make(script, engine=sqlite3):
        with contextlib.closing(engine.connect(path := tmp_path / "made")) as connection:
            getattr(connection, "executescript", connection.execute)(script)
        data = path.read_bytes()
        path.unlink()
        return data

    return make


@pytest.mark.parametrize("engine", [sqlite3, duckdb])
def test_a_database_gives_its_tables_row_counts_and_keys(read, database, engine):
    found = read(database(SHOP, engine), "it's #1?.db")
    tables = {each.plan.sheet: each for each in found.reading.tables}
    assert {name: each.rows for name, each in tables.items()} == {
        "customers": 2,
        "orders": 3000,
        "big": 10,
    }
    orders = tables["orders"]
    assert orders.plan.on_disk[3:] == (("id",), (("customer", "customers.id"),))
    assert len(orders.frame) < 3000
    assert not found.warning
    with contextlib.closing(found.value) as connection:
        assert connection.execute("SELECT sum(sum) FROM orders").fetchone() == (1500,)
        with pytest.raises(engine.Error, match=r"read-?only"):
            connection.execute("DELETE FROM orders")


def test_reading_a_database_in_wal_mode_leaves_no_files(read, database):
    found = read(database(f"PRAGMA journal_mode = WAL; {SHOP}"), "a.sqlite")
    assert found.value.execute("SELECT count(*) FROM orders").fetchone() == (3000,)
    assert os.listdir() == ["a.sqlite"]


@pytest.mark.parametrize(
    ("kind", "values", "said"),
    [
        ("TEXT", "('9'), ('1,200.5')", "numbers as text"),
        ("REAL", "(9), (4), ('n/a')", "text among its numbers"),
        ("TEXT", "('24/03/2026'), ('01/04/2026')", "dates as text"),
        ("TEXT", "('2026-03-24'), ('2026-04-01')", ""),
        ("TEXT", "('00123'), ('04567')", ""),
    ],
)
def test_text_that_sqlite_would_miscount_is_doubted(read, database, kind, values, said):
    found = read(database(f"CREATE TABLE t (x {kind}); INSERT INTO t VALUES {values}"), "a.db")
    assert said in found.warning
    assert bool(said) == bool(found.warning)


@pytest.mark.parametrize("text", ["1,200", ""])
def test_text_far_down_a_column_of_numbers_is_doubted(read, database, text):
    found = read(database(f"{SHOP} UPDATE orders SET sum = '{text}' WHERE id = 2999"), "a.db")
    assert f"'sum' has text among its numbers, such as '{text}'" in found.warning
    assert "'customer'" not in found.warning


def test_a_broken_view_costs_only_itself(read, database):
    found = read(database(f"{SHOP} CREATE VIEW lost AS SELECT * FROM gone"), "a.db")
    assert len(found.frames) == 3
    assert "'lost' cannot be read" in found.warning


def test_a_database_that_is_cut_off_says_so(read, database):
    found = read(database(SHOP)[:9000], "a.db")
    assert not found.reading.is_readable
    assert "damaged" in found.warning


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_labels_replace_codes_only_where_every_value_has_one(read, tmp_path, ending):
    days = pd.to_datetime(["2026-01-31"] * 3)
    frame = pd.DataFrame({"sex": [1, 2, 1], "age": [34, 99, 51], "day": days})
    getattr(pyreadstat, f"write_{ending}")(
        frame,
        str(path := tmp_path / "made"),
        column_labels={"age": "Âge en années"},
        variable_value_labels={"sex": {1: "homme", 2: "femme"}, "age": {99: "refus"}},
    )
    found = read(path.read_bytes(), f"survey.{ending}")
    assert found.table[1:3] == [["homme", 34, "2026-01-31"], ["femme", 99, "2026-01-31"]]
    assert "99 is 'refus'" in found.warning
    assert "'age' is 'Âge en années'" in found.said


def test_a_sas_transport_file_is_a_table(read, tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"A": [0, 2.5], "B": ["x", "y"]}), str(tmp_path / "made"))
    found = read((tmp_path / "made").read_bytes(), "a.xpt")
    assert found.table == [["A", "B"], [0, "x"], [2.5, "y"]]
