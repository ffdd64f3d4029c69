"""Runs blocks and takes attachments, in a sandbox that is replaced and restored when need be."""

import contextlib
import logging
import os
import threading
from collections.abc import Generator, Iterable, Iterator
from functools import partial

from interpreter.core import cpu_usage
from interpreter.core.analysis import Effects, Outline
from interpreter.core.cards import Attachment, Doubt, StandInUse, TableCard
from interpreter.core.diagnosis import Isolation
from interpreter.core.errors import InputError, SandboxError
from interpreter.core.events import Event, Events, ExecutionEvent, FileEvent, NoticeEvent
from interpreter.core.inputs import Upload
from interpreter.core.languages import TITLES, Kernel
from interpreter.core.limits import LARGEST_JSON_BYTES
from interpreter.core.messages import Image
from interpreter.core.output_type import VARIABLE
from interpreter.core.results import Execution, File, error_line
from interpreter.core.text import shorten
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Examine, FileRef, OtherFiles, Step, Turn
from interpreter.sandbox.calls import Respond
from interpreter.sandbox.limiter import Share
from interpreter.sandbox.protocol import Execute, Finished, Show
from interpreter.sandbox.provider import Provider
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace import (
    combining,
    crossing,
    pictures,
    portable,
    reports,
    responders,
    rows,
)
from interpreter.workspace.attached import Attached
from interpreter.workspace.attachments import Attachments
from interpreter.workspace.combining import Combination
from interpreter.workspace.copies import Copies
from interpreter.workspace.inspector import Inspector
from interpreter.workspace.journal import Journal, new_seed, trace_of
from interpreter.workspace.kernels import Kernels, unless_cancelled
from interpreter.workspace.lease import State
from interpreter.workspace.outputs import Outputs, formulas_in, is_listed_whole, tables_in
from interpreter.workspace.storage import Storage

# Whole tables pass through /tmp, which holds half as much as the work folder.
_SHARE_FOR_RESULTS, _SHARE_FOR_AN_ATTACHED_TABLE = 4, 2
_LONGEST_LOGGED = 10_000

_log = logging.getLogger("interpreter.sandbox")


