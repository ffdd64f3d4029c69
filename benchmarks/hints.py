"""Removes each family of hints in turn, on the questions for which it came into play.

    .venv/bin/python benchmarks/hints.py OUT_FOLDER QUESTIONS_FOLDER... --jobs 8

It asks the first half of the questions, of the model that the settings name. Scores go into
OUT_FOLDER as they come, and a second run goes on from there.
"""

import argparse
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import provocations

from interpreter.agent import feedback
from interpreter.agent.strategies.guided import prompts, strategy
from interpreter.evaluation.comparison import compare
from interpreter.evaluation.log import Log
from interpreter.evaluation.questions import read_folders
from interpreter.evaluation.scoring import attempt
from interpreter.evaluation.tasks import Task
from interpreter.library.runtime import Runtime
from interpreter.workspace import workspace

_FAMILIES = "examples", "clues", "word-problems", "error-hints", "stand-in"
_removed: ContextVar[str] = ContextVar("removed")
_in_play: ContextVar[set[str]] = ContextVar("in_play")


def _switch(owner: object, name: str, family: str, without: Callable[..., object]) -> None:
    """Replace a function with one that can do without the family, and notes when that matters."""
    original = getattr(owner, name)

    def switched(*arguments: Any) -> object:
        helped, plain = original(*arguments), without(*arguments)
        if helped != plain:
            _in_play.get().add(family)
        return plain if _removed.get() == family else helped

    setattr(owner, name, switched)


def _install_switches() -> None:
    error_in = feedback._error_in
    last_line = re.compile(r"(?ms)\A.*?^[\w.]*(?:Error|Exception)\b[^\n]*")

    def bare_error(execution: Any) -> str:
        found = last_line.match(error := error_in(execution))
        return found[0] if found else error

    _switch(prompts, "examples", "examples", list)
    _switch(strategy, "with_clues", "clues", lambda prompt, files: prompt)
    _switch(strategy, "is_word_problem", "word-problems", lambda prompt: False)
    _switch(feedback, "_advice", "error-hints", lambda steps, files: [])
    _switch(feedback, "_error_in", "error-hints", bare_error)
    _switch(workspace, "_is_sure", "may-stand-in", lambda use, card: None)


def _ask(task: Task, runtime: Runtime, logs: dict[str, Log], out: Path) -> None:
    noted = out / "in-play" / task.name
    _in_play.set(in_play := set[str]())
    _removed.set("")
    if task.name not in logs["all"].scores and (score := attempt(task, runtime)):
        in_play |= {"stand-in" for step in score.steps if step.read_as_attached}
        noted.write_text(" ".join(in_play), encoding="utf-8")
        logs["all"].add(score)
    for family in set(noted.read_text(encoding="utf-8").split()) & logs.keys():
        _removed.set("may-stand-in" if family == "stand-in" else family)
        if task.name not in logs[family].scores and (score := attempt(task, runtime)):
            logs[family].add(score)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--families", nargs="+", choices=_FAMILIES, default=_FAMILIES)
    parser.add_argument("--semicolons", action="store_true", help="save the tables with them")
    parser.add_argument("--misspell", action="store_true", help="a column in the first block")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    tasks, out = read_folders(arguments.questions, "first")[: arguments.limit], arguments.out
    runtime = Runtime.from_keywords({"strategy": "guided", "max_sandboxes": arguments.jobs})
    logs = {name: Log(out / f"{name}.jsonl") for name in ("all", *arguments.families)}
    (out / "in-play").mkdir(exist_ok=True)
    if arguments.semicolons:
        tasks = [provocations.with_semicolons(task, out / "tables") for task in tasks]
    if arguments.misspell:
        provocations.misspell_a_column()
    _install_switches()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(lambda task: _ask(task, runtime, logs, out), tasks))
    for family in arguments.families:
        if without := list(logs[family].scores.values()):
            helped = [logs["all"].scores[score.task] for score in without]
            right = [sum(score.right for score in each) for each in (helped, without)]
            print(f"{family}: {right[0]} with, {right[1]} without, of {len(without)}")
            print(f"  {compare(helped, without)}")


if __name__ == "__main__":
    main()
