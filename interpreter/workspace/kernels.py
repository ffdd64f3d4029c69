"""Gives the workspace a sandbox whose files and variables are what the journal says."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterator
from concurrent.futures import Future, wait

from interpreter.core.errors import SandboxError
from interpreter.core.events import NoticeEvent
from interpreter.core.languages import Kernel
from interpreter.core.threads import has_finished, in_the_background
from interpreter.sandbox.limiter import Share
from interpreter.sandbox.provider import Provider
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.checkpoints import Checkpoints, languages_of
from interpreter.workspace.journal import Entry, Journal, Version
from interpreter.workspace.lease import Lease, State
from interpreter.workspace.restore import Restoration, RuinedError
from interpreter.workspace.snapshots import Snapshots
from interpreter.workspace.storage import Storage

Readying = Generator[NoticeEvent, None, Sandbox | None]
"""It gives None if it is cancelled."""

_LOSSES = {
    frozenset({"python"}): State.LOST_PYTHON,
    frozenset({"javascript"}): State.LOST_JAVASCRIPT,
    frozenset({"python", "javascript"}): State.LOST_BOTH,
}


class Kernels:
    def __init__(
        self,
        provider: Provider,
        share: Share | None,
        journal: Journal,
        storage: Storage,
        catch_up: Callable[[], object],
    ) -> None:
        self._fresh, self._journal, self._storage = provider.settings.fresh, journal, storage
        self._catch_up = catch_up
        self._snapshots = Snapshots(journal, storage)
        self.lease = Lease(provider, share, self._before_release)
        self.checkpoints = Checkpoints(journal, self._snapshots)
        self._ahead: tuple[Future[None], threading.Event] | None = None
        self._losses: deque[str] = deque(maxlen=8)

    @contextlib.contextmanager
    def in_use(self, cancel: threading.Event) -> Iterator[None]:
        with self.lease.in_use(cancel):
            self._take_over(cancel)
            yield

    def get_ahead(self) -> None:
        """While the model is writing, open a sandbox or take the checkpoint."""
        self.lease.prefetch()
        if (sandbox := self.lease.usable()) and self.checkpoints.is_due("python"):
            stop = threading.Event()
            self._ahead = in_the_background(lambda: self._checkpoint("python", sandbox, stop)), stop

    def ready(self, language: Kernel, cancel: threading.Event) -> Readying:
        lease = self.lease
        if not self._fresh and (sandbox := lease.usable()):
            return None if cancel.is_set() else sandbox
        self._save_for_the_next(cancel)
        if cancel.is_set():
            return None
        cause, restoration = lease.state, self._restoration(cancel)
        lease.spoil(State.HALF_RESTORED)
        while lease.state is not State.SOUND and not cancel.is_set():
            if lease.must_wait:
                yield NoticeEvent(kind="progress", text="Waiting for a sandbox: all are in use")
            with unless_cancelled(cancel), contextlib.suppress(RuinedError):
                sandbox = self._renew(cancel)
                journal = self._journal
                entries = journal.without_blocks(language) if self._fresh else journal.entries
                yield from self._follow(restoration.carry_out(sandbox, entries, {}, {}), cancel)
        was_replaced = lease.state is State.SOUND and cause is not State.SOUND
        if was_replaced and self._journal.entries and not self._fresh:
            text = f"The sandbox {cause.value}. Its files and variables were restored in a new one."
            yield NoticeEvent(text=text)
        yield from self._tell_of(restoration)
        return None if cancel.is_set() else lease.sandbox

    def ready_for_a_block(self, language: Kernel, cancel: threading.Event) -> Readying:
        sandbox = yield from self.ready(language, cancel)
        if sandbox and self.checkpoints.is_due(language):
            self._checkpoint(language, sandbox, cancel)
            return (yield from self.ready(language, cancel))  # that may have ended the kernel
        return sandbox

    def any_sandbox(self, cancel: threading.Event) -> Sandbox:
        """For a job that needs neither files nor variables."""
        if self.lease.sandbox and self.lease.sandbox.alive:
            return self.lease.sandbox
        self.lease.usable()
        self.lease.spoil(State.HALF_RESTORED)
        return self._renew(cancel)

    def undo(
        self, entries: Collection[Entry], cancel: threading.Event, may_return: bool
    ) -> Iterator[NoticeEvent]:
        """In the same sandbox if it can be done. Otherwise the next block gets a new one."""
        lease, present = self.lease, dict(self._journal.contents)
        if may_return and not self._fresh and (sandbox := lease.usable()):
            self.checkpoints.save_try(entries, sandbox, cancel)
        sandbox = lease.usable() or lease.sandbox
        is_known = not any(entry.has_unlisted_changes for entry in entries)
        is_tidy = lease.state in (State.SOUND, *_LOSSES.values())
        self.checkpoints.undo(entries)
        if not sandbox:
            return
        lease.state = State.UNDONE
        if is_known and is_tidy and sandbox.alive and not self._fresh:
            with contextlib.suppress(SandboxError):
                reached = self.checkpoints.roll_back(sandbox, cancel)
                yield from self._catch_up_with_the_journal(sandbox, reached, present, cancel)

    def redo(self, entries: list[Entry], cancel: threading.Event) -> Iterator[NoticeEvent]:
        """Bring back a try that was undone. A new checkpoint is taken first, for Retry."""
        lease, present, checkpoints = self.lease, dict(self._journal.contents), self.checkpoints
        checkpoints.begin_question()
        reached = None
        with contextlib.suppress(SandboxError):
            if not self._fresh and (sandbox := lease.usable()):
                for language in filter(checkpoints.is_due, sorted(languages_of(entries))):
                    self._checkpoint(language, sandbox, cancel)
                # Node would refuse to declare a name again, so its values go to a new kernel.
                checkpoints.outdated.update(languages_of(entries) - {"python"})
                reached = checkpoints.roll_back(sandbox, cancel)
        checkpoints.redo(entries)
        if lease.sandbox:
            lease.spoil(State.UNDONE)
            if reached is not None and not cancel.is_set():
                yield from self._catch_up_with_the_journal(lease.sandbox, reached, present, cancel)

    def forget(self, entries: Collection[Entry]) -> None:
        """They were undone, and will not come back."""
        for entry in entries:
            self._snapshots.discard(entry)
            self._journal.forget(entry)

    def save_values(self, cancel: threading.Event) -> None:
        """Those of the present sandbox, which goes on."""
        if not self._fresh and (sandbox := self.lease.usable()):
            self.checkpoints.save_latest(sandbox, cancel)
            self._spoil_if_outdated()

    def note_losses(self) -> None:
        """After each job, since any may end a kernel."""
        if sandbox := self.lease.sandbox:
            self.checkpoints.outdated.update(sandbox.outcome().ending.lost)
        self._spoil_if_outdated()

    def take_losses(self) -> list[str]:
        return [self._losses.popleft() for _ in range(len(self._losses))]

    def _spoil_if_outdated(self) -> None:
        self.lease.spoil(_LOSSES.get(frozenset(self.checkpoints.outdated), State.SOUND))

    def _renew(self, cancel: threading.Event) -> Sandbox:
        self.checkpoints.forget_sandbox()
        return self.lease.renew(cancel)

    def _restoration(self, cancel: threading.Event) -> Restoration:
        return Restoration(self._journal, self._snapshots, self._storage, cancel)

    def _catch_up_with_the_journal(
        self,
        sandbox: Sandbox,
        reached: dict[Kernel, int],
        present: dict[str, Version],
        cancel: threading.Event,
    ) -> Iterator[NoticeEvent]:
        restoration = self._restoration(cancel)
        with contextlib.suppress(RuinedError, SandboxError):
            steps = restoration.carry_out(sandbox, self._journal.entries, reached, present)
            yield from self._follow(steps, cancel)
        yield from self._tell_of(restoration)

    def _follow(
        self, steps: Iterator[tuple[int, int]], cancel: threading.Event
    ) -> Iterator[NoticeEvent]:
        for number, total in steps:
            if not self._fresh:
                text = f"Restoring the sandbox: step {number} of {total}"
                yield NoticeEvent(kind="progress", text=text)
        if not cancel.is_set():
            self.lease.state = State.SOUND
            self.checkpoints.outdated.clear()

    def _tell_of(self, restoration: Restoration) -> list[NoticeEvent]:
        self._losses.extend(losses := restoration.losses)
        return [NoticeEvent(kind="warning", text=loss) for loss in losses]

    def _checkpoint(self, language: Kernel, sandbox: Sandbox, cancel: threading.Event) -> None:
        self.checkpoints.take(language, sandbox, cancel)
        self.note_losses()

    def _take_over(self, cancel: threading.Event) -> None:
        """Let the work ahead finish. From then on, `cancel` ends a transfer that hangs."""
        if self._ahead:
            work, stop = self._ahead
            if not has_finished(work, cancel.is_set):
                stop.set()
                wait([work])
            self._ahead = None
        if sandbox := self.lease.sandbox:
            sandbox.heed(cancel.is_set)

    def _before_release(self, cancel: threading.Event) -> None:
        self._take_over(cancel)
        self._catch_up()
        self._save_for_the_next(cancel)

    def _save_for_the_next(self, cancel: threading.Event) -> None:
        sandbox = None if self._fresh else self.lease.sandbox
        # Asked first, or a hung engine would hold up a shutdown for as long as saving may take.
        if sandbox and not cancel.is_set() and sandbox.is_still_there(cancel.is_set):
            self.checkpoints.save_all(sandbox, cancel)


@contextlib.contextmanager
def unless_cancelled(cancel: threading.Event) -> Iterator[None]:
    """Closing a conversation takes the sandbox from under whatever it has just cancelled."""
    try:
        yield
    except SandboxError:
        if not cancel.is_set():
            raise
