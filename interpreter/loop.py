"""The loop: ask the model, run its block, show it the output, until it answers."""

import threading
import time
from collections.abc import Generator
from contextlib import closing

from interpreter import prompts
from interpreter.events import CodeEvent, DoneEvent, Event, ExecutionEvent, NoticeEvent
from interpreter.model import Message, Model
from interpreter.reply import Reply, read_reply
from interpreter.results import Execution, Result, StopReason, Usage
from interpreter.settings import Settings
from interpreter.workspace import Workspace

# How many useless replies in a row the model may follow with another try.
_SECOND_CHANCES = 2
_WHY_STOPPED: dict[StopReason, str] = {
    "max_steps": "There is no answer yet, and the limit on steps (max_steps) has been reached.",
    "repeated": "There is no answer: the model kept sending the same code.",
    "incomplete": "There is no answer: the model's replies were empty or cut off.",
    "declined": "The code was declined, so it was not run.",
    "cancelled": "Stopped on request.",
}


class Question:
    """One question's way to its answer. It never rewrites earlier questions' `history`."""

    def __init__(
        self,
        model: Model,
        workspace: Workspace,
        history: list[Message],
        settings: Settings,
        cancel: threading.Event,
    ) -> None:
        self._model = model
        self._workspace = workspace
        self._history = history
        self._settings = settings
        self._cancel = cancel
        self._replies: list[Reply] = []
        self._steps: list[Execution] = []
        self._warnings: list[str] = []
        self._sandbox_seconds = 0.0

    def ask(
        self, prompt: str, before: Generator[Event, None, object]
    ) -> Generator[Event, None, None]:
        """`before` is the work that gets the sandbox ready, whose warnings count too."""
        yield from self._noting(before)
        start, result = len(self._history), None
        self._history.append(Message("user", prompt))
        try:
            result = self._result((yield from self._loop()))
        finally:
            if result or self._steps:
                last_word = result.answer if result else _WHY_STOPPED["cancelled"]
                self._history.append(Message("assistant", last_word))
            else:
                del self._history[start:]  # nothing came of it, so it can simply be asked again
        yield DoneEvent(result=result)

    def _loop(self) -> Generator[Event, None, StopReason]:
        useless = 0
        while not self._cancel.is_set():
            reply = yield from read_reply(self._model, self._history, self._cancel)
            self._replies.append(reply)
            if self._cancel.is_set():
                break
            if objection := self._objection(reply):
                useless += 1
                if useless > _SECOND_CHANCES:
                    return "repeated" if reply.block else "incomplete"
                yield NoticeEvent(kind="discard", text="That reply led nowhere. Asking again.")
                self._exchange(reply, objection)
                continue
            if not reply.block:
                return "answered"
            if len(self._steps) == self._settings.max_steps:
                return "max_steps"
            yield reply.block
            if self._settings.approve and not self._settings.approve(reply.block):
                return "declined"
            self._exchange(reply, (yield from self._run(reply.block)))
            useless = 0
        return "cancelled"

    def _objection(self, reply: Reply) -> str | None:
        """What to tell the model, if its reply is neither an answer nor something new to run."""
        if reply.cut_off:
            return prompts.CUT_OFF
        if not reply.text:
            return prompts.EMPTY
        if reply.block and self._steps:
            last = self._steps[-1]
            if (last.code, last.language) == (reply.block.code, reply.block.language):
                return prompts.already_ran(last)
        return None

    def _run(self, block: CodeEvent) -> Generator[Event, None, str]:
        """Run the block, and return what the model is to be told of it."""
        started, earlier = time.monotonic(), len(self._warnings)
        yield from self._noting(self._workspace.execute(block, self._cancel))
        self._sandbox_seconds += time.monotonic() - started
        news = dict.fromkeys([*self._workspace.take_news(), *self._warnings[earlier:]])
        return prompts.feedback(self._steps[-1], list(news))

    def _noting(self, events: Generator[Event, None, object]) -> Generator[Event, None, None]:
        with closing(events):
            for event in events:
                if isinstance(event, NoticeEvent) and event.kind == "warning":
                    self._warnings.append(event.text)
                elif isinstance(event, ExecutionEvent):
                    self._steps.append(event.execution)
                yield event

    def _exchange(self, reply: Reply, response: str) -> None:
        self._history += [Message("assistant", reply.text), Message("user", response)]

    def _result(self, reason: StopReason) -> Result:
        answer = self._replies[-1].text if reason == "answered" else self._account(reason)
        usage = Usage(
            input_tokens=sum(reply.input_tokens for reply in self._replies),
            output_tokens=sum(reply.output_tokens for reply in self._replies),
            model_seconds=sum(reply.seconds for reply in self._replies),
            sandbox_seconds=self._sandbox_seconds,
        )
        return Result(
            answer=answer,
            steps=self._steps,
            files=list({file.name: file for step in self._steps for file in step.files}.values()),
            stop_reason=reason,
            warnings=self._warnings,
            usage=usage,
        )

    def _account(self, reason: StopReason) -> str:
        """Why there is no answer, and what was found on the way."""
        outputs = [prompts.output_of(step) for step in self._steps if step.status == "ok"]
        found = [output for output in outputs if output]
        if not found or reason in ("declined", "cancelled"):
            return _WHY_STOPPED[reason]
        return f"{_WHY_STOPPED[reason]} The last output was:\n\n{found[-1]}"