class Workspace:
    def __init__(self, provider: Provider, share: Share | None, transcript: Transcript) -> None:
        self._provider, self._share, self._fresh = provider, share, provider.settings.fresh
        self._transcript = transcript
        self.prints_in_full = True
        """Turn it off to compare what blocks print with what they did in the first release."""
        self._start_empty()
        self._storage.recall(self._attached)
        if self._journal.entries:
            self._kernels.lease.state = State.CLOSED

    def _start_empty(self) -> None:
        self._process = os.getpid()
        self._journal = Journal(self._provider.capacity, self._provider.settings.scratch)
        self._storage = Storage(self._transcript, self._journal)
        self._attached = Attached(self._journal)
        self._attachments = Attachments(self._journal, self._attached)
        self._kernels = Kernels(
            self._provider, self._share, self._journal, self._storage, self._catch_up
        )
        self._unrecorded: tuple[Step, Execute] | None = None
        self._undelivered: dict[str, File] = {}

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        if not self._kernels.lease.usable():
            yield from self._provider.prepare(cancel)

    @contextlib.contextmanager
    def expecting_a_block(self, cancel: threading.Event) -> Iterator[None]:
        """Hold on to the sandbox meanwhile, or get one ready."""
        with self._turn(cancel):
            self._kernels.get_ahead()
        with self._kernels.lease.awaiting_a_reply():
            yield

    def begin_question(self) -> None:
        """What its blocks do can then be undone without running the earlier ones again."""
        if not self._fresh:
            self._kernels.checkpoints.begin_question()

    def take_up(self, turn: Turn, cancel: threading.Event) -> Events:
        """Get the files and variables ready for this turn, as if only the turns that count had run.

        That undoes a question that was retried and the other tries at this one, and brings back
        the try that was chosen for the question before.
        """
        others = [each for each in self._transcript.tries(turn) if each is not turn]
        rivals = _steps_in(others)
        void = rivals | _steps_in(each for each in self._transcript.turns if each.superseded)
        if not (void or self._journal.aside):
            return
        with self._turn(cancel), unless_cancelled(cancel):
            journal, kernels = self._journal, self._kernels
            if undone := [entry for entry in journal.entries if id(entry.step) in void]:
                for name in (name for entry in undone for name in entry.changes):
                    self._undelivered.pop(name, None)
                yield from kernels.undo(undone, cancel, may_return=id(undone[0].step) in rivals)
            if chosen := [entry for entry in journal.aside if id(entry.step) not in void]:
                yield from kernels.redo(chosen, cancel)
            kernels.forget([entry for entry in journal.aside if id(entry.step) not in rivals])

    def outline(self, step: Step, cancel: threading.Event) -> Outline | None:
        """What a block consists of, without running it. None if that was cancelled."""
        with self._turn(cancel), unless_cancelled(cancel):
            found = reports.outline(step, self._kernels.any_sandbox(cancel), cancel)
            self._kernels.note_losses()
            return None if cancel.is_set() else found
        return None

    def picture(self, name: str, cancel: threading.Event) -> Image | None:
        """That file, made small and plain. None if it is no sound picture, or on cancel."""
        with self._turn(cancel), unless_cancelled(cancel):
            return pictures.shrunk(name, self._journal, self._kernels, cancel)
        return None

    def check(self, uploads: list[Upload]) -> None:
        for name in (each.name for each in self._provider.settings.tools):
            if any(upload.variable == name for upload in uploads):
                raise InputError(f"A table and a tool are both named {name}. Rename one.")
        self._attachments.check(uploads)

    def attach(
        self, upload: Upload, cancel: threading.Event
    ) -> Generator[NoticeEvent, None, Attachment | None]:
        """None if it was cancelled."""
        with self._turn(cancel), unless_cancelled(cancel):
            if not (sandbox := (yield from self._kernels.ready("python", cancel))):
                return None
            yield NoticeEvent(kind="progress", text=f"Reading {upload.name}")
            sandbox.expect_load()
            with contextlib.closing(Copies(upload, self._journal, cancel)) as copies:
                copies.take_the_upload()
                if cancel.is_set():
                    return None
                lease = self._kernels.lease
                lease.state = State.HALF_ATTACHED  # unless all goes well
                if attached := self._attachments.add(upload, copies, sandbox, cancel):
                    lease.state = State.SOUND
                elif sandbox.outcome().execution.status == "ok":  # its tables were loaded
                    self._kernels.checkpoints.outdated.add("python")
                self._kernels.note_losses()
                return attached
        return None

    def remove(self, name: str, cancel: threading.Event) -> None:
        """An attachment. If this sandbox cannot follow, the next block gets a new one."""
        with self._turn(cancel), contextlib.suppress(SandboxError):
            lease = self._kernels.lease
            if not (entry := self._attached.remove(name)):
                return
            sandbox = lease.usable()
            lease.spoil(State.HALF_ATTACHED)
            if sandbox:
                for each in entry.changes:
                    sandbox.remove(each)
                if not entry.job or sandbox.run(entry.job, cancel).execution.status == "ok":
                    lease.state = State.SOUND
                self._kernels.note_losses()

    def has(self, name: str) -> bool:
        return name in self._journal.contents

    def keep_members(self, card: Attachment) -> FileRef | None:
        return self._storage.keep_members(card)

    def combine(
        self, new: list[str], cancel: threading.Event
    ) -> Generator[NoticeEvent, None, Combination | None]:
        """`new` are the files that were attached since the last question or block."""
        if (files := combining.files_due(self._attached, new)) is None:
            return None
        with self._turn(cancel), unless_cancelled(cancel):
            if sandbox := (yield from self._kernels.ready("python", cancel)):
                yield NoticeEvent(kind="progress", text="Combining the files with the same columns")
                made = combining.combine(files, new, self._journal, self._attached, sandbox, cancel)
                self._kernels.checkpoints.outdated.update([] if made else ["python"])
                self._kernels.note_losses()
                return made
        return None

    def compare(
        self, card: Attachment, cancel: threading.Event, is_whole: bool = True
    ) -> Generator[NoticeEvent, None, Doubt | None]:
        """A doubt, if the file would not be read today as its card says."""
        with self._turn(cancel), unless_cancelled(cancel):
            is_due = self._attached.is_current(card)
            if is_due and (sandbox := (yield from self._kernels.ready("python", cancel))):
                yield NoticeEvent(kind="progress", text=f"Checking how {card.name} was read")
                doubt = self._attachments.compare(card, is_whole, sandbox, cancel)
                self._kernels.note_losses()
                return doubt
        return None

    def whole(self, table: TableCard, cancel: threading.Event) -> FileRef | None:
        """All the rows of an attached table, from its variable. None if they are too many."""
        with self._turn(cancel):
            for notice in self._kernels.ready("python", cancel):
                if notice.kind == "warning":
                    raise InputError(notice.text)
            if not (sandbox := self._kernels.lease.usable()):
                return None
            room = self._provider.capacity // _SHARE_FOR_AN_ATTACHED_TABLE
            job = Show(variable=table.variable, table=table.own_name, room_for_rows=room)
            done, json, _ = sandbox.run(job, cancel)
            if done.status == "error":
                raise InputError(f"The table could not be loaded. {error_line(done)}")
            return rows.fetch(sandbox, json["tables"], room, self._transcript).get(0)

    def execute(
        self,
        step: Step,
        cancel: threading.Event,
        stand_in: StandInUse = "never",
        examine: Examine | None = None,
    ) -> Generator[Event, None, Execution]:
        """It notes in the step what is needed to run it again."""
        step.seed, names = new_seed(), set(self._journal.contents)
        step.functions = {each.name: each.parameters for each in self._provider.settings.tools}
        with self._turn(cancel):
            job = self._job(step, stand_in, wants_a_result=bool(examine))
            if sandbox := (yield from self._kernels.ready_for_a_block(step.kernel, cancel)):
                self._unrecorded = step, job
                _log.debug("Running %s in %s: %r", step.language, sandbox.name, step.code)
                yield from sandbox.stream(job, cancel, self._responder(step))
                execution, warnings = self._record(step, job, sandbox)
                if examine:
                    fetch = partial(self._inspector(cancel).fetch, step.kernel, LARGEST_JSON_BYTES)
                    with unless_cancelled(cancel):
                        execution = examine(step, execution, fetch)
            else:
                step.statements, step.effects, step.other_files = [], Effects(), OtherFiles()
                execution, warnings = _never_started(step, self._undelivered.values()), []
        step.removed = sorted({*names, *self._undelivered} - self._journal.contents.keys())
        for file in execution.files:
            yield FileEvent(file=file)
            self._undelivered.pop(file.name, None)
        yield from (NoticeEvent(kind="warning", text=text) for text in warnings)
        yield ExecutionEvent(execution=execution)
        return execution

    @contextlib.contextmanager
    def inspecting(self, cancel: threading.Event) -> Iterator[Inspector]:
        with self._turn(cancel):
            yield self._inspector(cancel)

    def portable(self, keep: portable.Keep, cancel: threading.Event) -> list[Turn]:
        """Copies of the turns, from which another workspace can be filled."""
        with self._turn(cancel):
            self._kernels.save_values(cancel)
            return portable.turns_of(self._transcript, self._journal, keep)

    def deliver_later(self, files: Iterable[File]) -> None:
        """Files that never reached the caller come back with the next block's."""
        self._undelivered = {file.name: file for file in files} | self._undelivered

    def take_losses(self) -> list[str]:
        return self._kernels.take_losses()

    @property
    def has_a_sandbox(self) -> bool:
        return self._kernels.lease.has_a_slot

    def offer_sandbox(self) -> None:
        self._kernels.lease.offer()

    def suspend(self, cancel: threading.Event | None = None) -> None:
        """Save the variables and let the sandbox go, unless it is in use."""
        self._kernels.lease.release_if_idle(0, State.CLOSED, cancel)

    def close(self) -> None:
        with contextlib.closing(self._journal.store):
            self._kernels.lease.close()

    @contextlib.contextmanager
    def _turn(self, cancel: threading.Event) -> Iterator[None]:
        if self._process != os.getpid():  # a fork must leave its parent's sandbox and store alone
            self._start_empty()
        with self._kernels.in_use(cancel), cpu_usage.using(cpu_usage.CORES_OF_A_SANDBOX):
            self._catch_up()
            try:
                yield
            finally:
                if self._fresh and not self._unrecorded:
                    self._kernels.lease.release()

    def _catch_up(self) -> None:
        """Record a block whose reader walked away."""
        if self._unrecorded and (sandbox := self._kernels.lease.sandbox):
            self._record(*self._unrecorded, sandbox)

    def _inspector(self, cancel: threading.Event) -> Inspector:
        return Inspector(self._journal, self._kernels, self._fresh, cancel)

    def _responder(self, step: Step) -> Respond | None:
        if not (functions := self._provider.settings.tools):
            return None
        turn = self._storage.turn_of(step)
        assert turn
        return responders.running(functions, turn, self._transcript.tries(turn))

    def _job(self, step: Step, stand_in: StandInUse, wants_a_result: bool) -> Execute:
        stands_in = stand_in != "never" and step.language == "python"
        watches_data, is_a_chat = self._provider.settings.watch_data, self._transcript.is_saved
        return Execute(
            code=step.code,
            language=step.kernel,
            is_typescript=step.language == "typescript",
            timeout=step.timeout,
            tables=self._attached.tables_for(step.kernel),
            full_output=self._provider.settings.full_output,
            prints_in_full=self.prints_in_full,
            stand_ins=self._attached.stand_ins(partial(_is_sure, stand_in)) if stands_in else {},
            number=self._journal.blocks_run + 1,
            seed=step.seed,
            watches_data=watches_data,
            watched_files=self._attached.unchanged() if watches_data else [],
            room_for_rows=self._provider.capacity // _SHARE_FOR_RESULTS if is_a_chat else 0,
            wants_previews=is_a_chat and not self._fresh,
            functions=step.functions,
            result=VARIABLE if wants_a_result else "",
        )

    def _record(self, step: Step, job: Execute, sandbox: Sandbox) -> tuple[Execution, list[str]]:
        """Fetch and note what the block did. Return that, and what the user must know of it."""
        done, json, ending = outcome = sandbox.outcome()
        loss = _loss_of(job.language, ending, sandbox)
        outputs = Outputs(sandbox, ending, self._journal)
        if job.room_for_rows:
            step.rows = rows.fetch(sandbox, json["tables"], job.room_for_rows, self._transcript)
        reports.note(step, outcome, is_lost=bool(loss))
        step.calls = done.calls
        if _log.isEnabledFor(logging.DEBUG):
            _log_the_ending(done)
        step.observations = reports.observations_in(outcome) if job.watches_data else None
        earlier = [] if self._fresh else [*self._journal.entries]
        entry = self._journal.add_block(
            step, job, trace_of(done), outputs.changes, is_listed_whole(ending)
        )
        self._unrecorded = None
        self._storage.keep_other_files(entry, handed_back=outputs.files)
        self._kernels.note_losses()
        warnings = [
            *outputs.complaints(),
            *crossing.warnings(step, self._attached.variables, earlier),
        ]
        if loss and not (self._fresh or self._kernels.lease.closed):
            warnings.append(loss)
        self._undelivered |= outputs.files
        made = {"files": list(self._undelivered.values()), "files_left_out": outputs.files_left_out}
        shown = {"tables": tables_in(json["tables"]), "formulas": formulas_in(json["formulas"])}
        error = done.error and crossing.with_advice(done.error, step.kernel, earlier)
        return done.model_copy(update={**made, **shown, "error": error}), warnings


