"""Works through a chat's turns in the background, so that no answer depends on a tab."""

import contextlib
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple

from interpreter.chats.transcript import SavedTranscript
from interpreter.core.errors import InputError, InterpreterError, IsolationError, SandboxError
from interpreter.core.events import CodeEvent, Event, Events
from interpreter.core.inputs import checked_upload
from interpreter.core.results import Package
from interpreter.core.threads import in_the_background
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Note, Step, Turn
from interpreter.library.runtime import Runtime
from interpreter.library.service.scheduler import Ticket
from interpreter.library.service.tenant import Tenant, Work
from interpreter.library.session import Session
from interpreter.models.base import Driver

_log = logging.getLogger("interpreter")
_SECONDS_TO_WIND_DOWN = 15
_WAITS = {"execution": "The model is reading the output", "notice": "The model is reading"}


class Activity(NamedTuple):
    """What a turn that is under way is waiting for."""

    text: str = ""
    fraction: float | None = None
    needs_approval: bool = False
    place: int = 0
    """In the server's line, if it is waiting there."""


class _Task(NamedTuple):
    """For a waiting turn that is not simply to be carried out."""

    carry_out: Callable[[Session], None]
    settings: Mapping[str, object] = {}


class Worker:
    def __init__(self, transcript: SavedTranscript, tenant: Tenant) -> None:
        self.queue: deque[Turn] = deque()
        """The first is under way."""
        self.watchers: set[Callable[[], None]] = set()
        """Called when a block or a turn starts or ends. They must not block."""
        self._transcript, self._lock, self._tenant = transcript, transcript.lock, tenant
        self._ticket: Ticket | None = None
        self._session: Session | None = None
        self._cancel = threading.Event()
        self._activity = Activity()
        self._verdicts: SimpleQueue[bool] = SimpleQueue()
        self._working: Future[None] | None = None
        self._tasks: dict[int, _Task] = {}

    def activity(self, turn: Turn) -> Activity | None:
        """That of its question, whichever try is under way."""
        waiting = [each.question_id for each in self.queue]
        if turn.question_id not in waiting:
            return None
        return self._activity if turn.question_id == waiting[0] else Activity("Waiting")

    @property
    def is_answering(self) -> bool:
        """Files may wait in line, but questions and blocks come one at a time."""
        return any(turn.kind != "file" for turn in self.queue)

    @property
    def has_begun(self) -> bool:
        return bool(self._working)

    @property
    def has_a_sandbox(self) -> bool:
        return bool((session := self._session) and session.workspace.has_a_sandbox)

    @property
    def scratch(self) -> int | None:
        return self._tenant.runtime.settings.scratch

    def chosen_runtime(self, **changes: object) -> Runtime:
        options = self._transcript.options
        chosen = options.model_dump(include={"model", "profile", "run_code"})
        return self._tenant.runtime.changed(**chosen | changes, approve=self._approve)

    def add(self, turn: Turn) -> None:
        with self._lock:
            self.queue.append(turn)
            self._transcript.mark_changed(turn)
            if len(self.queue) == 1:
                self._activity = Activity("Getting ready")
                self._working = in_the_background(self._work, "chat")

    def add_opening_with(self, question: Turn, steps: Sequence[Step]) -> None:
        """These are run before the model is asked."""
        with self._lock:
            self._tasks[question.id] = _Task(partial(self._ask, question, opening=steps))
            self.add(question)

    def add_request(
        self, question: Turn, files: list[Turn], settings: Mapping[str, object]
    ) -> None:
        """A program's question, with settings of its own. It is refused if one of its files is."""

        def ask(session: Session) -> None:
            if refused := [file.problem for file in files if file.ending == "refused"]:
                raise InputError(refused[0])
            self._ask(question, session)

        with self._lock:
            self._tasks[question.id] = _Task(ask, settings)
            self.add(question)

    def add_package(self, turn: Turn, package: Package, then: Callable[[], None]) -> None:
        """The turn has ended. It shows the progress, and only gains a note if this fails."""
        with self._lock:
            self._tasks[turn.id] = _Task(partial(self._add_package, turn, package, then))
            self.add(turn)

    def decide(self, approved: bool) -> None:
        with self._lock:
            if self._activity.needs_approval:
                self._report(Activity())
                self._verdicts.put(approved)

    def stop(self) -> None:
        with self._lock:
            while len(self.queue) > 1:
                self._end(self.queue.pop(), None)
            if self.queue:
                self._cancel.set()
                self.decide(approved=False)

    def outline_old_steps(self) -> None:
        """In a sandbox of its own, since the chat's may be at work. It may come to nothing."""
        session = Session(self._tenant.runtime, Transcript())
        with contextlib.suppress(InterpreterError), contextlib.closing(session.workspace):
            session.outline_old_steps(self._transcript, threading.Event())

    def suspend(self) -> None:
        """Save the variables and let the sandbox go, unless it is in use."""
        if session := self._session:
            session.workspace.suspend()

    def wind_down(self) -> None:
        self.stop()
        if self._working:
            wait([self._working], _SECONDS_TO_WIND_DOWN)

    def close(self) -> None:
        self.wind_down()
        with contextlib.suppress(SandboxError):  # the sweep gets one that cannot be removed
            self._close_session()

    def _work(self) -> None:
        while True:
            turn = self.queue[0]
            hooks, queued, error = self._tenant.hooks, time.monotonic(), None
            is_a_removal = turn.removes and not turn.upload  # which Stop must not skip
            if has_started := is_a_removal or self._wait_in_line():
                hooks.on_start(self._report_on(turn, queued))
                started, error = time.monotonic(), self._attempt(turn)
            with self._lock:
                self._end(self.queue.popleft(), error)
                if has_started:
                    hooks.on_end(self._report_on(turn, started))
                self._cancel = threading.Event()
                if turn.upload and turn.ending == "failed":  # the rest may depend on the file
                    held_up = RuntimeError(f"This could not start without {turn.upload.name}.")
                    while self.queue:
                        self._end(self.queue.popleft(), held_up)
                if not self.queue and self._session:
                    self._session.workspace.offer_sandbox()
                if not self.queue:
                    self._leave_the_line()
                    self._ticket = None
                    return

    def _wait_in_line(self) -> bool:
        """False if it was stopped first."""

        def tell(place: int) -> None:
            self._report(
                Activity(f"The server is busy. You are number {place} in line", place=place)
            )

        self._ticket = self._tenant.scheduler.enter(
            self._tenant.id, self._cancel, tell, self._ticket
        )
        if self._activity.place:
            self._report(Activity("Getting ready"))
        return bool(self._ticket)

    def _leave_the_line(self) -> None:
        if self._ticket:
            self._tenant.scheduler.leave(self._ticket)

    def _report_on(self, turn: Turn, since: float) -> Work:
        tries, seconds = self._transcript.tries(turn), time.monotonic() - since
        return Work(self._tenant.name, self._transcript.chat, tries, seconds)

    def _attempt(self, turn: Turn) -> Exception | None:
        try:
            self._carry_out(turn)
        except IsolationError as error:
            self._tenant.hooks.on_refusal(self._transcript.options.profile, error)
            return error
        except InterpreterError as error:
            return None if self._cancel.is_set() else error
        except Exception as error:  # noqa: BLE001  (or the chat would be at work for ever)
            _log.exception("A turn failed")
            return RuntimeError(f"This is a fault of ours: {error!r}. The terminal has more.")
        return None

    def _carry_out(self, turn: Turn) -> None:
        transcript, cancel = self._transcript, self._cancel
        if turn.removes and not turn.upload:
            if self._session:  # a new one goes by the transcript
                self._session.workspace.remove(turn.removes, cancel)
            return
        task = self._tasks.get(turn.id)
        session = self._session_for(self.chosen_runtime(**task.settings if task else {}))
        if task:
            task.carry_out(session)
        elif turn.upload:
            upload = checked_upload(transcript.path(turn.upload), turn.upload.name, turn.read_as)
            session.workspace.check([upload])
            attach = session.replace if turn.replaces else session.attach
            self._follow(turn, transcript.recording(turn, attach(turn, upload, cancel)))
        elif turn.kind == "code":
            self._follow(turn, transcript.recording(turn, session.execute(turn, cancel)))
        else:
            self._ask(turn, session)

    def _ask(self, turn: Turn, session: Session, opening: Sequence[Step] = ()) -> None:
        transcript = self._transcript
        self._report(Activity("The model is reading your question"))
        model = replace(self._tenant.runtime, settings=session.settings).model()
        if turn.try_of:
            self._follow(turn, session.check(turn, model, self._cancel), model)
            return
        asking = session.ask(turn, model, self._cancel, opening=opening)
        self._follow(turn, asking, model)
        context = session.context(chosen := transcript.in_force(turn), model)
        with transcript.changing(chosen):
            chosen.context = context

    def _add_package(
        self, turn: Turn, package: Package, then: Callable[[], None], session: Session
    ) -> None:
        try:
            self._follow(turn, session.add_package(package, self._cancel))
        except InterpreterError as error:
            note = Note(kind="problem", text=str(error))
        else:
            if not self._cancel.is_set():
                return then()
            note = Note(kind="info", text=f"The build goes on, so {package.name} may yet be added.")
        with self._transcript.changing(turn):
            turn.parts.append(note)
        return None

    def _session_for(self, runtime: Runtime) -> Session:
        if session := self._session:
            before, now = session.settings, runtime.settings
            session.settings = now
            if (before.profile, before.scratch) != (now.profile, now.scratch):
                session.workspace.suspend(self._cancel)
                self._close_session()
        self._session = self._session or Session(runtime, self._transcript)
        return self._session

    def _close_session(self) -> None:
        session, self._session = self._session, None
        if session:
            session.workspace.close()

    def _follow(self, turn: Turn, events: Events, model: Driver | None = None) -> None:
        with contextlib.closing(events):
            for event in events:
                if model and event.type in ("text", "thinking"):
                    self._transcript.keep_model(model.name)
                self._report(_activity_after(event, self._transcript.tries(turn)[-1]))
                if event.type in ("code", "execution"):
                    self._wake_the_watchers()

    def _end(self, turn: Turn, error: Exception | None) -> None:
        self._tasks.pop(turn.id, None)
        turn = self._transcript.tries(turn)[-1]
        with self._transcript.changing(turn):
            if error:
                turn.ending = "refused" if isinstance(error, InputError) else "failed"
                turn.parts.append(Note(kind="problem", text=str(error)))
            elif not turn.ending:
                turn.ending = "cancelled"
                effect = ", so it is not attached" if turn.upload else ""
                turn.parts.append(Note(kind="outcome", text=f"Stopped on request{effect}."))
        self._wake_the_watchers()

    def _approve(self, _block: CodeEvent) -> bool:
        with self._lock:
            options = self._transcript.options  # they may have changed since the question began
            if options.run_code and not options.asks_first:
                return True
            if self._cancel.is_set():
                return False
            self._report(Activity(needs_approval=True))
        self._leave_the_line()  # nobody is to wait while this user makes up their mind
        return self._verdicts.get() and self._wait_in_line()

    def _report(self, activity: Activity) -> None:
        with self._lock:
            before, self._activity = self._activity, activity
            self._transcript.mark_changed(self.queue[0])
        if activity != before:
            self._wake_the_watchers()

    def _wake_the_watchers(self) -> None:
        for wake in self.watchers.copy():
            wake()


def _activity_after(event: Event, turn: Turn) -> Activity:
    if event.type == "notice" and event.kind == "progress":
        return Activity("Working" if event.fraction == 1 else event.text, event.fraction)
    is_the_models_turn = turn.kind == "question" and len(turn.executions) == len(turn.steps)
    return Activity(_WAITS.get(event.type, "") if is_the_models_turn else "")
