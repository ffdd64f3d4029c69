"""Runs an evaluation in view of the user, and prints its report."""

import logging
from itertools import groupby

from rich.text import Text

import interpreter
from interpreter.cli import terminal
from interpreter.cli.display import Display
from interpreter.evaluation.evaluation import Evaluation, Report
from interpreter.evaluation.scoring import Score
from interpreter.library.runtime import Runtime


def evaluate(runtime: Runtime, limit: int | None, restart: bool) -> Report:
    evaluation = Evaluation(runtime, limit, restart)
    logging.getLogger("interpreter").setLevel(logging.ERROR)  # a task's warnings are in its score
    total, done = len(evaluation.tasks), sum(map(evaluation.is_done, evaluation.tasks))
    resuming = f" Done earlier: {done}; --restart starts over." if done else ""
    terminal.tell(f"Scoring {evaluation.model} on {total} task{'s' * (total != 1)}.{resuming}")
    terminal.tell("Ctrl-C stops it, and the same command goes on from there.")
    with Display() as display:
        for notice in runtime.build_image():  # or it would count as the model's time
            display.show(notice)
    for number, task in enumerate(evaluation.tasks, 1):
        with Display() as display:
            place = f"{number}/{total} {task.name}"
            display.show(interpreter.NoticeEvent(kind="progress", text=place))
            score = evaluation.score(task)
        verdict = "right" if score.right else f"wrong (expected {score.expected})"
        terminal.tell(f"{place}: {verdict}, {score.seconds:.0f} s")
    return evaluation.report()


def print_report(report: Report) -> None:
    table = terminal.plain_table()
    table.add_column("Kind")
    for heading in ("Right", "Accuracy", "Tokens in", "Tokens out", "Seconds"):
        table.add_column(heading, justify="right")
    by_kind = sorted(report.scores, key=lambda score: score.kind)
    for kind, scores in groupby(by_kind, lambda score: score.kind):
        table.add_row(kind, *_cells(list(scores)))
    table.add_row("all", *_cells(report.scores), style="bold")
    wrong = [score for score in report.scores if not score.right]
    flagged = sum(bool(score.warnings) or score.stop_reason != "answered" for score in wrong)
    lines = [
        "Tokens and seconds are means for a task.",
        f"{report.model} got {report.right} of {report.tasks} right."
        + (f" Of the {len(wrong)} wrong, {flagged} had a warning or no answer." if wrong else ""),
        f"The transcripts are in {report.transcripts}",
    ]
    console = terminal.standard_output()
    console.print(table)
    console.print(Text(terminal.harmless("\n" + "\n".join(lines))), soft_wrap=True)


def _cells(scores: list[Score]) -> list[str]:
    right, count = sum(score.right for score in scores), len(scores)
    return [
        f"{right} of {count}",
        f"{right / count:.0%}",
        f"{sum(score.input_tokens for score in scores) / count:,.0f}",
        f"{sum(score.output_tokens for score in scores) / count:,.0f}",
        f"{sum(score.seconds for score in scores) / count:.1f}",
    ]
