"""One run of all the tasks, which can be stopped and resumed."""

import hashlib
import re
from pathlib import Path

from interpreter.core.record import Record
from interpreter.evaluation.scoring import Log, Score, attempt
from interpreter.evaluation.tasks import Task, all_tasks
from interpreter.library.runtime import Runtime
from interpreter.models.ollama.catalog import choose

_WITHOUT_EFFECT = {
    *("model", "ollama_host", "allow_cloud", "data_dir", "approve"),
    *("idle_timeout", "pool_size", "max_sandboxes"),
}


class Report(Record):
    model: str
    right: int
    tasks: int
    input_tokens: int
    output_tokens: int
    seconds: float
    transcripts: Path
    scores: list[Score]


class Evaluation:
    """It takes up the scores of an earlier run with the same model, settings and program."""

    def __init__(self, runtime: Runtime, limit: int | None, restart: bool) -> None:
        choice = choose(settings := runtime.settings)
        self.model, self._runtime = choice.name, runtime.changed(model=choice.name)
        self.tasks = all_tasks()[:limit]
        key = _key(choice.digest, settings.model_dump(exclude=_WITHOUT_EFFECT))
        name = re.sub(r"[^A-Za-z0-9.]+", "-", self.model)[:80]
        self._log = Log(settings.data_dir / "evaluations" / f"{name}-{key}.jsonl")
        if restart:
            self._log.set_aside()

    def is_done(self, task: Task) -> bool:
        return task.name in self._log.scores

    def score(self, task: Task) -> Score:
        if not self.is_done(task):
            self._log.add(attempt(task, self._runtime))
        return self._log.scores[task.name]

    def report(self) -> Report:
        scores = [self.score(task) for task in self.tasks]
        return Report(
            model=self.model,
            right=sum(score.right for score in scores),
            tasks=len(scores),
            input_tokens=sum(score.input_tokens for score in scores),
            output_tokens=sum(score.output_tokens for score in scores),
            seconds=sum(score.seconds for score in scores),
            transcripts=self._log.path,
            scores=scores,
        )


def _key(*conditions: object) -> str:
    """Any change to the program may change a score, so its source counts too."""
    digest = hashlib.sha256(repr(conditions).encode())
    for source in sorted(Path(__file__).parent.parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:10]