def _log_the_ending(done: Execution) -> None:
    told = {"stdout": done.stdout, "stderr": done.stderr, "value": done.value, "error": done.error}
    brief = {name: shorten(text, _LONGEST_LOGGED) for name, text in told.items() if text}
    _log.debug("The block ended as %s after %.3f s: %r", done.status, done.seconds, brief)


def _steps_in(turns: Iterable[Turn]) -> set[int]:
    """By identity, since two steps may be equal."""
    return {id(step) for turn in turns for step in turn.steps}


def _is_sure(use: StandInUse, card: Attachment) -> bool | None:
    if not any(table.needs_options for table in card.tables):
        return None
    return use == "always" or not any(table.is_in_doubt for table in card.tables)


def _loss_of(language: Kernel, ending: Finished, sandbox: Sandbox) -> str | None:
    remedy = "Make them again if you need them."
    if not sandbox.alive:
        return f"What this block did to variables and files is gone with its sandbox. {remedy}"
    if language in ending.lost:
        return f"{TITLES[language]} ended, so this block's own variables are gone. {remedy}"
    return None


def _never_started(step: Step, files: Iterable[File]) -> Execution:
    return Execution(
        code=step.code,
        language=step.language,
        status="cancelled",
        error="The code was cancelled before it started.",
        seconds=0,
        files=list(files),
        isolation=Isolation(ok=False, checks=[]),
    )
