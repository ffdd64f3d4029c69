# Small models call pd.read_csv(name) even when they are told that the table is loaded already.
# While `as_attached` is in force, such a call gives the table as the file's card has it.
import ast
import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pandas as pd

_SELECTORS = ("usecols", "nrows", "index_col", "parse_dates", "sheet_name")
# These cannot make a table right or wrong.
_INCIDENTAL = ("low_memory", "on_bad_lines", "encoding_errors", "engine", "compression")
_DEFAULTS = {"sep": ",", "encoding": "utf-8", "header": 0, "decimal": "."}


class _File(NamedTuple):
    name: str
    folder: str
    tables: list[tuple[str | None, str, str]]
    """Each with its sheet, its variable, and the code that loads it."""
    is_sure: bool
    was_read: set[str]


_files: dict[tuple[int, ...], _File] = {}


@contextlib.contextmanager
def as_attached(files: dict[str, Any], folder: str, was_read: set[str]) -> Iterator[None]:
    for name, file in files.items():
        if identity := _identity(os.path.join(folder, name)):
            _files[identity] = _File(name, folder, file["tables"], file["is_sure"], was_read)
    try:
        yield
    finally:
        _files.clear()


def _identity(source: Any) -> tuple[int, ...] | None:
    """It changes with the file, for which the card then no longer speaks."""
    with contextlib.suppress(OSError, TypeError, ValueError, AttributeError):
        found = os.stat(source.fileno() if hasattr(source, "fileno") else source)
        return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns
    return None


def _standing_in_for(read: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(read)
    def stand_in(*arguments: Any, **options: Any) -> Any:
        source = options.get("filepath_or_buffer", options.get("io", (*arguments, None)[0]))
        if _files and (file := _files.get(_identity(source) or ())):
            given = {key: options[key] for key in options.keys() - {"filepath_or_buffer", "io"}}
            given |= {"sheet_name": arguments[1]} if len(arguments) > 1 else {}
            if (table := _as_the_card_says(file, given)) is not None:
                file.was_read.add(file.name)
                print(f"{file.name} was read with the options that it needs.", file=sys.stderr)
                return table
        return read(*arguments, **options)

    return stand_in


def _as_the_card_says(file: _File, given: dict[str, Any]) -> Any:
    """The table, or None if pandas is to do as it was asked."""
    sheet = given.get("sheet_name", 0)
    if isinstance(sheet, int) and any("read_excel" in load for _, _, load in file.tables):
        with pd.ExcelFile(os.path.join(file.folder, file.name), engine="calamine") as book:
            sheet = book.sheet_names[sheet]
    meant = [table for table in file.tables if sheet in (None, 0, table[0])]
    if not meant or not _only_leaves_options_out(given, meant[0][2]):
        return None
    if not file.is_sure or len({table[0] for table in meant}) < len(meant):
        variables = ", ".join(variable for _, variable, _ in meant)
        print(
            f"{file.name} is no plain table. It is loaded already as {variables}.", file=sys.stderr
        )
        return None
    if sheet is None:
        is_bare = given.keys() <= {"sheet_name", "engine"}
        return {name: _load(file, *rest) for name, *rest in meant} if is_bare else None
    with contextlib.suppress(LookupError, TypeError, ValueError):
        return _select(_load(file, *meant[0][1:]), given)
    return None


def _only_leaves_options_out(given: dict[str, Any], load: str) -> bool:
    """A call that asks for anything else may be meant so, and the card's own call surely is."""
    calls = (node for node in ast.walk(ast.parse(load)) if isinstance(node, ast.Call))
    call = next((each for each in calls if ast.unparse(each.func).startswith("pd.read_")), None)
    own = {str(each.arg): ast.unparse(each.value) for each in (call.keywords if call else [])}
    asked = {"sep" if key == "delimiter" else key: repr(value) for key, value in given.items()}
    if (
        own
        and (own.keys() <= asked.keys())
        and all(asked[k] == v for k, v in own.items() if k != "dtype")
    ):
        return False
    if "\n_cells = " in load:  # its other options only keep each cell as it is written
        own = {key: own[key] for key in own.keys() & {"sep", "encoding"}}
        own["decimal"] = repr("," if "(',', '.', regex=True)" in load else ".")
    settled = {key: repr(value) for key, value in _DEFAULTS.items()} | own
    return all(
        key in (*_SELECTORS, *_INCIDENTAL) or settled.get(key) == asked[key] for key in asked
    )


def _load(file: _File, variable: str, source: str) -> Any:
    guarded, here = dict(_files), os.getcwd()
    try:
        _files.clear()
        os.chdir(file.folder)
        exec(source, names := dict[str, Any]())
        return names[variable]
    finally:
        os.chdir(here)
        _files.update(guarded)


def _select(table: Any, given: dict[str, Any]) -> Any:
    def named(columns: Any) -> list[Any]:
        listed = columns if isinstance(columns, list | tuple) else [columns]
        return [table.columns[each] if isinstance(each, int) else each for each in listed]

    if given.get("usecols") is not None:
        chosen = table[named(given["usecols"])]
        table = table[[name for name in table.columns if name in chosen]]
    dates = named(given["parse_dates"]) if isinstance(given.get("parse_dates"), list) else []
    if any(table[name].dtype.kind != "M" for name in dates):
        raise ValueError("the card found no dates there")
    if given.get("index_col") is not None and given["index_col"] is not False:
        table = table.set_index(named(given["index_col"]))
    return table.iloc[: given.get("nrows")]


for _reader in ("read_csv", "read_table", "read_excel"):
    setattr(pd, _reader, _standing_in_for(getattr(pd, _reader)))
