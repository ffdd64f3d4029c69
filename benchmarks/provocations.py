"""Brings into play the hints that clean tables and a careful model seldom call for."""

import csv
import re
from collections.abc import Generator, Sequence
from pathlib import Path

from interpreter.agent.parsing.reply import Replying
from interpreter.agent.strategies.guided.strategy import Guided
from interpreter.core.cards import tables_of
from interpreter.core.turns import Turn
from interpreter.evaluation.tasks import Task
from interpreter.models.base import Chunk

_DECIMAL = re.compile(r"-?\d+\.\d+")


def with_semicolons(task: Task, folder: Path) -> Task:
    """With its table saved as Excel does in much of Europe."""
    (source,) = map(Path, task.files)
    target = folder / task.name / source.name
    target.parent.mkdir(parents=True, exist_ok=True)
    with source.open(encoding="utf-8", newline="") as old:
        rows = [list(map(_with_a_decimal_comma, row)) for row in csv.reader(old)]
    with target.open("w", encoding="utf-8", newline="") as new:
        csv.writer(new, delimiter=";").writerows(rows)
    return task._replace(files=[target])


def misspell_a_column() -> None:
    """From now on, the first column in a question's first block is written in the wrong case."""
    read = Guided.read

    def slipping(
        self: Guided, turns: Sequence[Turn], chunks: Generator[Chunk, None, None]
    ) -> Replying:
        reply = yield from read(self, turns, chunks)
        if not reply.block or turns[-1].steps:
            return reply
        tables = tables_of(turn.card for turn in turns if turn.card)
        code, names = reply.block.code, [repr(name) for each in tables for name in each.columns]
        name = min((name for name in names if name in code), key=code.index, default="")
        code = code.replace(name, name.title() if name.islower() else name.lower())
        return reply._replace(block=reply.block.model_copy(update={"code": code}))

    Guided.read = slipping  # type: ignore[method-assign]


def _with_a_decimal_comma(cell: str) -> str:
    return cell.replace(".", ",") if _DECIMAL.fullmatch(cell) else cell
