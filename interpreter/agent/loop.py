"""The loop: ask the model, run its block, report the output, until it answers."""

import inspect
import threading
import time
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile
from typing import Protocol

from interpreter.agent import feedback, output
from interpreter.agent.checks import data
from interpreter.agent.checks.evidence import Doubts
from interpreter.agent.checks.review import Review
from interpreter.agent.deadline import Deadline, seconds_for_a_question
from interpreter.agent.parsing.reply import Reply, Replying
from interpreter.agent.pictures import Pictures
from interpreter.agent.prompter import Prompter
from interpreter.agent.result import Ending, result_of
from interpreter.core.analysis import Outline, Statement
from interpreter.core.cards import StandInUse
from interpreter.core.errors import InputError, ModelError
from interpreter.core.events import CodeEvent, DoneEvent, Event, Events, NoticeEvent, TextEvent
from interpreter.core.messages import Image
from interpreter.core.output_type import OutputType
from interpreter.core.results import Execution, StopReason, Usage
from interpreter.core.settings import Settings
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Examine, Rejection, Step, Turn

# How many useless replies in a row the model may follow with another try.
_SECOND_CHANCES = 2
# So many failed blocks in a row count as a useless reply, and call for more randomness.
_FAILURES_FOR_A_RETRY = 2
# The chance to correct an answer is a block and its repair, not all the remaining steps.
_FAILURES_IN_A_CORRECTION = 2
_SECONDS_TO_SUM_UP = 60
_NEEDS_MORE_TIME = (
    "The code was stopped at its time limit, so its work is not finished. "
    "To allow more time, raise the setting `timeout`."
)
_STOPS: dict[str, StopReason] = {
    "useless": "incomplete",
    "redefining": "incomplete",
    "repeated": "repeated",
}


class Executor(Protocol):
    def expecting_a_block(self, cancel: threading.Event) -> AbstractContextManager[None]:
        """The model is writing or the user deciding meanwhile, which is time to get ready."""

    def execute(
        self, step: Step, cancel: threading.Event, *, stand_in: StandInUse, examine: Examine | None
    ) -> Generator[Event, None, Execution]:
        """The last event is an `ExecutionEvent`."""

    def outline(self, step: Step, cancel: threading.Event) -> Outline | None:
        """What the block consists of, without running it. None if that was cancelled."""

    def picture(self, name: str, cancel: threading.Event) -> Image | None:
        """A small copy of that file, if it is a picture."""

    def take_losses(self) -> list[str]:
        """What could not be restored since the last call, even for a block of the user's own."""


