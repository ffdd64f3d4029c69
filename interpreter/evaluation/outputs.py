"""What counts as a right chart or file: each value must stand with its own label."""

import base64
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from itertools import permutations
from typing import NamedTuple, TypeVar

from pydantic import JsonValue, TypeAdapter, ValidationError

from interpreter.core.media import PLOTLY, is_a_chart
from interpreter.core.record import Record
from interpreter.core.results import Execution, Result
from interpreter.evaluation.expectations import Expectation
from interpreter.library.conversation import Conversation

_T = TypeVar("_T")
_TOLERANCE = 0.051  # the values may be rounded to one decimal
_TYPE_CODES = dict(zip(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"), "bBhHiIfd", strict=True))


class Month(NamedTuple):
    year: int
    month: int


Label = str | int | date | Month
Pairs = Mapping[Label, float]


class _Series(Record):
    points: list[tuple[str | None, float]]
    """A point between two ticks of an axis may have no label."""
    are_shares: bool = False


@dataclass
class Chart(Expectation):
    """A chart that reached the user, with these pairs as its bars, slices or points."""

    pairs: Pairs

    def prepare(self, conversation: Conversation) -> None:
        call_script(conversation, "watch_charts")

    def is_met(self, result: Result, question: str, conversation: Conversation) -> bool:
        shown = [file for step in result.steps for file in step.files if is_a_chart(file.mime)]
        found = [each for file in shown if file.mime == PLOTLY for each in _in_plotly(file.data)]
        if any(file.mime != PLOTLY for file in shown):
            printed = call_script(conversation, "print_charted_series").stdout
            found += _parsed(list[_Series], printed) or []
        return any(_holds(series, self.pairs) for series in found)

    def __str__(self) -> str:
        return f"a chart of {len(self.pairs)} values"


@dataclass
class Saved(Expectation):
    """A file of this name, with these pairs in two of its columns."""

    name: str
    pairs: Pairs

    def is_met(self, result: Result, question: str, conversation: Conversation) -> bool:
        if not any(file.name == self.name for step in result.steps for file in step.files):
            return False
        printed = call_script(conversation, "print_columns", self.name).stdout
        columns = _parsed(list[list[JsonValue]], printed) or []
        found = (_Series(points=_points(*two)) for two in permutations(columns, 2))
        return any(_holds(series, self.pairs) for series in found)

    def __str__(self) -> str:
        return f"{self.name} with {len(self.pairs)} rows"


def call_script(conversation: Conversation, function: str, *arguments: object) -> Execution:
    """It runs in a namespace of its own, so that the model's code cannot meet its names."""
    source = files(__package__).joinpath("sandbox_scripts.py").read_text(encoding="utf-8")
    return conversation.execute(f"exec({f'{source}{function}(*{arguments!r})'!r}, {{}})")


def _holds(series: _Series, pairs: Pairs) -> bool:
    labels = [label for label, _ in series.points]
    if len(labels) != len(pairs) or not any(labels):
        return False
    scale = sum(pairs.values()) if series.are_shares else 1

    def fits(point: tuple[str | None, float], key: Label) -> bool:
        is_named = point[0] is None or re.fullmatch(_spellings(key), point[0], re.IGNORECASE)
        return bool(is_named) and abs(point[1] * scale - pairs[key]) <= _TOLERANCE

    if None in labels:  # only their order says what those points stand for
        return all(map(fits, series.points, pairs))
    return all(any(fits(point, key) for point in series.points) for key in pairs)


def _spellings(key: Label) -> str:
    if isinstance(key, Month):
        name = f"{date(*key, 1):%b}"
        return rf"0?{key.month}(\.0)?|{key.year}-{key.month:02}\b.*|{name}[a-z]*(\W+\d+)?"
    if isinstance(key, date):
        return rf"({key.year}-)?{key:%m-%d}(\D.*)?|{key:%b}[a-z]* 0?{key.day}(\W+{key.year})?"
    return rf"{re.escape(str(key))}(\.0|\s+\(.*\))?"


def _parsed(kind: type[_T], text: str | bytes) -> _T | None:
    try:
        return TypeAdapter(kind).validate_json(text)
    except ValidationError:
        return None


def _points(labels: list[JsonValue], values: list[JsonValue]) -> list[tuple[str | None, float]]:
    """None at all unless every value is a number."""
    numbers = [value for value in values if isinstance(value, int | float)]
    return list(zip(map(str, labels), numbers, strict=True)) if len(numbers) == len(labels) else []


class _Plotly(Record):
    data: list[dict[str, JsonValue]]


def _in_plotly(figure: bytes) -> Iterator[_Series]:
    """Each trace, and all of them together, since a colour for each bar makes a trace of each."""
    together = []
    for trace in parsed.data if (parsed := _parsed(_Plotly, figure)) else []:
        axes = "yx" if trace.get("orientation") == "h" else "xy"
        keys = ("labels", "values") if trace.get("type") == "pie" else axes
        points = _points(*(_decoded(trace.get(key)) for key in keys))
        adds_up = trace.get("type") in ("bar", "pie") or trace.get("histfunc") == "sum"
        together += (points := _summed(points) if adds_up else points)
        yield _Series(points=points)
    yield _Series(points=together)


def _summed(points: list[tuple[str | None, float]]) -> list[tuple[str | None, float]]:
    totals: dict[str | None, float] = defaultdict(float)
    for label, value in points:
        totals[label] += value
    return list(totals.items())


def _decoded(values: JsonValue) -> list[JsonValue]:
    """Plotly packs an array of numbers in base64."""
    if not isinstance(values, dict):
        return values if isinstance(values, list) else []
    try:
        return list(
            array(_TYPE_CODES[str(values["dtype"])], base64.b64decode(str(values["bdata"])))
        )
    except (KeyError, ValueError):
        return []
