"""The loop: ask the model, run its block, show it the output, until it answers."""

import inspect
import threading
import time
from collections.abc import Generator
from contextlib import closing

from interpreter.agent import feedback
from interpreter.agent.checks.review import Reviewer
from interpreter.agent.memory import Memory
from interpreter.agent.parsing.reply import Reply
from interpreter.agent.replier import Replier
from interpreter.agent.tally import Tally
from interpreter.core.errors import InputError, ModelError
from interpreter.core.events import (
    CodeEvent,
    DoneEvent,
    Event,
    Events,
    ExecutionEvent,
    NoticeEvent,
    TextEvent,
)
from interpreter.core.results import StopReason
from interpreter.core.settings import Settings
from interpreter.models.base import Driver
from interpreter.workspace.workspace import Workspace

# How many useless replies in a row the model may follow with another try.
_SECOND_CHANCES = 2
# So many failed blocks in a row count as a useless reply, and call for more randomness.
_FAILURES_FOR_A_RETRY = 2
# The chance to correct an answer is a block and its repair, not all the remaining steps.
_FAILURES_IN_A_CORRECTION = 2


class Question:
    """One question's way to its answer."""

    def __init__(
        self,
        prompt: str,
        model: Driver,
        workspace: Workspace,
        memory: Memory,
        settings: Settings,
        cancel: threading.Event,
        attempt: int,
    ) -> None:
        self._prompt = prompt
        self._model = model
        self._workspace = workspace
        self._memory, self._history = memory, memory.history
        self._settings = settings
        self._cancel = cancel
        self._tally = Tally()
        self._steps = self._tally.steps
        self._reviewer = Reviewer(prompt, self._steps, memory.evidence)
        self._replier = Replier(
            prompt,
            settings.instructions,
            model,
            self._history,
            self._reviewer,
            self._tally,
            cancel,
            attempt,
        )

    def _loop(self) -> Generator[Event, None, StopReason]:
        useless = 0
        while not self._cancel.is_set():
            with self._workspace.expecting_a_block():
                retry = useless + self._tally.failures_in_a_row // _FAILURES_FOR_A_RETRY
                reply = yield from self._replier.next_reply(retry)
            if self._cancel.is_set():
                break
            if objection := self._reviewer.objection(reply):
                useless += bool(objection.stop_reason)
                if objection.stop_reason and useless > _SECOND_CHANCES:
                    return objection.stop_reason
                yield NoticeEvent(kind="discard", text=objection.for_user)
                quoted = reply.text if objection.quotes_reply else ""
                self._history.add_step(quoted, objection.for_model)
                continue
            if not reply.block:
                self._tally.answer = reply
                return "answered"
            if len(self._steps) == self._settings.max_steps:
                return "max_steps"
            yield reply.block
            if not self._is_approved(reply.block):
                return "declined"
            report = yield from self._run(reply.block, reply)
            self._history.add_step(reply.text, report)
            if self._correction_has_failed:
                return "cancelled" if self._cancel.is_set() else "incomplete"
            useless = 0
        return "cancelled"

    def ask(self, before: Generator[Event, None, object]) -> Events:
        """`before` is the work that gets the sandbox ready, whose warnings count too."""
        self._history.check_room(self._prompt, self._model.longest_prompt)
        yield from self._tallying(before)
        self._memory.add_question(self._prompt, self._model.longest_prompt)
        try:
            yield from self._tallying(self._conclude())
        finally:
            result = self._tally.result()
            if self._tally.stop_reason or self._steps:
                self._history.add_answer(result.answer)
            else:
                self._history.take_back_question()  # so that it can simply be asked again
        yield DoneEvent(result=result)

    def _conclude(self) -> Events:
        """If the chance to correct an answer comes to nothing, that answer stands."""
        try:
            reason = yield from self._loop()
        except ModelError as error:
            if not self._reviewer.doubted:
                raise
            yield NoticeEvent(kind="warning", text=f"The answer could not be corrected. {error}")
            reason = "incomplete"
        if reason in ("incomplete", "repeated", "max_steps") and self._reviewer.doubted:
            yield NoticeEvent(kind="discard", text="No better answer came, so the first stands.")
            reason, self._tally.answer = "answered", self._reviewer.doubted
            yield TextEvent(text=self._tally.answer.text)
        if self._tally.answer:
            for warning in self._reviewer.doubts(self._tally.answer).warnings:
                yield NoticeEvent(kind="warning", text=warning)
        self._tally.stop_reason = reason

    @property
    def _correction_has_failed(self) -> bool:
        failures = self._tally.failures_in_a_row
        return bool(self._reviewer.doubted) and failures >= _FAILURES_IN_A_CORRECTION

    def _is_approved(self, block: CodeEvent) -> bool:
        verdict: object = self._settings.approve(block) if self._settings.approve else True
        if inspect.isawaitable(verdict):  # which would count as a yes
            raise InputError(
                "`approve` returned something to await, so the code was not run. Pass a plain "
                "function: the asyncio forms call it in a worker thread, where it may block."
            )
        return bool(verdict)

    def _run(self, block: CodeEvent, reply: Reply) -> Generator[Event, None, str]:
        """Run the block, and return what the model is to be told of it."""
        started, earlier = time.monotonic(), len(self._tally.warnings)
        yield from self._workspace.execute(block, self._cancel)
        self._tally.sandbox_seconds += time.monotonic() - started
        news = [*self._workspace.take_news(), *self._tally.warnings[earlier:]]
        if reply.asks_to_install:
            news.append(feedback.INSTALLED)
        report = feedback.on_step(self._steps, self._memory.evidence.attachments)
        return "\n".join([*dict.fromkeys(news), report])

    def _tallying(self, events: Generator[Event, None, object]) -> Events:
        """Add steps and warnings to the tally as their events pass."""
        with closing(events):
            for event in events:
                if isinstance(event, NoticeEvent) and event.kind == "warning":
                    self._tally.warnings.append(event.text)
                elif isinstance(event, ExecutionEvent):
                    self._steps.append(event.execution)
                    self._memory.evidence.add_step(event.execution)
                yield event