@dataclass
class Question:
    """One question's way to its answer, which it records in its turn."""

    turn: Turn
    transcript: Transcript
    prompter: Prompter
    executor: Executor
    settings: Settings
    cancel: threading.Event
    opening: Sequence[Step] = ()
    """Blocks that the user wants run again, or has edited, before the model is asked."""
    output_type: OutputType | None = None
    _executions: list[Execution] = field(default_factory=list)
    _usages: list[Usage] = field(default_factory=list)
    _useless_in_a_row: int = 0
    _failures_in_a_row: int = 0
    _doubted: tuple[Reply, Doubts] | None = None
    """The answer that was sent back, in case no better one comes."""

    def _loop(self, deadline: Deadline) -> Generator[Event, None, Ending]:
        with deadline.paused():
            yield from self._run_the_opening()
        while not deadline.is_set():
            reply = yield from self._ask(deadline)
            if self.cancel.is_set() or (deadline.is_set() and (reply.block or reply.flaw)):
                break
            if rejection := self._rejection_of(reply):
                if rejection.reason in _STOPS and self._useless_in_a_row == _SECOND_CHANCES:
                    return Ending(_STOPS[rejection.reason])
                yield from self._send_back(reply, rejection)
                continue
            if not reply.block:
                return Ending("answered", reply)
            if len(self._executions) >= self.settings.max_steps:
                return Ending("max_steps")
            yield self._record(reply.block)
            with deadline.paused():
                if not self._is_approved(reply.block):
                    return Ending("cancelled" if self.cancel.is_set() else "declined")
            yield from self._run(reply.asks_to_install)
            if self._collector and self._collector.has_run_out_of_chances:
                return Ending("cancelled" if self.cancel.is_set() else "invalid_output")
            if self._doubted and self._failures_in_a_row >= _FAILURES_IN_A_CORRECTION:
                return Ending("cancelled" if self.cancel.is_set() else "incomplete")
        return Ending("cancelled" if self.cancel.is_set() else "out_of_time")

    def answer(self, deadline: Deadline, sums_up: bool) -> Events:
        """If the chance to correct an answer comes to nothing, that answer stands."""
        self._pictures().keep_attached(self.turn)
        try:
            ending = yield from self._loop(deadline)
        except ModelError as error:
            if not self._doubted:
                raise
            yield self._warn(f"The answer could not be corrected, so ask again. {error}")
            ending = Ending("incomplete")
        if ending.is_at_a_limit:
            self._forget_an_unrun_program()
            ending = (yield from self._sum_up(ending)) if sums_up else ending
        doubts = self._review().doubts(ending.reply) if ending.reply else None
        if self._doubted and not ending.reply and ending.reason not in ("declined", "cancelled"):
            reply, first_doubts = self._doubted
            ending, text = Ending("answered", reply), "No better answer came, so the first stands."
            yield self._record(NoticeEvent(kind="discard", text=text))
            yield self._record(TextEvent(text=reply.text))
            # Code that ran since may have printed its figures, but cannot have borne out a guess.
            doubts = self._review().doubts(reply) if first_doubts.figures else first_doubts
        ending, value, about_the_value = self._with_its_value(ending)
        turns = self.transcript.up_to(self.turn)
        basis = data.check(turns, ending.reply and ending.reply.claims, not self.settings.fresh)
        was_cut_short = [step.status for step in self._executions[-1:]] == ["timeout"]
        warnings = [
            ending.warning,
            about_the_value,
            _NEEDS_MORE_TIME * was_cut_short,
            *(doubts.warnings if doubts else ()),
            *basis.warnings,
        ]
        yield from map(self._warn, filter(None, warnings))
        result = result_of(self.turn, ending, self._executions, self._usages, basis.account, value)
        yield self._record(DoneEvent(result=result))

    @cached_property
    def _collector(self) -> output.Collector | None:
        turns = partial(self.transcript.up_to, self.turn)
        return output.Collector(self.output_type, turns) if self.output_type else None

    def _rejection_of(self, reply: Reply) -> Rejection | None:
        rejection = self._review().rejection(reply, self._statements_of)
        if rejection or reply.block or not self._collector:
            return rejection
        return self._collector.rejection(reply)

    def _with_its_value(self, ending: Ending) -> output.Conclusion:
        return self._collector.conclude(ending) if self._collector else (ending, None, "")

    def _sum_up(self, ending: Ending) -> Generator[Event, None, Ending]:
        """Ask for an answer from what is known."""
        yield from self._send_back(None, Rejection(reason="limit", feedback=feedback.SUM_UP))
        seconds = max(seconds_for_a_question(self.settings) / 2, _SECONDS_TO_SUM_UP)
        deadline = Deadline(seconds, self.cancel)
        try:
            reply = yield from self._ask(deadline, is_urgent=True)
        except ModelError as error:
            yield self._warn(f"The model could not sum up, so ask it to go on. {error}")
            return ending
        if self.cancel.is_set():
            return Ending("cancelled")
        if reply.prose.strip() and not (reply.block or reply.flaw):
            return ending._replace(reply=reply)
        yield self._record(NoticeEvent(kind="discard", text="That was no answer."))
        return ending

    def _ask(self, deadline: Deadline, is_urgent: bool = False) -> Replying:
        retry = self._useless_in_a_row + self._failures_in_a_row // _FAILURES_FOR_A_RETRY
        with self.executor.expecting_a_block(self.cancel):
            replying = self.prompter.ask(self.turn, deadline, 0 if is_urgent else retry, is_urgent)
            reply = yield from self.transcript.recording(self.turn, replying)
        self._usages.append(reply.usage)
        return reply

    def _send_back(self, reply: Reply | None, rejection: Rejection) -> Events:
        yield self._record(NoticeEvent(kind="discard", text=feedback.for_user(rejection)))
        with self.transcript.changing(self.turn):
            self.turn.parts.append(rejection)
        self._useless_in_a_row += rejection.reason in _STOPS
        if reply and rejection.reason in ("unbacked", "unrun"):
            self._doubted = reply, self._review().doubts(reply)

    def _is_approved(self, block: CodeEvent) -> bool:
        with self.executor.expecting_a_block(self.cancel):
            verdict: object = self.settings.approve(block) if self.settings.approve else True
        if inspect.isawaitable(verdict):  # which would count as a yes
            raise InputError(
                "`approve` returned something to await, so the code was not run. Pass a plain "
                "function: the asyncio forms call it in a worker thread, where it may block."
            )
        return bool(verdict)

    def _run_the_opening(self) -> Events:
        for step in takewhile(lambda _: not self.cancel.is_set(), self.opening):
            yield self._record(CodeEvent(code=step.code, language=step.language))
            own = self.turn.steps[-1]
            own.timeout, own.is_edited = step.timeout, step.is_edited
            yield from self._run()

    def _run(self, asks_to_install: bool = False) -> Events:
        step, started, earlier = self.turn.steps[-1], time.monotonic(), len(self.turn.warnings)
        stand_in = self.prompter.strategy.stand_in
        examine = self._collector.examine if self._collector else None
        running = self.executor.execute(step, self.cancel, stand_in=stand_in, examine=examine)
        done = yield from self.transcript.recording(self.turn, running)
        notes = [*self.executor.take_losses(), *self.turn.warnings[earlier:]]
        notes += [feedback.INSTALLED] if asks_to_install else []
        notes += [feedback.EDITED] if step.is_edited and done.status == "ok" else []
        with self.transcript.changing(self.turn):
            step.notes = list(dict.fromkeys(notes))
        self._pictures().keep_charts(self.turn, step)
        self._executions.append(done)
        self._usages.append(Usage(sandbox_seconds=time.monotonic() - started))
        self._useless_in_a_row = 0
        self._forget_an_unrun_program()
        self._failures_in_a_row = 0 if done.status == "ok" else self._failures_in_a_row + 1

    def _forget_an_unrun_program(self) -> None:
        """The model went on with the work, so that program is no answer to fall back on."""
        if self._doubted and self._doubted[0].unrun:
            self._doubted = None

    def _statements_of(self, block: CodeEvent) -> list[Statement]:
        found = self.executor.outline(Step(code=block.code, language=block.language), self.cancel)
        return found.statements if found else []

    def _review(self) -> Review:
        return self.prompter.strategy.review(self.transcript.up_to(self.turn))

    def _pictures(self) -> Pictures:
        can_see = self.prompter.model.capabilities.vision
        return Pictures(
            self.transcript,
            lambda name: self.executor.picture(name, self.cancel) if can_see else None,
        )

    def _warn(self, text: str) -> Event:
        return self._record(NoticeEvent(kind="warning", text=text))

    def _record(self, event: Event) -> Event:
        return self.transcript.record(self.turn, event)
