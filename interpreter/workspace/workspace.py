"""Runs blocks and takes attachments, in a sandbox that is replaced and restored when need be."""

import contextlib
import os
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator

from interpreter.core import cpu_usage
from interpreter.core.diagnosis import Isolation
from interpreter.core.errors import SandboxError
from interpreter.core.events import CodeEvent, Events, ExecutionEvent, FileEvent, NoticeEvent
from interpreter.core.inputs import Upload
from interpreter.core.languages import TITLES, Language
from interpreter.core.results import Attachment, Execution, File
from interpreter.sandbox.jobs import CORES_AT_WORK, Job, Outcome, Sandbox, SandboxProvider
from interpreter.workspace.attachments import Attachments
from interpreter.workspace.blobs import in_pieces
from interpreter.workspace.journal import Contents, Journal, Version
from interpreter.workspace.lease import Lease
from interpreter.workspace.outputs import Outputs, tables_in
from interpreter.workspace.restore import Restoration, RuinedError


class Workspace:
    def __init__(
        self, provider: SandboxProvider, fresh: bool, idle_seconds: float, full_output: bool
    ) -> None:
        self._provider = provider
        self._fresh, self._full_output = fresh, full_output
        self._idle_seconds = idle_seconds
        self._unrecorded: Job | None
        self._undelivered: dict[str, File]
        self._start_empty()

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        if not self._lease.usable():
            yield from self._provider.prepare(cancel)

    @contextlib.contextmanager
    def expecting_a_block(self) -> Iterator[None]:
        """Hold on to the sandbox meanwhile, or get one ready."""
        with self._turn():
            self._lease.get_a_head_start()
            self._lease.expects_a_block = True
        try:
            yield
        finally:
            self._lease.expects_a_block = False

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
            sandbox.expect_card()
            with self._attachments.copy(upload, cancel) as version:
                if cancel.is_set():
                    return None
                self._lease.why_ended = "was left with half a file"  # unless all goes well
                if attached := self._attachments.add(upload, version, sandbox, cancel):
                    self._lease.why_ended = _why_spent(attached.outcome)
                    return attached.attachment
        return None

    def execute(
        self, block: CodeEvent, cancel: threading.Event, timeout: float | None = None
    ) -> Events:
        job = Job(block.code, block.language, timeout, full_output=self._full_output)
        news: list[str] = []
        with self._turn():
            if sandbox := (yield from self._ready(block.language, cancel)):
                self._unrecorded = job
                yield from sandbox.execute(job, cancel)
                execution, news = self._record(job, sandbox)
            else:
                execution = _never_started(block)
        files = list(self._undelivered.values())
        for file in files:
            yield FileEvent(file=file)
            self._undelivered.pop(file.name, None)
        yield from (NoticeEvent(kind="warning", text=text) for text in news)
        yield ExecutionEvent(execution=execution.model_copy(update={"files": files}))

    def deliver_later(self, files: Iterable[File]) -> None:
        """Files that never reached the caller come back with the next block's."""
        self._undelivered = {file.name: file for file in files} | self._undelivered

    def recall_attachment(self, attachment: Attachment, pieces: Iterable[bytes] | None) -> None:
        """Take over a file from a conversation that was closed. The next sandbox gets it.

        Without `pieces` it is lost, and the next sandbox says so.
        """
        key = None if pieces is None else self._journal.store.put(pieces)
        was_read = bool(key and attachment.tables)
        self._attachments.record(attachment, Version(attachment.size, key), was_read)
        self._lease.why_ended = "was closed"

    def recall_block(
        self, done: Execution, ran: str | None, removed: Iterable[str], lost: Iterable[str]
    ) -> None:
        """Likewise a block and its files. Of one that failed, only the code that `ran` is kept."""
        changes: Contents = {name: Version(0, None) for name in lost}
        changes |= dict.fromkeys(removed)
        for file in done.files:
            if file.name not in changes:
                key = self._journal.store.put(in_pieces(file.data))
                changes[file.name] = Version(len(file.data), key)
        code = done.code if done.status == "ok" else f"{ran}\npass"  # with no value, as it had none
        job = Job(code, done.language)
        self._journal.add_block(job, done, changes, bool(ran), has_unlisted_changes=True)
        self._journal.failed_blocks += ran is None
        self._lease.why_ended = "was closed"

    @property
    def file_names(self) -> set[str]:
        return set(self._journal.contents)

    def take_news(self) -> list[str]:
        """What could not be restored since the last call, even for a block of the user's own."""
        return [self._news.popleft() for _ in range(len(self._news))]

    def close(self) -> None:
        with contextlib.closing(self._journal.store):
            self._lease.close()

    def _start_empty(self) -> None:
        self._process = os.getpid()
        self._lease = Lease(self._provider, self._idle_seconds, self._catch_up)
        self._journal = Journal(self._provider.capacity)
        self._attachments = Attachments(self._journal)
        self._unrecorded = None
        self._undelivered = {}
        self._news: deque[str] = deque(maxlen=8)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        if self._process != os.getpid():  # a fork must leave its parent's sandbox and store alone
            self._start_empty()
        with self._lease.in_use(), cpu_usage.using(CORES_AT_WORK):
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
            return None if cancel.is_set() else sandbox
        self._journal.temp_files.clear()
        why, restoration = lease.why_ended, Restoration(self._journal, cancel)
        lease.why_ended = why or "was only half ready"
        while lease.why_ended and not cancel.is_set():
            if lease.must_queue:
                yield NoticeEvent(kind="progress", text="Waiting for a sandbox: all are in use")
            with _unless(cancel), contextlib.suppress(RuinedError):
                yield from self._restore(restoration, lease.renew(cancel), language)
                if not cancel.is_set():
                    lease.why_ended = None
        yield from self._tell_of(restoration, None if lease.why_ended else why)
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

    def _tell_of(self, restoration: Restoration, why: str | None) -> list[NoticeEvent]:
        """`why` is what became of the last sandbox, if another has now taken its place."""
        journal, losses, notices = self._journal, restoration.losses, []
        if why and not self._fresh and (journal.entries or journal.failed_blocks):
            text = f"The sandbox {why}. A new one has the files, and has run the successful blocks."
            notices.append(NoticeEvent(text=text))
            if failed := journal.failed_blocks:
                blocks = "a block" if failed == 1 else f"{failed} blocks"
                losses = [f"Any variables set by {blocks} that did not succeed are gone.", *losses]
            journal.failed_blocks = 0
        self._news.extend(losses)
        return [*notices, *(NoticeEvent(kind="warning", text=loss) for loss in losses)]

    def _record(self, job: Job, sandbox: Sandbox) -> tuple[Execution, list[str]]:
        """Fetch and note what the block did. Return that, and what the user must know of it."""
        outcome = sandbox.outcome()
        harvest, done = Outputs(sandbox, outcome, self._journal), outcome.execution
        repeatable = done.status == "ok" and job.language not in outcome.lost
        self._journal.add_block(job, done, harvest.changes, repeatable, bool(outcome.unlisted))
        self._unrecorded, self._lease.why_ended = None, _why_spent(outcome)
        news = harvest.complaints()
        if not (self._fresh or self._lease.closed):
            if loss := _loss_of(job, outcome, sandbox):
                news.append(loss)
            elif not repeatable:
                self._journal.failed_blocks += 1
        self._undelivered |= harvest.files
        results = {"files_left_out": harvest.files_left_out, "tables": tables_in(outcome.data)}
        return done.model_copy(update=results), news


@contextlib.contextmanager
def _unless(cancel: threading.Event) -> Iterator[None]:
    """Closing a conversation takes the sandbox from under whatever it has just cancelled."""
    try:
        yield
    except SandboxError:
        if not cancel.is_set():
            raise


def _loss_of(job: Job, outcome: Outcome, sandbox: Sandbox) -> str | None:
    if not sandbox.alive:
        return "What this block did to variables and files is gone with its sandbox."
    if job.language in outcome.lost:
        return f"{TITLES[job.language]} ended, so this block's own variables are gone."
    return None


def _why_spent(outcome: Outcome) -> str | None:
    lost = " and ".join(TITLES[language] for language in outcome.lost)
    return f"lost its {lost}" if lost else None


def _never_started(block: CodeEvent) -> Execution:
    return Execution(
        code=block.code,
        language=block.language,
        status="cancelled",
        error="The code was cancelled before it started.",
        seconds=0,
        isolation=Isolation(ok=False, checks=[]),
    )
