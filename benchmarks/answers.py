"""Scores the loop and two baselines, on the bundled tasks or on GSM8K's word problems.

    .venv/bin/python benchmarks/answers.py OUT_FOLDER
    .venv/bin/python benchmarks/answers.py OUT_FOLDER --gsm8k FILE.jsonl --first 1 --count 30

Every transcript goes into OUT_FOLDER as it ends, and a second run goes on from there. Nothing else
should use the machine meanwhile, or the times mean little.
"""

import argparse
import json
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from statistics import mean

from baselines import Baselines

from interpreter.agent.checks.figures import figures_in
from interpreter.evaluation.expectations import Expectation, Response
from interpreter.evaluation.scoring import Log, Score, attempt, through_the_loop
from interpreter.evaluation.tasks import Task, all_tasks
from interpreter.library.runtime import Runtime

_METHODS = ["one-shot", "alone", "loop"]


@dataclass
class LastNumber(Expectation):
    """GSM8K's usual rule, except that a closing "in 3 weeks" from the question is passed over."""

    value: Decimal

    def is_met(self, response: Response) -> bool:
        asked = {f.readings[0] for f in figures_in(response.question) if f.readings}
        stated = [f.readings[0] for f in figures_in(response.answer) if f.readings]
        ends = [*stated[-1:], *[number for number in stated if number not in asked][-1:]]
        return any(abs(number - self.value) < Decimal("1e-6") for number in ends)

    def __str__(self) -> str:
        return str(self.value)


def word_problems(file: Path, first: int, count: int) -> list[Task]:
    tasks = []
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        problem = json.loads(line)
        label = LastNumber(Decimal(problem["answer"].rpartition("####")[2].replace(",", "")))
        tasks.append(Task(f"gsm8k-{number}", "words", [], [problem["question"]], label, False))
    return tasks[first - 1 :][:count]


def group_of(task: Task) -> str:
    if task.kind == "words":
        return "word problems"
    return f"{'table' if task.files else 'other'} tasks, {'held out' if task.held_out else 'seen'}"


def summary(scores: list[Score]) -> str:
    return (
        f"{sum(score.right for score in scores)} of {len(scores)} right, "
        f"{mean(score.seconds for score in scores):.1f} s, "
        f"{mean(score.input_tokens for score in scores):.0f} tokens in, "
        f"{mean(score.output_tokens for score in scores):.0f} out; warned of "
        f"{sum(bool(score.warnings) for score in scores if not score.right)} wrong, "
        f"{sum(bool(score.warnings) for score in scores if score.right)} right"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--methods", nargs="+", choices=_METHODS, default=_METHODS)
    parser.add_argument("--gsm8k", type=Path, help="use this file's problems")
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seen", action="store_true", help="leave the held-out tasks out")
    arguments = parser.parse_args()
    tasks = [task for task in all_tasks() if not (arguments.seen and task.held_out)]
    if arguments.gsm8k:
        tasks = word_problems(arguments.gsm8k, arguments.first, arguments.count)
    runtime = Runtime.from_keywords({"model": arguments.model})
    baselines = Baselines(runtime)
    methods = {"one-shot": baselines.one_shot, "alone": baselines.alone, "loop": through_the_loop}
    for name in arguments.methods:
        log = Log(arguments.out / f"{name}.jsonl")
        for task in tasks:
            if task.name not in log.scores:
                log.add(attempt(task, runtime, methods[name]))
        for group in sorted(set(map(group_of, tasks))):
            scores = [log.scores[task.name] for task in tasks if group_of(task) == group]
            print(f"{name}, {group}: {summary(scores)}", flush=True)


if __name__ == "__main__":
    main()
