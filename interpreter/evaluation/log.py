"""The scores of a run, on disk. Every release's files must stay readable, so only add fields."""

import contextlib
import threading
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from interpreter.core.errors import InputError
from interpreter.core.filenames import first_free
from interpreter.core.record import Record
from interpreter.core.results import StopReason


class Step(Record):
    code: str
    output: str
    read_as_attached: list[str] = []


class Score(Record):
    format: Literal[1] = 1
    task: str
    kind: str
    question: str
    """Without the request for an answer line."""
    expected: str
    right: bool
    answer: str
    warnings: list[str]
    stop_reason: StopReason
    steps: list[Step]
    input_tokens: int
    output_tokens: int
    seconds: float
    model_seconds: float = 0.0
    sandbox_seconds: float = 0.0

    @property
    def is_warned(self) -> bool:
        return bool(self.warnings) or self.stop_reason != "answered"


class Log:
    """Keeps each score as it comes, a line of JSON each, so that a long run can be resumed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.scores: dict[str, Score] = {}
        """By task. A task that was done again has its last score."""
        self._lock = threading.Lock()
        for line in self._append("").splitlines():
            with contextlib.suppress(ValidationError):  # a line that a power cut left unfinished
                score = Score.model_validate_json(line)
                self.scores[score.task] = score

    def add(self, score: Score) -> None:
        with self._lock:
            self._append(f"{score.model_dump_json()}\n")
            self.scores[score.task] = score

    def set_aside(self) -> None:
        """Start empty. The scores so far may have taken hours, so they get another name."""
        if self.scores:
            name = first_free(self.path.name, lambda name: self.path.with_name(name).exists())
            self.path.rename(self.path.with_name(name))
            self.scores = {}

    def _append(self, line: str) -> bytes:
        """Return what was there before."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:
                file.seek(0)
                before = file.read()
                file.write((b"\n" if before[-1:] not in b"\n" else b"") + line.encode())
        except OSError as error:
            raise InputError(
                f"The scores cannot be kept in {self.path}: {error.strerror}. "
                "Free some disk space, or set data_dir to a folder that you can write to."
            ) from None
        return before
