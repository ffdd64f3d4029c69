"""Finds the line that a figure in an answer was taken from."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from interpreter.agent import cards
from interpreter.agent.checks.figures import Figure
from interpreter.agent.checks.scales import scaled_figures_in
from interpreter.agent.checks.tracing import Sources, only_claims
from interpreter.core.limits import OUTPUT_BYTES
from interpreter.core.screen import as_shown
from interpreter.core.text import shorten
from interpreter.core.turns import Step, Turn

_WORD = re.compile(r"[^\W\d_]{2,}")
_MOST_LINES = 50_000


class Text(NamedTuple):
    kind: Literal["output", "table", "question", "card", "code"]
    lines: list[str]
    turn: Turn
    step: Step | None = None

    @property
    def step_number(self) -> int:
        return next((n for n, each in enumerate(self.turn.steps, 1) if each is self.step), 0)


class Origin(NamedTuple):
    text: Text
    line: int
    """Its place among the text's lines."""
    is_exact: bool
    """If not, the answer has rounded or scaled it."""
    others: int
    """How many more lines of that text have the figure."""


def figures_of(answer: str) -> list[Figure]:
    return list(scaled_figures_in(only_claims(answer)))


def origin_of(before: str, written: str, after: str, turns: Sequence[Turn]) -> Origin | None:
    """The last turn has the answer, in which those words stand around the figure.

    Of several lines, the best has the nearest of those words, and then the very figure.
    """
    if not (found_figures := figures_of(written)):
        return None
    sentence, figure = before + written + after, found_figures[0]._replace(start=len(before))
    sources, weights, lines_left = Sources(), _weights(before, after), _MOST_LINES
    sources.add_words(turns[-1].prompt)
    for texts in _likeliest_first(turns):
        found: list[tuple[tuple[float, bool], Origin]] = []
        for text in texts if lines_left > 0 else ():
            lines_left -= len(text.lines)
            places = [
                at for at, line in enumerate(text.lines) if sources.is_in(figure, sentence, line)
            ]
            for at in reversed(places):
                words = {*_WORD.findall(text.lines[at].casefold())}
                score = sum(weight for word, weight in weights.items() if word in words)
                is_exact = _has_exactly(text.lines[at], figure)
                found.append(((score, is_exact), Origin(text, at, is_exact, len(places) - 1)))
        if found:
            return max(found, key=lambda each: each[0])[1]
    return None


def _weights(before: str, after: str) -> dict[str, float]:
    """By how near each word stands. A label more often comes first."""
    earlier, later = (_WORD.findall(text.casefold()) for text in (before, after))
    weights = {word: 1 / (at + 1.5) for at, word in reversed([*enumerate(later)])}
    return weights | {word: 1 / (len(earlier) - at) for at, word in enumerate(earlier)}


def _has_exactly(line: str, figure: Figure) -> bool:
    return any({*each.readings[:1]} & {*figure.readings} for each in scaled_figures_in(line))


def _likeliest_first(turns: Sequence[Turn]) -> Iterator[list[Text]]:
    """Groups of texts that are about as likely, each with the latest first."""
    *earlier, question = turns
    yield _shown_in(question, "output")
    yield _shown_in(question, "table")
    yield [Text("question", question.prompt.splitlines(), question)]
    for turn in reversed(earlier):
        yield _shown_in(turn, "output") + _shown_in(turn, "table")
    for turn in reversed(turns):
        yield [Text("question", turn.prompt.splitlines(), turn)]
        for card in turn.cards:
            said = cards.for_model(card, scale=cards.LARGEST_SCALE)
            yield [Text("card", said.splitlines(), turn)]
    for turn in reversed(turns):
        yield [Text("code", s.code.splitlines(), turn, s) for s in reversed(turn.finished_steps)]


def _shown_in(turn: Turn, kind: Literal["output", "table"]) -> list[Text]:
    lines_of = _output_of if kind == "output" else _tables_of
    steps = reversed(turn.finished_steps)
    return [Text(kind, lines, turn, step) for step in steps for lines in lines_of(step)]


def _output_of(step: Step) -> list[list[str]]:
    done = step.result
    texts = done.stdout, done.value or "", done.stderr if done.status == "ok" else ""
    return [as_shown(shorten(text, OUTPUT_BYTES)).splitlines() for text in texts]


def _tables_of(step: Step) -> list[list[str]]:
    return [
        [
            " | ".join(table.columns),
            *(" | ".join("" if cell is None else str(cell) for cell in row) for row in table.rows),
            f"({table.total_rows} rows, {table.total_columns} columns)",
        ]
        for table in step.result.tables
    ]
