"""Describes the tables of a SQLite or DuckDB file. Only their first rows are loaded."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from typing import Any

import pandas as pd

from . import source, sql
from .errors import UnreadableError, blaming_the_file, check_table_count
from .plan import Call, Date, Doubt, File, Loaded, Native, Number, OnDisk, Reading, Table, Text
from .tables import plan_records
from .wording import listed, quoted

_SAMPLE_ROWS, _LONGEST_VALUE = 1_000, 200
_WAL = 2
_SQLITE_TABLES = """
SELECT name, type FROM pragma_table_list
WHERE schema = 'main' AND type != 'shadow' AND name NOT LIKE 'sqlite~_%' ESCAPE '~' ORDER BY 2, 1
"""
_DUCKDB_TABLES = """
SELECT table_schema, table_name, table_type FROM information_schema.tables
WHERE table_catalog = current_database() ORDER BY 3, 1, 2
"""
_DUCKDB_KEYS = """
SELECT constraint_type, constraint_column_names, referenced_table, referenced_column_names
FROM duckdb_constraints() WHERE schema_name = ? AND table_name = ?
"""


def read(file: File) -> Reading:
    with open(file.name, "rb") as database:
        header = database.read(20)
    if header.startswith(b"SQLite format 3"):
        reading = _sqlite(file, has_a_log=header[18:19] == bytes([_WAL]))
    elif header[8:12] == b"DUCK":
        reading = _duckdb(file)
    else:
        raise UnreadableError(
            "It does not begin as a database does, so it is encrypted or damaged. "
            "Export a copy without a password."
        )
    if not reading.tables:
        cause = reading.doubts[0].text if reading.doubts else "It has no tables."
        raise UnreadableError(f"{cause} Check that it is the right file, and copied whole.")
    return reading


def _sqlite(file: File, has_a_log: bool) -> Reading:
    # To read a database in WAL mode, SQLite would make two files beside it.
    lacks_its_log = has_a_log and not os.path.exists(f"{file.name}-wal")
    mode = "?immutable=1" if lacks_its_log else "?mode=ro"
    address = f"'file:' + urllib.parse.quote({file.name!r}) + {mode!r}"
    call = Call("sqlite3.connect", address, {"uri": True}, "import sqlite3, urllib.parse\n")
    reading = Reading(notes=["It is a SQLite database."])
    if lacks_its_log:
        reading.notes.append(
            "If a program had it open when it was copied, its latest changes are in a file that "
            "ends in -wal. Attach a zip of both to include them."
        )
    with blaming_the_file(), contextlib.closing(source.read(call)) as database:
        database.text_factory = lambda data: data.decode(errors="replace")
        database.set_progress_handler(lambda: time.monotonic() > file.budget.deadline, 100_000)
        check_table_count(len(names := database.execute(_SQLITE_TABLES).fetchall()))
        for name, _ in names:
            with _noting_a_failure(reading, name, sqlite3.OperationalError):
                reading.tables.append(_sqlite_table(database, call, name))
    for table in reading.tables:
        table.plan.doubts += _on_values_kept_as_text(table, file)
    return reading


def _sqlite_table(database: Any, call: Call, name: str) -> Loaded:
    columns = database.execute(
        "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", [name]
    ).fetchall()
    references = database.execute(
        'SELECT "from", "table" || coalesce(\'.\' || "to", \'\') FROM pragma_foreign_key_list(?)',
        [name],
    ).fetchall()
    (rows,) = database.execute(f"SELECT count(*) FROM {sql.name(name)}").fetchone()
    first = database.execute(f"SELECT * FROM {sql.name(name)} LIMIT {_SAMPLE_ROWS}")
    sample = pd.DataFrame(
        ([*map(_in_brief, row)] for row in first), columns=[c[0] for c in columns], dtype=object
    )
    key = tuple(column for column, _, place in sorted(columns, key=lambda c: c[2]) if place)
    types = [kind or "ANY" for _, kind, _ in columns]
    on_disk = OnDisk("sqlite", rows, types, key, tuple(references))
    # With a blank among them, whole numbers would become floats, and a long one lose digits.
    sample = sample.convert_dtypes(convert_string=False, convert_floating=False).infer_objects()
    plan = Table(call, None, [], sheet=name, on_disk=on_disk)
    plan.doubts += _on_text_among_numbers(database, name, [*sample.select_dtypes("number")])
    return Loaded(plan, sample)


def _on_text_among_numbers(database: Any, table: str, columns: list[str]) -> list[Doubt]:
    """Their first rows have only numbers, but any later one may have text."""
    if not columns:
        return []
    texts = (f"max(iif(typeof({each}) = 'text', {each}, NULL))" for each in map(sql.name, columns))
    found = database.execute(f"SELECT {', '.join(texts)} FROM {sql.name(table)}").fetchone()
    pairs = zip(columns, found, strict=True)
    return [_on_mixed_values(column, [text]) for column, text in pairs if text is not None]


def _on_mixed_values(column: str, texts: list[str]) -> Doubt:
    return Doubt(
        f"{quoted(column)} has text among its numbers, such as {listed(dict.fromkeys(texts), 2)}. "
        "SQLite counts text as 0 or cuts it short in a sum or an average.",
        columns=[column],
    )


def _duckdb(file: File) -> Reading:
    import duckdb

    attaching = f"ATTACH {sql.literal(file.name)} AS file (TYPE duckdb, READ_ONLY); USE file"
    call = Call("duckdb.connect", "", {}, "import duckdb\n", f".execute({attaching!r})")
    reading = Reading(notes=["It is a DuckDB database."])
    with blaming_the_file(), contextlib.closing(source.read(call)) as database:
        check_table_count(len(names := database.execute(_DUCKDB_TABLES).fetchall()))
        for schema, name, _ in names:
            with _noting_a_failure(reading, name, duckdb.Error):
                reading.tables.append(_duckdb_table(database, call, schema, name))
    return reading


def _duckdb_table(database: Any, call: Call, schema: str, name: str) -> Loaded:
    table = database.sql(f"FROM {sql.name(schema)}.{sql.name(name)}")
    keys = database.execute(_DUCKDB_KEYS, [schema, name]).fetchall()
    on_disk = OnDisk(
        "duckdb",
        len(table),
        list(map(str, table.types)),
        next((tuple(own) for kind, own, _, _ in keys if kind == "PRIMARY KEY"), ()),
        tuple(
            (column, f"{other}.{target}")
            for kind, own, other, targets in keys
            if kind == "FOREIGN KEY"
            for column, target in zip(own, targets, strict=True)
        ),
    )
    sheet = name if schema == "main" else f"{schema}.{name}"
    return Loaded(
        Table(call, None, [], sheet=sheet, on_disk=on_disk), table.limit(_SAMPLE_ROWS).df()
    )


@contextlib.contextmanager
def _noting_a_failure(reading: Reading, name: str, kind: type[Exception]) -> Iterator[None]:
    """A view may name what is gone, and a table may need an extension."""
    try:
        yield
    except kind as error:
        reading.doubts.append(Doubt(f"{quoted(name)} cannot be read ({quoted(error, 150)})."))


def _in_brief(value: object) -> object:
    if isinstance(value, bytes):
        return f"<{len(value):,} bytes>"
    return value[:_LONGEST_VALUE] if isinstance(value, str) else value


def _on_values_kept_as_text(table: Loaded, file: File) -> Iterator[Doubt]:
    """SQLite lets any column hold text, and makes a figure of it without a word."""
    sample = table.frame.select_dtypes(exclude="number")
    if sample.empty:
        return
    plan = plan_records(sample, table.plan.cells, file.read_as)
    for column in plan.columns:
        texts = [each for each in sample[column.key] if isinstance(each, str)]
        is_mixed = any(isinstance(each, int | float) for each in sample[column.key].dropna())
        match column.type:
            case Number() | Native() | Text() if is_mixed and texts:
                yield _on_mixed_values(column.name, texts)
                continue
            case Number() if texts:
                said = f"holds numbers as text, such as {quoted(texts[0])}"
                risk = "SQLite sorts and compares them as words, and cuts 1,200 to 1 in a sum"
            case Date(order=order) if order not in ("", "ymd"):
                said = f"holds dates as text, such as {quoted(texts[0])}"
                risk = "SQLite does not sort or compare these as dates"
            case _:
                continue
        yield Doubt(f"{quoted(column.name)} {said}. {risk}.", columns=[column.name])
