"""Runs blocks and takes attachments, in a sandbox that is replaced and restored when need be."""

import contextlib
import os
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from functools import partial

from interpreter.core import cpu_usage
from interpreter.core.cards import Attachment, Doubt, StandInUse
from interpreter.core.diagnosis import Isolation
from interpreter.core.errors import SandboxError
from interpreter.core.events import Event, ExecutionEvent, FileEvent, NoticeEvent
from interpreter.core.inputs import Upload
from interpreter.core.languages import TITLES, Language
from interpreter.core.results import Execution, File
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Step
from interpreter.sandbox.limiter import Share
from interpreter.sandbox.protocol import Execute, Finished
from interpreter.sandbox.provider import Provider
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.attachments import Attachments
from interpreter.workspace.journal import Journal
from interpreter.workspace.lease import Lease, State
from interpreter.workspace.outputs import Outputs, tables_in
from interpreter.workspace.recall import recall
from interpreter.workspace.restore import Restoration, RuinedError


class Workspace:
    def __init__(self, provider: Provider, share: Share | None, earlier: Transcript) -> None:
        self._provider, self._share, self._fresh = provider, share, provider.settings.fresh
        self._start_empty()
        recall(earlier, self._journal, self._attachments)
        if self._journal.entries or self._journal.failed_blocks:
            self._lease.state = State.CLOSED

    def _start_empty(self) -> None:
        self._process = os.getpid()
        self._lease = Lease(self._provider, self._share, self._catch_up)
        self._journal = Journal(self._provider.capacity)
        self._attachments = Attachments(self._journal)
        self._unrecorded: Execute | None = None
        self._undelivered: dict[str, File] = {}
        self._losses: deque[str] = deque(maxlen=8)

    @property
    def was_evicted(self) -> bool:
        return self._lease.state is State.EVICTED

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        if not self._lease.usable():
            yield from self._provider.prepare(cancel)

    @contextlib.contextmanager
    def expecting_a_block(self) -> Iterator[None]:
        """Hold on to the sandbox meanwhile, or get one ready."""
        with self._turn():
            self._lease.prefetch()
        with self._lease.awaiting_a_reply():
            yield

    def check(self, uploads: list[Upload]) -> None:
        self._attachments.check(uploads)

    def attach(
        self, upload: Upload, cancel: threading.Event
    ) -> Generator[NoticeEvent, None, Attachment | None]:
        """None if it was cancelled."""
        with self._turn(), _unless(cancel):
            if not (sandbox := (yield from self._ready("python", cancel))):
                return None
            yield NoticeEvent(kind="progress", text=f"Reading {upload.name}")
            sandbox.expect_load()
            with self._attachments.copy(upload, cancel) as version:
                if cancel.is_set():
                    return None
                self._lease.state = State.HALF_ATTACHED  # unless all goes well
                if attached := self._attachments.add(upload, version, sandbox, cancel):
                    self._lease.state = _state_after(sandbox.outcome().ending)
                    return attached
        return None

    def compare(
        self, card: Attachment, cancel: threading.Event, is_whole: bool = True
    ) -> Generator[NoticeEvent, None, Doubt | None]:
        """A doubt, if the file would not be read today as its card says."""
        with self._turn(), _unless(cancel):
            is_due = self._attachments.is_current(card)
            if is_due and (sandbox := (yield from self._ready("python", cancel))):
                yield NoticeEvent(kind="progress", text=f"Checking how {card.name} was read")
                doubt = self._attachments.compare(card, is_whole, sandbox, cancel)
                self._lease.state = _state_after(sandbox.outcome().ending)
                return doubt
        return None

    def execute(
        self,
        step: Step,
        cancel: threading.Event,
        timeout: float | None = None,
        stand_in: StandInUse = "never",
    ) -> Generator[Event, None, Execution]:
        """It notes in the step which files are gone, for when a saved chat is recalled."""
        full = self._provider.settings.full_output
        job = Execute(code=step.code, language=step.language, timeout=timeout, full_output=full)
        names = set(self._journal.contents)
        with self._turn():
            if stand_in != "never" and step.language == "python":
                stand_ins = self._attachments.stand_ins(partial(_is_sure, stand_in))
                job = job.model_copy(update={"stand_ins": stand_ins})
            if sandbox := (yield from self._ready(step.language, cancel)):
                self._unrecorded = job
                yield from sandbox.stream(job, cancel)
                execution, warnings = self._record(job, sandbox)
            else:
                execution, warnings = _never_started(step, self._undelivered.values()), []
        step.removed = sorted({*names, *self._undelivered} - self._journal.contents.keys())
        for file in execution.files:
            yield FileEvent(file=file)
            self._undelivered.pop(file.name, None)
        yield from (NoticeEvent(kind="warning", text=text) for text in warnings)
        yield ExecutionEvent(execution=execution)
        return execution

    def deliver_later(self, files: Iterable[File]) -> None:
        """Files that never reached the caller come back with the next block's."""
        self._undelivered = {file.name: file for file in files} | self._undelivered

    def take_losses(self) -> list[str]:
        return [self._losses.popleft() for _ in range(len(self._losses))]

    def close(self) -> None:
        with contextlib.closing(self._journal.store):
            self._lease.close()

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        if self._process != os.getpid():  # a fork must leave its parent's sandbox and store alone
            self._start_empty()
        with self._lease.in_use(), cpu_usage.using(cpu_usage.CORES_OF_A_SANDBOX):
            self._catch_up()
            try:
                yield
            finally:
                if self._fresh and not self._unrecorded:
                    self._lease.release()

    def _catch_up(self) -> None:
        """Record a block whose reader walked away."""
        if self._unrecorded and self._lease.sandbox:
            self._record(self._unrecorded, self._lease.sandbox)

    def _ready(
        self, language: Language, cancel: threading.Event
    ) -> Generator[NoticeEvent, None, Sandbox | None]:
        """A sandbox with the conversation's files and variables, unless that is cancelled."""
        lease = self._lease
        if self._fresh:
            self._journal.forget_blocks()
        elif sandbox := lease.usable():
            sandbox.heed(cancel.is_set)
            return None if cancel.is_set() else sandbox
        self._journal.temp_files.clear()
        cause, restoration = lease.state, Restoration(self._journal, cancel)
        lease.spoil(State.HALF_RESTORED)
        while lease.state is not State.SOUND and not cancel.is_set():
            if lease.must_wait:
                yield NoticeEvent(kind="progress", text="Waiting for a sandbox: all are in use")
            with _unless(cancel), contextlib.suppress(RuinedError):
                yield from self._restore(restoration, lease.renew(cancel), language)
                if not cancel.is_set():
                    lease.state = State.SOUND
        was_replaced = lease.state is State.SOUND and not self._fresh
        yield from self._tell_of(restoration, cause if was_replaced else State.SOUND)
        return None if cancel.is_set() else lease.sandbox

    def _restore(
        self, restoration: Restoration, sandbox: Sandbox, language: Language
    ) -> Iterator[NoticeEvent]:
        entries = self._journal.entries
        if self._fresh:  # JavaScript has no use for the attachments' tables
            entries = [
                entry for entry in entries if not entry.job or entry.job.language == language
            ]
        for step in restoration.carry_out(sandbox, entries):
            if not self._fresh:
                text = f"Restoring the sandbox: step {step} of {len(entries)}"
                yield NoticeEvent(kind="progress", text=text)

    def _tell_of(self, restoration: Restoration, cause: State) -> list[NoticeEvent]:
        """`cause` is what became of the last sandbox, if another has now taken its place."""
        journal, losses, notices = self._journal, list(dict.fromkeys(restoration.losses)), []
        if cause is not State.SOUND and (journal.entries or journal.failed_blocks):
            now = "A new one has the files, and has run the successful blocks."
            notices.append(NoticeEvent(text=f"The sandbox {cause.value}. {now}"))
            if failed := journal.failed_blocks:
                blocks = "a block" if failed == 1 else f"{failed} blocks"
                losses = [f"Any variables set by {blocks} that did not succeed are gone.", *losses]
            journal.failed_blocks = 0
        self._losses.extend(losses)
        return [*notices, *(NoticeEvent(kind="warning", text=loss) for loss in losses)]

    def _record(self, job: Execute, sandbox: Sandbox) -> tuple[Execution, list[str]]:
        """Fetch and note what the block did. Return that, and what the user must know of it."""
        done, json, ending = sandbox.outcome()
        outputs = Outputs(sandbox, ending, self._journal)
        again = job if done.status == "ok" and job.language not in ending.lost else None
        self._journal.add_block(done, again, outputs.changes, bool(ending.unlisted))
        self._unrecorded, self._lease.state = None, _state_after(ending)
        warnings = outputs.complaints()
        if not (self._fresh or self._lease.closed):
            if loss := _loss_of(job.language, ending, sandbox):
                warnings.append(loss)
            elif not again:
                self._journal.failed_blocks += 1
        self._undelivered |= outputs.files
        made = {"files": list(self._undelivered.values()), "files_left_out": outputs.files_left_out}
        return done.model_copy(update=made | {"tables": tables_in(json["tables"])}), warnings


@contextlib.contextmanager
def _unless(cancel: threading.Event) -> Iterator[None]:
    """Closing a conversation takes the sandbox from under whatever it has just cancelled."""
    try:
        yield
    except SandboxError:
        if not cancel.is_set():
            raise


def _is_sure(use: StandInUse, card: Attachment) -> bool | None:
    if not any(table.needs_options for table in card.tables):
        return None
    return use == "always" or not any(table.is_in_doubt for table in card.tables)


def _loss_of(language: Language, ending: Finished, sandbox: Sandbox) -> str | None:
    if not sandbox.alive:
        return "What this block did to variables and files is gone with its sandbox."
    if language in ending.lost:
        return f"{TITLES[language]} ended, so this block's own variables are gone."
    return None


def _state_after(ending: Finished) -> State:
    if "python" in ending.lost:
        return State.LOST_BOTH if "javascript" in ending.lost else State.LOST_PYTHON
    return State.LOST_JAVASCRIPT if ending.lost else State.SOUND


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
