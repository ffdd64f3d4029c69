"""Puts many tasks to one or more contenders, several at once, and logs each score."""

import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from interpreter.evaluation.log import Log, Score
from interpreter.evaluation.scoring import Method, attempt, through_the_loop
from interpreter.evaluation.tasks import Task
from interpreter.library.runtime import Runtime


class Contender(NamedTuple):
    name: str
    runtime: Runtime
    log: Log
    method: Method = through_the_loop

    def scores(self, tasks: Sequence[Task]) -> list[Score]:
        return [self.log.scores[task.name] for task in tasks if task.name in self.log.scores]


def run(
    tasks: Sequence[Task], contenders: Sequence[Contender], jobs: int = 1
) -> Generator[tuple[Contender, Score], None, None]:
    """Yield each score that the logs lack, as it comes. An error, or closing, stops the rest."""
    cancel = threading.Event()

    def ask(task: Task, contender: Contender) -> Score | None:
        if cancel.is_set():
            return None
        try:
            if score := attempt(task, contender.runtime, contender.method, cancel):
                contender.log.add(score)
        except BaseException:
            cancel.set()
            raise
        return score

    with ThreadPoolExecutor(jobs, "evaluation") as pool:
        try:
            asked = {
                pool.submit(ask, task, contender): contender
                for number, task in enumerate(tasks)
                # They take turns to go first, since the next finds the server's cache warm.
                for contender in (reversed(contenders) if number % 2 else contenders)
                if task.name not in contender.log.scores
            }
            for done in as_completed(asked):
                if score := done.result():
                    yield asked[done], score
        finally:
            cancel.set()


def score_all(
    tasks: Sequence[Task],
    runtime: Runtime,
    path: Path,
    method: Method = through_the_loop,
    jobs: int = 1,
) -> list[Score]:
    """In the order of the tasks. Those that the log at `path` has are not asked again."""
    contender = Contender(path.stem, runtime, Log(path), method)
    list(run(tasks, [contender], jobs))
    return contender.scores(tasks)
