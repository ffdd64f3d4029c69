"""Reads the tables in a JSON or JSON Lines file."""

import json
from collections.abc import Iterator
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
        raise UnreadableError("It is not text, so it is damaged or misnamed. Export it again.")
    arguments = [repr(name), f"encoding={decoding.get('encoding', 'utf-8')!r}"]
    arguments += ["errors='replace'"] if "encoding_errors" in decoding else []
    opening = f"import json\nwith open({', '.join(arguments)}) as file:\n    "
    errors = decoding.get("encoding_errors")
    with open(name, encoding=decoding.get("encoding", "utf-8"), errors=errors) as file:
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


def _tables_in(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str | None, str]]:
    key, source = ".".join(path) or None, "json.load(file)" + "".join(f"[{k!r}]" for k in path)
    if isinstance(value, list) and _all(value, dict):
        yield key, f"pd.json_normalize({source})"
    elif isinstance(value, list) and not path and _all(value, list):
        is_headed = _all(value[0], str) and len(value) > 1
        headed = f"pd.DataFrame((rows := {source})[1:], columns=rows[0])"
        yield key, headed if is_headed else f"pd.DataFrame({source}).add_prefix('column_')"
    elif isinstance(value, dict) and {"columns", "data"} <= value.keys() <= _SPLIT:
        yield key, f"pd.DataFrame(**{source})"
    elif isinstance(value, dict) and _are_columns(list(value.values())):
        yield key, f"pd.DataFrame({source})" + _without_row_numbers(value)
    elif isinstance(value, dict) and len(path) < _DEEPEST:
        for name, inner in value.items():
            yield from _tables_in(inner, (*path, name))


def _are_columns(values: list[Any]) -> bool:
    if len(values) < 2 or not (_all(values, list) or _all(values, dict)):
        return False
    shapes = {len(each) if isinstance(each, list) else tuple(each) for each in values}
    inner = (v for each in values for v in (each if isinstance(each, list) else each.values()))
    return len(shapes) == 1 and not any(isinstance(v, list | dict) for v in inner)


def _without_row_numbers(value: dict[str, Any]) -> str:
    """A mapping of mappings is by column, as pandas writes it, or else by record."""
    first = next(iter(value.values()))
    if isinstance(first, list):
        return ""
    if all(key.isdigit() for key in first):
        return ".reset_index(drop=True)"
    return ".T.infer_objects().reset_index(names='key')"


def _load(recipe: Recipe, notes: Notes) -> Loaded:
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
