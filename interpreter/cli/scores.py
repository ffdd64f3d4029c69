"""Runs an evaluation in view of the user, and prints its report."""

import logging
from contextlib import closing
from itertools import groupby

from rich.table import Table
from rich.text import Text

import interpreter
from interpreter.cli import terminal
from interpreter.cli.display import Display
from interpreter.evaluation.comparison import Comparison, wilson_interval
from interpreter.evaluation.evaluation import Evaluation, Report, Totals
from interpreter.evaluation.log import Score
from interpreter.evaluation.runner import run


def evaluate(evaluation: Evaluation, jobs: int) -> Report:
    logging.getLogger("interpreter").setLevel(logging.ERROR)  # a task's warnings are in its score
    tasks, contenders = evaluation.tasks, evaluation.contenders
    total, done = len(tasks) * len(contenders), sum(len(c.scores(tasks)) for c in contenders)
    names = " against ".join(contender.name for contender in contenders)
    resuming = f" Done earlier: {done}; --restart starts over." if done else ""
    terminal.tell(f"Scoring {names} on {len(tasks)} task{'s' * (len(tasks) != 1)}.{resuming}")
    terminal.tell("If it is stopped, the same command goes on from there.")
    with Display() as display, closing(run(tasks, contenders, jobs)) as scores:
        for notice in evaluation.notices:
            display.show(notice)
        for contender in contenders:
            for notice in contender.runtime.build_image():  # or it would count as the model's time
                display.show(notice)
        display.show(interpreter.NoticeEvent(kind="progress", text="Working"))
        for number, (contender, score) in enumerate(scores, done + 1):
            who = f", {contender.name}" if len(contenders) > 1 else ""
            verdict = "right" if score.right else f"wrong (expected {score.expected})"
            text = f"{number}/{total} {score.task}{who}: {verdict}, {score.seconds:.0f} s"
            display.show(interpreter.NoticeEvent(text=text))
    return evaluation.report()


def print_report(report: Report) -> None:
    console = terminal.standard_output()

    def say(text: str) -> None:
        console.print(Text(terminal.harmless(text)), soft_wrap=True)

    for totals in filter(None, (report, report.against)):
        console.print(_table(totals.scores))
        say(f"\n{_summary(totals)}\nThe transcripts are in {totals.transcripts}\n")
    say("Tokens and seconds are means for a task.")
    if report.against and report.comparison:
        say(_verdict(report.comparison, report.model, report.against.model))


def _table(scores: list[Score]) -> Table:
    table = terminal.plain_table()
    table.add_column("Kind")
    for heading in ("Right", "Accuracy", "95% interval", "Tokens in", "Tokens out", "Seconds"):
        table.add_column(heading, justify="right")
    by_kind = sorted(scores, key=lambda score: score.kind)
    for kind, group in groupby(by_kind, lambda score: score.kind):
        table.add_row(Text(terminal.harmless(kind)), *_cells(list(group)))
    table.add_row("all", *_cells(scores), style="bold")
    return table


def _cells(scores: list[Score]) -> list[str]:
    right, count = sum(score.right for score in scores), len(scores)
    return [
        f"{right} of {count}",
        f"{right / count:.0%}",
        "{:.0%} to {:.0%}".format(*wilson_interval(right, count)),
        f"{sum(score.input_tokens for score in scores) / count:,.0f}",
        f"{sum(score.output_tokens for score in scores) / count:,.0f}",
        f"{sum(score.seconds for score in scores) / count:.1f}",
    ]


def _summary(totals: Totals) -> str:
    right, wrong = totals.right, totals.tasks - totals.right
    shares = [
        (wrong, "wrong", totals.wrong_warned, "a warning or no answer"),
        (right, "right", totals.right_warned, "a warning"),
    ]
    return f"{totals.model} got {right} of {totals.tasks} right." + "".join(
        f" Of the {count} {verdict}, {warned} had {what} ({warned / count:.0%})."
        for count, verdict, warned, what in shares
        if count
    )


def _verdict(comparison: Comparison, first: str, second: str) -> str:
    low, high = (100 * end for end in comparison.interval)
    return (
        f"Only {first} was right on {comparison.only_first}, "
        f"and only {second} on {comparison.only_second}.\n"
        f"The difference is {100 * comparison.difference:+.0f} points "
        f"(95% interval {low:+.0f} to {high:+.0f}; sign test p = {comparison.p_value:.2g})."
        + (" That could be chance." if comparison.p_value >= 0.05 else "")
    )
