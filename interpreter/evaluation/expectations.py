"""What counts as a right answer in words. A saved answer can be scored again with `accepts`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from interpreter.agent.checks.figures import rounds_to
from interpreter.core.languages import Language
from interpreter.core.results import Result
from interpreter.evaluation import claims
from interpreter.evaluation.answer_line import answer_line, request
from interpreter.library.conversation import Conversation

_NOISE = Decimal("1e-6")


class Expectation:
    def prompt_for(self, question: str) -> str:
        return question

    def prepare(self, conversation: Conversation) -> None:
        """Get the sandbox ready to be examined. The model is not told."""

    def is_met(self, result: Result, question: str, conversation: Conversation) -> bool:
        raise NotImplementedError


class Answer(Expectation):
    """It is judged by the reply's answer line."""

    def prompt_for(self, question: str) -> str:
        return f"{question}\n\n{request()}"

    def is_met(self, result: Result, question: str, conversation: Conversation) -> bool:
        return self.accepts(result.answer, question)

    def accepts(self, reply: str, question: str = "") -> bool:
        raise NotImplementedError


@dataclass
class Number(Answer):
    value: float | Decimal
    language: Language | None = None
    tolerance: Decimal | None = None
    """With none, a value that is not whole may be rounded by up to 0.5%."""

    def is_met(self, result: Result, question: str, conversation: Conversation) -> bool:
        ran = {step.language for step in result.steps if step.status == "ok"}
        return self.language in (None, *ran) and self.accepts(result.answer, question)

    def accepts(self, reply: str, question: str = "") -> bool:
        shown, value = claims.final_number(answer_line(reply), question), Decimal(str(self.value))
        if shown is None:
            return False
        if abs(shown - value) <= (self.tolerance or 0) + _NOISE:
            return True
        may_be_rounded = self.tolerance is None and abs(value - round(value)) > _NOISE
        return (
            may_be_rounded and math.isclose(shown, value, rel_tol=0.005) and rounds_to(value, shown)
        )

    def __str__(self) -> str:
        return f"{self.value:,.6f}".rstrip("0").rstrip(".")


@dataclass
class Numbers(Answer):
    """Named values, all of which must be given. A single one is asked for without its name."""

    values: Mapping[str, Decimal]
    tolerance: Decimal

    def prompt_for(self, question: str) -> str:
        return f"{question}\n\n{request(list(self.values) if len(self.values) > 1 else ())}"

    def accepts(self, reply: str, question: str = "") -> bool:
        line = answer_line(reply, len(self.values))
        shown = claims.named_numbers(line, list(self.values), question)
        return all(
            name in shown and abs(shown[name] - value) <= self.tolerance + _NOISE
            for name, value in self.values.items()
        )

    def __str__(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.values.items())


@dataclass
class Name(Answer):
    name: str
    rivals: Sequence[str] = ()
    """All the other candidates, if they are known."""

    def accepts(self, reply: str, question: str = "") -> bool:
        line = answer_line(reply)
        if self.rivals:
            return claims.final_name(line, [self.name, *self.rivals]) == self.name.lower()
        return claims.gives_name(line, self.name, question)

    def __str__(self) -> str:
        return self.name


@dataclass
class Day(Answer):
    day: date

    def accepts(self, reply: str, question: str = "") -> bool:
        return claims.final_day(answer_line(reply)) == self.day

    def __str__(self) -> str:
        return str(self.day)
