"""What counts as a right answer."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from importlib.resources import files
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from interpreter.agent.checks.figures import figures_in, rounds_to
from interpreter.core.languages import Language
from interpreter.core.media import is_a_chart
from interpreter.core.results import Execution
from interpreter.library.conversation import Conversation

_SERIES = TypeAdapter(list[list[float]])


class Response(NamedTuple):
    question: str
    answer: str
    steps: list[Execution]
    conversation: Conversation


class Expectation:
    def prepare(self, conversation: Conversation) -> None:
        """Get the sandbox ready to be examined. The model is not told."""

    def is_met(self, response: Response) -> bool:
        raise NotImplementedError


@dataclass
class Number(Expectation):
    """Among the answer's first two figures, or its last, so that listing everything cannot pass."""

    value: float
    language: Language | None = None

    def is_met(self, response: Response) -> bool:
        ran = {step.language for step in response.steps if step.status == "ok"}
        if self.language and self.language not in ran:
            return False
        asked = {figure.text for figure in figures_in(response.question)}
        stated = [f.readings[0] for f in figures_in(response.answer) if f.readings]
        new = [
            f.readings[0] for f in figures_in(response.answer) if f.readings and f.text not in asked
        ]
        return any(map(self._is, [*new[:2], *new[-1:], *stated[-1:]]))

    def _is(self, shown: Decimal) -> bool:
        value = Decimal(str(round(self.value, 9)))
        if value == value.to_integral_value():
            return abs(shown - value) < Decimal("1e-6")
        is_close = math.isclose(shown, value, rel_tol=0.005)
        return math.isclose(shown, value, rel_tol=1e-8) or (is_close and rounds_to(value, shown))

    def __str__(self) -> str:
        return f"{self.value:,.3f}".rstrip("0").rstrip(".")


@dataclass
class Name(Expectation):
    """Named before any of its rivals. In a list of them all, that means that it is on top."""

    name: str
    rivals: Iterable[str] = ()

    def is_met(self, response: Response) -> bool:
        names = "|".join(map(re.escape, [self.name, *self.rivals]))
        first = re.search(rf"\b({names})\b", response.answer, re.IGNORECASE)
        return first is not None and first[0].lower() == self.name.lower()

    def __str__(self) -> str:
        return self.name


@dataclass
class Day(Expectation):
    day: date

    def is_met(self, response: Response) -> bool:
        day, month = f"0?{self.day.day}(st|nd|rd|th)?", f"{self.day:%b}[a-z]*"
        in_words = rf"({day} (of )?{month}|{month} {day}),? {self.day.year}"
        return bool(re.search(rf"\b({self.day}|{in_words})", response.answer))

    def __str__(self) -> str:
        return str(self.day)


@dataclass
class Chart(Expectation):
    """A chart that reached the user, with these values as its bars or as a line."""

    values: Sequence[float]

    def prepare(self, conversation: Conversation) -> None:
        call_script(conversation, "watch_charts")

    def is_met(self, response: Response) -> bool:
        shown = any(is_a_chart(file.mime) for step in response.steps for file in step.files)
        return shown and _has(
            self.values, call_script(response.conversation, "print_charted_series")
        )

    def __str__(self) -> str:
        return f"a chart of {len(self.values)} values"


@dataclass
class Saved(Expectation):
    """A file of this name, with these values as one of its columns."""

    name: str
    values: Sequence[float]

    def is_met(self, response: Response) -> bool:
        made = any(file.name == self.name for step in response.steps for file in step.files)
        return made and _has(
            self.values, call_script(response.conversation, "print_columns", self.name)
        )

    def __str__(self) -> str:
        return f"{self.name} with {len(self.values)} rows"


def call_script(conversation: Conversation, function: str, *arguments: object) -> Execution:
    """It runs in a namespace of its own, so that the model's code cannot meet its names."""
    source = files(__package__).joinpath("sandbox_scripts.py").read_text(encoding="utf-8")
    return conversation.execute(f"exec({f'{source}{function}(*{arguments!r})'!r}, {{}})")


def _has(values: Sequence[float], printed: Execution) -> bool:
    try:
        found = _SERIES.validate_json(printed.stdout)
    except ValidationError:
        return False
    return any(
        len(series) == len(values)
        and all(abs(a - b) <= 0.051 for a, b in zip(sorted(series), sorted(values), strict=True))
        for series in found
    )
