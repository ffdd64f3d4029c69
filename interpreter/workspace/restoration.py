"""Brings a new sandbox to where the last one was, by going through the journal again.

Each block meets the files that it met before, so one that appends to a file does not append twice.
Then the recorded files take the place of its own, which chance or the clock may have changed.
"""

import threading
from collections.abc import Generator, Iterable

from interpreter.events import NoticeEvent
from interpreter.results import Language
from interpreter.sandbox import Outcome, RefusedError, Sandbox, complete
from interpreter.workspace.harvest import listed
from interpreter.workspace.journal import FOLDER, Entry, Journal, Version, apply, fingerprint


class Restoration:
    def __init__(self, journal: Journal, cancel: threading.Event) -> None:
        self.losses: list[str] = []
        self._journal = journal
        self._cancel = cancel
        self._contents: dict[str, Version] = {}
        self._missing: set[str] = set()

    def carry_out(
        self, sandbox: Sandbox, only: Language | None = None
    ) -> Generator[NoticeEvent, None, bool]:
        """False if it was cancelled, or if a block ruined the sandbox and another is needed."""
        self._contents, self._missing = {}, set()
        entries = self._journal.entries
        for number, entry in enumerate(entries):
            if not only:
                text = f"Restoring the sandbox: step {number + 1} of {len(entries)}"
                yield NoticeEvent(kind="progress", text=text)
            if not self._repeat(entry, sandbox, only):
                return False
        if missing := sorted(self._missing & self._contents.keys()):
            self.losses.append(f"These files could not be restored: {listed(missing)}.")
            self._journal.add(Entry(None, dict.fromkeys(missing)))
        return True

    def _repeat(self, entry: Entry, sandbox: Sandbox, only: Language | None) -> bool:
        apply(entry.changes, self._contents)
        job = entry.job if entry.job and only in (None, entry.job.language) else None
        if not job or job.purpose == "card":
            self._put_right(entry.changes, sandbox)
        if job and not self._cancel.is_set():
            outcome = complete(job, sandbox, self._cancel)
            if self._cancel.is_set():
                return False
            self._tell_of(entry, outcome)
            if outcome.lost or not sandbox.alive:
                entry.job = None
                return False
            if job.purpose != "card":
                self._undo_differences(entry, outcome, sandbox)
        return not self._cancel.is_set()

    def _tell_of(self, entry: Entry, outcome: Outcome) -> None:
        done = outcome.execution
        if done.status != "ok" or outcome.lost:
            why = (done.error or "it ended its process").splitlines()[-1][:200]
            loss = f"{entry.label!r} could not be run again, so its variables are gone: {why}"
        elif entry.fingerprint not in (None, fingerprint(done)):
            loss = f"{entry.label!r} gave other output this time, so its variables may differ."
        else:
            return
        if loss not in self.losses:
            self.losses.append(loss)

    def _undo_differences(self, entry: Entry, outcome: Outcome, sandbox: Sandbox) -> None:
        touched = {change.name for change in outcome.changes if change.kind != "other"}
        remade = {c.name for c in outcome.changes if c.kind == "file"}
        if entry.has_unlisted_changes:
            touched &= self._contents.keys()
        self._put_right({*entry.changes, *touched}, sandbox)
        self._missing -= {name for name in remade & self._missing if not self._contents[name].key}

    def _put_right(self, names: Iterable[str], sandbox: Sandbox) -> None:
        # Removals first, to make room, and each folder before what it holds.
        for name in sorted(names, key=lambda name: (name in self._contents, name)):
            version = self._contents.get(name)
            self._missing.discard(name)
            try:
                if self._cancel.is_set():
                    return
                if version is None:
                    sandbox.remove(name)
                elif version is FOLDER:
                    sandbox.make_folder(name)
                elif version.key:
                    sandbox.write(name, self._journal.store.get(version.key))
                else:
                    self._missing.add(name)
            except RefusedError:
                self._missing |= {name} & self._contents.keys()
