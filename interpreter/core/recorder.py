"""Writes the event stream into a turn."""

from collections.abc import Callable

from interpreter.core.errors import InterpreterError
from interpreter.core.events import CodeEvent, Event, NoticeEvent
from interpreter.core.results import Execution, File, Result
from interpreter.core.text import shorten
from interpreter.core.turns import FileRef, Note, Prose, Step, Thinking, Turn

_LONGEST_LIVE_OUTPUT = 20_000


class Recorder:
    def __init__(self, turn: Turn, keep: Callable[[File], FileRef]) -> None:
        self._turn = turn
        self._keep = keep

    def add(self, event: Event) -> None:
        if event.type == "text":
            self._extend(Prose, event.text)
        elif event.type == "thinking":
            self._extend(Thinking, event.text)
        elif event.type == "code" and self._turn.kind == "question":
            self._begin_step(event)
        elif event.type == "output":
            step = self._turn.steps[-1]
            step.output = _latest(step.output + event.text)
        elif event.type == "execution":
            self._end_step(self._turn.steps[-1], event.execution)
        elif event.type == "notice":
            self._note(event)
        elif event.type == "done":
            self._conclude(event.result)

    def _extend(self, kind: type[Prose | Thinking], text: str) -> None:
        parts = self._turn.parts
        if parts and isinstance(last := parts[-1], kind):
            last.text += text
        else:
            parts.append(kind(text=text))

    def _withdraw(self, *kinds: type) -> None:
        parts = self._turn.parts
        while parts and isinstance(parts[-1], kinds):
            parts.pop()

    def _begin_step(self, block: CodeEvent) -> None:
        self._withdraw(Prose)
        if block.preface.strip():
            self._turn.parts.append(Prose(text=block.preface))
        self._turn.parts.append(Step(code=block.code, language=block.language))

    def _end_step(self, step: Step, execution: Execution) -> None:
        step.execution = execution.model_copy(update={"files": []})
        step.status, step.output = execution.status, ""
        for file in execution.files:
            try:
                step.files.append(self._keep(file))
            except InterpreterError as error:
                text = f"{file.name} was not saved, so its block must be run again. {error}"
                self._turn.parts.append(Note(kind="problem", text=text))
        if self._turn.kind == "code":
            self._turn.ending = "done"

    def _note(self, notice: NoticeEvent) -> None:
        if notice.kind == "discard":
            self._withdraw(Prose, Thinking)
        warns = notice.kind == "warning"
        self._turn.parts.append(Note(kind="warning" if warns else "info", text=notice.text))

    def _conclude(self, result: Result) -> None:
        turn = self._turn
        turn.ending, turn.answer = result.stop_reason, result.answer
        if result.stop_reason == "declined":
            turn.steps[-1].status = "declined"
        if result.stop_reason != "answered":
            turn.parts.append(Note(kind="outcome", text=shorten(result.answer, 3000)))


def _latest(output: str) -> str:
    return output if len(output) <= _LONGEST_LIVE_OUTPUT else f"…{output[-_LONGEST_LIVE_OUTPUT:]}"
