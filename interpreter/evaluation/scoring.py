"""Puts one task to a model, in a conversation of its own, and scores what comes back."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from interpreter.core.errors import InputError
from interpreter.core.results import Execution, Result, Usage
from interpreter.core.threads import unless_given_up
from interpreter.evaluation.files import content_of
from interpreter.evaluation.log import Score, Step
from interpreter.evaluation.tasks import Task
from interpreter.library.conversation import Conversation, conversation_in
from interpreter.library.runtime import Runtime
from interpreter.models.base import TooLongError

_WITH_AN_ANSWER = "answered", "max_steps", "out_of_time"
_LONGEST_OUTPUT = 2000


class Trial(NamedTuple):
    """What a method has to answer a task with."""

    runtime: Runtime
    conversation: Conversation
    """A new one, with nothing attached. Charts and files are looked for in its sandbox."""
    files: list[tuple[str, bytes]]
    prompts: list[str]
    cancel: threading.Event


Method = Callable[[Trial], list[Result]]
"""A way to answer, which gives a result for each prompt."""


def through_the_loop(trial: Trial) -> list[Result]:
    for file in trial.files:
        trial.conversation.attach(file)
    return [trial.conversation.run(prompt) for prompt in trial.prompts]


def attempt(
    task: Task,
    runtime: Runtime,
    method: Method = through_the_loop,
    cancel: threading.Event | None = None,
) -> Score | None:
    """None if it was cancelled. A failing service raises, since that is no fault of the model."""
    cancel = cancel or threading.Event()
    files = [
        (file.name if isinstance(file, Path) else file, content_of(file, runtime))
        for file in task.files
    ]
    with conversation_in(runtime) as conversation:
        trial = Trial(runtime, conversation, files, task.prompts, cancel)
        score = unless_given_up(lambda: _score(task, trial, method), cancel.is_set)
        return None if cancel.is_set() else score


def _score(task: Task, trial: Trial, method: Method) -> Score:
    task.expected.prepare(trial.conversation)
    started = time.monotonic()
    try:
        results = method(trial)
    except (TooLongError, InputError) as error:  # it would be refused however often it was asked
        results = [
            Result(answer="", stop_reason="incomplete", warnings=[str(error)], usage=Usage())
        ]
    seconds, last = time.monotonic() - started, results[-1]
    is_right = last.stop_reason in _WITH_AN_ANSWER and task.expected.is_met(
        last, task.questions[-1], trial.conversation
    )
    return Score(
        task=task.name,
        kind=task.kind,
        question=" ".join(task.questions),
        expected=str(task.expected),
        right=is_right,
        answer=last.answer,
        warnings=last.warnings,
        stop_reason=last.stop_reason,
        steps=[_step(step) for result in results for step in result.steps],
        input_tokens=sum(result.usage.input_tokens for result in results),
        output_tokens=sum(result.usage.output_tokens for result in results),
        seconds=seconds,
        model_seconds=sum(result.usage.model_seconds for result in results),
        sandbox_seconds=sum(result.usage.sandbox_seconds for result in results),
    )


def _step(done: Execution) -> Step:
    output = f"{done.stdout}{done.stderr}{done.value or ''}{done.error or ''}"
    return Step(
        code=done.code, output=output[-_LONGEST_OUTPUT:], read_as_attached=done.read_as_attached
    )
