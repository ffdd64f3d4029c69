"""Reads the tables in a JSON or JSON Lines file."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from . import encoding, natives
from .conversion import Conversion
from .notes import Notes, UnreadableError, quoted
from .recipe import Loaded, Recipe

_MOST_TABLES = 20
_DEEPEST = 3
_SPLIT = {"columns", "data", "index"}  # the keys of pandas's orient="split"


def read(name: str, notes: Notes) -> list[Loaded]:
    if (decoding := encoding.detect(name, notes)) is None:
        raise UnreadableError(encoding.NOT_TEXT)
    arguments = [repr(name), f"encoding={decoding.get('encoding', 'utf-8')!r}"]
    arguments += ["errors='replace'"] if "encoding_errors" in decoding else []
    opening = f"import json\nwith open({', '.join(arguments)}) as file:\n    "
    with encoding.open_text(name, decoding, newline=None) as file:
        found = _calls(file, by_line=not name.lower().endswith(".json"))
    if not found:
        notes.add("It is JSON, but holds no list of records.")
    tables = []
    for key, call in found[:_MOST_TABLES]:
        own_notes = Notes()
        tables.append(_load(Recipe(call, preamble=opening, sheet=key), own_notes))
        notes.take_over(own_notes, f"In {quoted(key)}: " if len(found) > 1 else "")
    if len(found) > _MOST_TABLES:
        notes.warn(f"Only the first {_MOST_TABLES} of its {len(found)} lists are loaded.")
    return tables


def _calls(file: Any, by_line: bool) -> list[tuple[str | None, str]]:
    """For each table, its key and the call that makes it."""
    try:
        document = json.load(file)
    except json.JSONDecodeError as error:
        if not by_line and error.msg != "Extra data":
            raise _damaged(error.lineno, error) from None
    else:
        if not (by_line and isinstance(document, dict)):
            return list(_tables_in(document, ()))
    file.seek(0)
    for number, line in enumerate(file, 1):
        try:
            if line.strip() and not isinstance(json.loads(line), dict):
                return []
        except json.JSONDecodeError as error:
            raise _damaged(number, error) from None
    return [(None, "pd.json_normalize([json.loads(line) for line in file if line.strip()])")]


def _tables_in(value: Any, path: tuple[str | int, ...]) -> Iterator[tuple[str | None, str]]:
    source = "json.load(file)" + "".join(f"[{step!r}]" for step in path)
    if call := _from_list(value, source) or _from_mapping(value, source):
        yield ".".join(map(str, path)) or None, call
    elif isinstance(value, dict | list) and len(path) < _DEEPEST:
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value[:9]):
            yield from _tables_in(inner, (*path, step))


def _from_list(value: Any, source: str) -> str | None:
    if not isinstance(value, list):
        return None
    if _all(value, dict):
        return f"pd.json_normalize({source})"
    if _all([each for each in value if each is not None], dict):
        return f"pd.json_normalize([each for each in {source} if each is not None])"
    if not _all(value, list) or not all(map(_is_flat, value)):
        return None
    names = value[0]
    if _all(names, str) and len({*names}) == max(map(len, value)) and len(value) > 1:
        return f"pd.DataFrame((rows := {source})[1:], columns=rows[0])"
    return f"pd.DataFrame({source}).rename(columns=lambda n: f'column_{{n + 1}}')"


def _from_mapping(value: Any, source: str) -> str | None:
    if not isinstance(value, dict):
        return None
    if {"columns", "data"} <= value.keys() <= _SPLIT:
        return f"pd.DataFrame(**{source}){_index_as_column(value.get('index', []))}"
    parts = list(value.values())
    if len(parts) < 2:
        return None
    if _all(parts, list) and all(map(_is_flat, parts)) and len({*map(len, parts)}) == 1:
        return f"pd.DataFrame({source})"
    if not _all(parts, dict) or not all(_is_flat(part.values()) for part in parts):
        return None
    if all(key.isdigit() for key in parts[0]):  # by column, as pandas writes it
        return f"pd.DataFrame({source}){_index_as_column(parts[0])}"
    if all(part.keys() & parts[0].keys() for part in parts):
        return f"pd.DataFrame.from_dict({source}, orient='index'){_index_as_column(value)}"
    return None


def _is_flat(values: Iterable[Any]) -> bool:
    return not any(isinstance(value, list | dict) for value in values)


def _index_as_column(keys: Iterable[Any]) -> str:
    are_row_numbers = all(str(key) == str(number) for number, key in enumerate(keys))
    return f".reset_index(drop={are_row_numbers})"


def _load(recipe: Recipe, notes: Notes) -> Loaded:
    table = recipe.run()
    if (table.select_dtypes(float).abs() >= 2**53).any(axis=None):  # long IDs, beside a null
        recipe.call = re.sub(r"(json\.loads?\(\w+)", r"\1, parse_int=str", recipe.call, count=1)
        table = recipe.run()
    columns = [natives.examine(name, table[name]) for name in table]
    for column in columns:
        if markers := sorted(column.missing - {""} if column.kind == "text" else column.missing):
            _mask(recipe, column.name, markers, table)
    Conversion(recipe, columns, notes).add_to_recipe()
    if recipe.steps:
        del table
        table = recipe.run()
    return Loaded(recipe, table)


def _mask(recipe: Recipe, name: Any, markers: list[str], table: Any) -> None:
    if table[name].isin(markers).any():
        recipe.steps.append(
            lambda df: f"{df}[{name!r}] = {df}[{name!r}].replace({markers!r}, None).infer_objects()"
        )


def _all(values: list[Any], kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _damaged(line: int, error: json.JSONDecodeError) -> UnreadableError:
    return UnreadableError(
        f"Line {line:,} is not valid JSON ({error.msg}), or the file is cut off. "
        "Correct it, or export it again."
    )
