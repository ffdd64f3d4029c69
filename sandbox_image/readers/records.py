"""Reads the tables in a JSON or JSON Lines file."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from . import source, tables
from .errors import UnreadableError, blaming_the_file, check_size, check_table_count
from .plan import Call, Loaded, ReadAs, Reading
from .text import TextFile

_DEEPEST = 3
_SPLIT = {"columns", "data", "index"}  # the keys of pandas's orient="split"
# What people leave in JSON, outside its strings: comments, a code fence, and a last comma.
_HANDWRITTEN = r'("(?:\\.|[^"\\\n])*+"?)|//.*|/\*.*?\*/|```.*|,(?=\s*+[\]}])'
_BY_LINE = "pd.json_normalize([json.loads(line) for line in _file if line.strip()])"


def begins_with_one(sample: str) -> bool:
    try:
        return isinstance(json.loads(sample.lstrip().partition("\n")[0]), dict)
    except (ValueError, RecursionError):
        return False


def read(text: TextFile, read_as: ReadAs, by_line: bool) -> Reading:
    content, opening = "".join(text.pieces()), f"import json\n{text.opening()}"
    with blaming_the_file():  # such as lists that are nested without end
        try:
            found = _calls(content, by_line)
        except UnreadableError:
            content = re.sub(_HANDWRITTEN, r"\1", content)
            cleaning = rf"_file = io.StringIO(re.sub({_HANDWRITTEN!r}, r'\1', _file.read()))"
            found, opening = _calls(content, by_line), f"import io, re\n{opening}{cleaning}\n    "
    if not found:
        return Reading(notes=["It is JSON, but holds no list of records."])
    check_table_count(len(found))
    parser = _Parser(content)
    return Reading([_load(opening, parser, key, call, read_as) for key, call in found])


def _calls(content: str, by_line: bool) -> list[tuple[str | None, str]]:
    """For each table, its key and the expression that makes it."""
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        if not by_line and error.msg != "Extra data":
            raise _damaged(error.lineno, error) from None
    else:
        if not (by_line and isinstance(document, dict)) or "\n" in content.strip():
            return list(_tables_in(document, ()))
    for number, line in enumerate(io.StringIO(content, newline=None), 1):
        try:
            if line.strip() and not isinstance(json.loads(line), dict):
                return []
        except json.JSONDecodeError as error:
            raise _damaged(number, error) from None
    return [(None, _BY_LINE)]


class _Parser:
    """It stands for the module `json`, so that a file of many tables is parsed only once."""

    loads = staticmethod(json.loads)

    def __init__(self, content: str) -> None:
        self._content = content
        self._documents: dict[Any, Any] = {}

    def load(self, _file: object, parse_int: Any = None) -> Any:
        if parse_int not in self._documents:
            self._documents[parse_int] = json.loads(self._content, parse_int=parse_int)
        return self._documents[parse_int]

    def evaluate(self, expression: str) -> Any:
        lines = io.StringIO(self._content, newline=None) if "json.loads" in expression else None
        with blaming_the_file():
            return eval(expression, {"json": self, "pd": pd, "_file": lines})


def _load(opening: str, parser: _Parser, key: str | None, call: str, read_as: ReadAs) -> Loaded:
    frame = parser.evaluate(call)
    if (frame.select_dtypes(float).abs() >= 2**53).any(axis=None):  # long IDs, beside a null
        call = re.sub(r"(json\.loads?\(\w+)", r"\1, parse_int=str", call, count=1)
        frame = parser.evaluate(call)
    check_size(*frame.shape)
    function, _, rest = call.partition("(")
    arguments, _, suffix = rest.rpartition(")")
    cells = Call(function, arguments, {}, opening, suffix)
    plan = tables.plan_records(frame, cells, read_as.for_sheet(key))
    plan.sheet = key
    return Loaded(plan, source.from_cells(plan, frame))


def _tables_in(value: Any, path: tuple[str | int, ...]) -> Iterator[tuple[str | None, str]]:
    source = "json.load(_file)" + "".join(f"[{step!r}]" for step in path)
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


def _all(values: list[Any], kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _damaged(line: int, error: json.JSONDecodeError) -> UnreadableError:
    return UnreadableError(
        f"Line {line:,} is not valid JSON ({error.msg}), or the file is cut off. "
        "Correct it, or export it again."
    )
