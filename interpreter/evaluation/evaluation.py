"""One run of the command `eval`, which can be stopped and resumed."""

import hashlib
import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from interpreter.core.errors import InputError
from interpreter.core.events import NoticeEvent
from interpreter.core.record import Record
from interpreter.evaluation.bundled import bundled_tasks
from interpreter.evaluation.comparison import Comparison, compare, wilson_interval
from interpreter.evaluation.files import content_of
from interpreter.evaluation.log import Log, Score
from interpreter.evaluation.plain import plain_loop
from interpreter.evaluation.questions import read_folders
from interpreter.evaluation.runner import Contender
from interpreter.evaluation.scoring import through_the_loop
from interpreter.evaluation.tasks import Half, Task, interleaved
from interpreter.library.runtime import Runtime
from interpreter.models.select import chosen_model
from interpreter.sandbox import image

_NOT_IN_THE_KEY = {
    *("model", "ollama_host", "api_key", "allow_cloud", "data_dir", "approve", "tools"),
    *("idle_timeout", "pool_size", "max_sandboxes"),
}


class Totals(Record):
    model: str
    right: int
    tasks: int
    interval: tuple[float, float]
    """The accuracy's 95% interval."""
    wrong_warned: int
    """How many of the wrong answers carried a warning, or were no answer at all."""
    right_warned: int
    input_tokens: int
    output_tokens: int
    seconds: float
    transcripts: Path
    scores: list[Score]


class Report(Totals):
    against: Totals | None = None
    comparison: Comparison | None = None


class Selection(NamedTuple):
    folders: Sequence[str] = ()
    """With none, the bundled tasks are taken."""
    half: Half | None = None
    limit: int | None = None


class Evaluation:
    """It takes up the scores of an earlier run with the same questions, settings and program."""

    def __init__(
        self,
        runtime: Runtime,
        selection: Selection,
        against: Sequence[str] = (),
        restart: bool = False,
    ) -> None:
        folders, half, limit = selection
        self.tasks = _tasks(folders, half)[:limit]
        if not self.tasks:
            raise InputError("The second half has no questions. Add some, or leave --half out.")
        self._folder = runtime.settings.data_dir / "evaluations"
        self._questions = _digest_of(_tasks(folders), runtime) if folders else ""
        self.notices: list[NoticeEvent] = []
        """To be shown before anything is asked, such as that prompts leave this machine."""
        self.contenders = [self._contender(runtime, ())]
        if against:
            self.contenders.append(self._contender(runtime, against))
        if len({contender.log.path for contender in self.contenders}) < len(self.contenders):
            raise InputError(
                f"--against {' '.join(against)} changes nothing that could change a score. "
                "Give another value, or `plain`."
            )
        for contender in self.contenders if restart else ():
            contender.log.set_aside()

    def report(self) -> Report:
        """Once every task is done."""
        first, *others = map(self._totals, self.contenders)
        if not others:
            return Report(**dict(first))
        comparison = compare(first.scores, others[0].scores)
        return Report(**dict(first), against=others[0], comparison=comparison)

    def _contender(self, runtime: Runtime, changes: Sequence[str]) -> Contender:
        is_plain = "plain" in changes
        settings = dict(_setting(change) for change in changes if change != "plain")
        model = (runtime := runtime.changed(**settings)).model()
        self.notices += [n for n in model.prepare(threading.Event()) if n not in self.notices]
        identity = chosen_model(runtime.settings).identity, model.capabilities
        conditions = runtime.settings.model_dump(exclude=_NOT_IN_THE_KEY)
        key = _key(identity, conditions, is_plain, self._questions)
        name = re.sub(r"[^A-Za-z0-9.]+", "-", model.name or "model")[:80]
        shown = ", ".join(change for change in changes if not change.startswith("model="))
        return Contender(
            f"{model.name} ({shown})" if shown else str(model.name),
            replace(runtime.changed(model=model.name), warns_of_remote_models=False),
            Log(self._folder / f"{name}-{key}.jsonl"),
            plain_loop if is_plain else through_the_loop,
        )

    def _totals(self, contender: Contender) -> Totals:
        scores = contender.scores(self.tasks)
        right = sum(score.right for score in scores)
        return Totals(
            model=contender.name,
            right=right,
            tasks=len(scores),
            interval=wilson_interval(right, len(scores)),
            wrong_warned=sum(score.is_warned for score in scores if not score.right),
            right_warned=sum(score.is_warned for score in scores if score.right),
            input_tokens=sum(score.input_tokens for score in scores),
            output_tokens=sum(score.output_tokens for score in scores),
            seconds=sum(score.seconds for score in scores),
            transcripts=contender.log.path,
            scores=scores,
        )


def _tasks(folders: Sequence[str], half: Half | None = None) -> list[Task]:
    return read_folders(folders, half) if folders else interleaved(bundled_tasks(), half)


def _setting(change: str) -> tuple[str, str]:
    name, equals, value = change.partition("=")
    if not (equals and value):
        raise InputError("--against takes `plain`, or a setting such as strategy=fenced.")
    if (name := name.strip().replace("-", "_")) == "api_key":
        raise InputError(
            "--against does not take api_key, since other users can see a command line. "
            "Set INTERPRETER_API_KEY."
        )
    return name, value


def _digest_of(tasks: list[Task], runtime: Runtime) -> str:
    """It leaves out where the folders are, and in which order they were given."""
    files = {file for task in tasks for file in task.files}
    digests = {file: hashlib.sha256(content_of(file, runtime)).digest() for file in files}
    described = sorted(
        repr((task._replace(files=()), [(Path(file).name, digests[file]) for file in task.files]))
        for task in tasks
    )
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _key(*conditions: object) -> str:
    """Any change to the program or the sandbox may change a score, so their sources count too."""
    digest = hashlib.sha256(repr((conditions, image.marker())).encode())
    for source in sorted(Path(__file__).parent.parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:10]
