"""Puts one task to a model, in a conversation of its own, and scores what comes back."""

import time
from collections.abc import Callable
from typing import Literal

from interpreter.core.record import Record
from interpreter.core.results import Attachment, Result, StopReason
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
