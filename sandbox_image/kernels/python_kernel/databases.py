"""Looks into the connections of DuckDB and SQLite, whose data no variable holds."""

import contextlib
import sys
import types
from collections.abc import Iterable
from typing import Any

_MOST_CELLS, _MOST_BYTES = 2_000_000, 8 << 20
_TABLES = """
SELECT database_name, schema_name, table_name, estimated_size * column_count
FROM duckdb_tables() ORDER BY 4, 1, 2, 3
"""
_PLACE_OF_A_TABLE = """
SELECT table_schema, table_name FROM information_schema.tables
WHERE table_catalog = current_database()
AND ? = if(table_schema = 'main', table_name, table_schema || '.' || table_name)
"""
_DEFINITIONS = " UNION ALL ".join(
    f"SELECT 1 FROM duckdb_{kind}() WHERE NOT internal" for kind in ("tables", "views", "functions")
)


def connection_of(value: Any) -> Any:
    """DuckDB's module and its functions stand for its default connection."""
    duckdb, sqlite3 = sys.modules.get("duckdb"), sys.modules.get("sqlite3")
    is_a_function = type(value) is types.FunctionType
    if duckdb and (value is duckdb or (is_a_function and _is_duckdbs(value))):
        return duckdb.default_connection()
    kinds = getattr(duckdb, "DuckDBPyConnection", ()), getattr(sqlite3, "Connection", ())
    return value if issubclass(type(value), kinds) else None


def _is_duckdbs(function: Any) -> bool:
    return f"{function.__module__}.".startswith("duckdb.")


def share_views(duckdb: Any) -> None:
    """Code often makes a connection of its own, and expects an attached file's view there."""
    open_plainly = duckdb.connect

    def connect(*arguments: Any, **options: Any) -> Any:
        connection = open_plainly(*arguments, **options)
        # A cursor, such as pandas uses, sees no temporary view. A file must not keep ours.
        is_in_memory = (*arguments, options.get("database", ""))[0] in ("", ":memory:")
        kind = "VIEW" if is_in_memory else "TEMP VIEW"
        for name, value in list(vars(sys.modules["__main__"]).items()):
            if isinstance(value, duckdb.DuckDBPyRelation) and name.startswith("view_"):
                with contextlib.suppress(duckdb.Error):  # one that Arrow reads is not plain SQL
                    connection.execute(f"CREATE {kind} {name} AS {value.sql_query()}")
        return connection

    connect.__module__, connect.__qualname__ = "duckdb", "connect"  # so that it is saved by name
    duckdb.connect = connect


def drop_cached_pages(values: Iterable[Any]) -> None:
    """SQLite may not notice that we have put another version in its file's place."""
    if sqlite3 := sys.modules.get("sqlite3"):
        for value in values:
            if type(value) is sqlite3.Connection:
                with contextlib.suppress(sqlite3.Error):
                    value.execute("PRAGMA shrink_memory")


def holds_data(duckdb_connection: Any) -> bool:
    return bool(duckdb_connection.sql(_DEFINITIONS).fetchall())


def contents(connection: Any) -> object:
    """Of as much as is quickly read. It leaves alone any result that is yet to be fetched."""
    if hasattr(connection, "serialize"):
        (size,) = connection.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()
        return connection.serialize() if 0 < size <= _MOST_BYTES else size
    found, room = [], _MOST_CELLS
    with connection.cursor() as cursor:
        for *parts, cells in cursor.execute(_TABLES).fetchall():
            table = ".".join('"{}"'.format(part.replace('"', '""')) for part in parts)
            query = f"SELECT sum(hash(_row)) FROM {table} _row"
            found.append((table, (room := room - cells) >= 0 and cursor.execute(query).fetchone()))
    return found


def as_frame(value: Any, table: str) -> Any:
    """A DataFrame itself, all of a view, or the table of that name in a database."""
    import pandas
    from readers import sql

    if isinstance(value, pandas.DataFrame):
        return value
    if type(value).__module__ == "sqlite3":
        value.text_factory = lambda data: data.decode(errors="replace")
        rows = value.execute(f"SELECT * FROM {sql.name(table)}")
        return pandas.DataFrame(rows, columns=[each[0] for each in rows.description], dtype=object)
    if connection_of(value):
        (place,) = value.execute(_PLACE_OF_A_TABLE, [table]).fetchall()
        value = value.sql(f"FROM {'.'.join(map(sql.name, place))}")
    return value.to_arrow_table().to_pandas(types_mapper=pandas.ArrowDtype)
