"""One run of all the tasks, which can be stopped and resumed."""

import hashlib
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from interpreter.core.events import NoticeEvent
from interpreter.core.record import Record
from interpreter.core.settings import load_settings
from interpreter.evaluation.score_log import Log
from interpreter.evaluation.scoring import Score, attempt
from interpreter.evaluation.tasks import Task, all_tasks
from interpreter.models.ollama.driver import OllamaModel
from interpreter.sandbox.provider import DockerProvider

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

    def __init__(self, settings: dict[str, Any], limit: int | None, restart: bool) -> None:
        self._loaded = load_settings(settings)
        model = OllamaModel(self._loaded)
        list(model.prepare())
        self.model = model.choice.name
        self.tasks = all_tasks()[:limit]
        self._settings = settings | {"model": self.model}
        key = _key(model.choice.digest, self._loaded.model_dump(exclude=_WITHOUT_EFFECT))
        name = re.sub(r"[^A-Za-z0-9.]+", "-", self.model)[:80]
        self._log = Log(self._loaded.data_dir / "evaluations" / f"{name}-{key}.jsonl")
        if restart:
            self._log.set_aside()

    def prepare(self) -> Iterator[NoticeEvent]:
        """So that a first build of the image is not counted as the model's time."""
        with closing(DockerProvider(self._loaded)) as provider:
            yield from provider.prepare(threading.Event())

    def is_done(self, task: Task) -> bool:
        return task.name in self._log.scores

    def score(self, task: Task) -> Score:
        if not self.is_done(task):
            self._log.add(attempt(task, self._settings))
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
