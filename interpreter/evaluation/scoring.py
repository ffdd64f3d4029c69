"""Puts one task to a model, in a conversation of its own, and scores what comes back."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from interpreter.core.cards import Attachment
from interpreter.core.errors import InputError
from interpreter.core.filenames import first_free
from interpreter.core.record import Record
from interpreter.core.results import Result, StopReason
from interpreter.evaluation.expectations import Response
from interpreter.evaluation.files import content_of
from interpreter.evaluation.tasks import Task
from interpreter.library.conversation import Conversation, conversation_in
from interpreter.library.runtime import Runtime

Method = Callable[[Conversation, list[Attachment], list[str]], list[Result]]
"""A way to answer a task's prompts, once its files are attached."""


class Step(Record):
    code: str
    output: str


class Score(Record):
    format: Literal[1] = 1
    task: str
    kind: str
    question: str
    expected: str
    right: bool
    answer: str
    warnings: list[str]
    stop_reason: StopReason
    steps: list[Step]
    input_tokens: int
    output_tokens: int
    seconds: float


def through_the_loop(
    conversation: Conversation, attachments: list[Attachment], prompts: list[str]
) -> list[Result]:
    return [conversation.run(prompt) for prompt in prompts]


def attempt(task: Task, runtime: Runtime, method: Method = through_the_loop) -> Score:
    files = [(name, content_of(name, runtime)) for name in task.files]
    with conversation_in(runtime) as conversation:
        task.expected.prepare(conversation)
        started = time.monotonic()
        attachments = [conversation.attach(file) for file in files]
        results = method(conversation, attachments, task.prompts)
        seconds, last = time.monotonic() - started, results[-1]
        response = Response(task.prompts[-1], last.answer, last.steps, conversation)
        right = last.stop_reason == "answered" and task.expected.is_met(response)
    return Score(
        task=task.name,
        kind=task.kind,
        question=" ".join(task.prompts),
        expected=str(task.expected),
        right=right,
        answer=last.answer,
        warnings=last.warnings,
        stop_reason=last.stop_reason,
        steps=[
            Step(
                code=step.code, output=f"{step.stdout}{step.value or ''}{step.error or ''}"[-2000:]
            )
            for result in results
            for step in result.steps
        ],
        input_tokens=sum(result.usage.input_tokens for result in results),
        output_tokens=sum(result.usage.output_tokens for result in results),
        seconds=seconds,
    )


class Log:
    """Keeps each score as it comes, a line of JSON each, so that a long run can be resumed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.scores: dict[str, Score] = {}
        """By task. A task that was done again has its last score."""
        for line in self._append("").splitlines():
            with contextlib.suppress(ValidationError):  # a line that a power cut left unfinished
                score = Score.model_validate_json(line)
                self.scores[score.task] = score

    def add(self, score: Score) -> None:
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
