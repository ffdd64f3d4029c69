"""Brings a new sandbox to where the last one was, by going through the journal again.

Each block meets the files that it met before, so one that appends to a file does not append twice.
Then the recorded files take the place of its own, which chance or the clock may have changed.
"""

import contextlib
import operator
import threading
from collections.abc import Iterable, Iterator

from interpreter.core.results import error_line
from interpreter.core.text import quoted
from interpreter.sandbox.client import RefusedError
from interpreter.sandbox.policy import TEMP_FOLDER
from interpreter.sandbox.protocol import Change
from interpreter.sandbox.sandbox import Outcome, Sandbox
from interpreter.workspace.journal import FOLDER, Entry, Journal, Version, apply, fingerprint

# These hold the time of their writing, so they differ although nothing else does.
_DATED = (".docx", ".gz", ".html", ".log", ".ods", ".pdf", ".svg", ".wal", ".xlsx", ".zip", "db")


class RuinedError(Exception):
    """A block ended its process. It is struck from the journal, and another sandbox is needed."""


class Restoration:
    def __init__(self, journal: Journal, cancel: threading.Event) -> None:
        self.losses: list[str] = []
        self._journal = journal
        self._cancel = cancel
        self._contents: dict[str, Version] = {}
        self._missing: set[str] = set()

    def carry_out(self, sandbox: Sandbox, entries: list[Entry]) -> Iterator[int]:
        """Yield each step's number before taking it. Cancelling leaves the sandbox unfinished."""
        self._contents, self._missing = {}, set()
        for number, entry in enumerate(entries, 1):
            yield number
            self._repeat(entry, sandbox)
            if self._cancel.is_set():
                return
        if missing := sorted(self._missing & self._contents.keys()):
            self.losses.append(f"These files could not be restored: {quoted(missing)}.")
            self._journal.add(Entry(None, dict.fromkeys(missing)))

    def _repeat(self, entry: Entry, sandbox: Sandbox) -> None:
        apply(entry.changes, self._contents)
        job = entry.job
        if not job or job.type == "reload":
            self._put_right(entry.changes, sandbox)
        if not job or self._cancel.is_set():
            return
        outcome = sandbox.run(job.model_copy(update={"draw": False}), self._cancel)
        done = outcome.execution
        if self._cancel.is_set():
            return
        if done.status != "ok" or outcome.ending.lost:
            why = error_line(done) or "it ended its process"
            self.losses.append(
                f"{entry.label!r} could not be run again, so its variables are gone: {why}"
            )
        if outcome.ending.lost or not sandbox.alive:
            entry.job = None
            raise RuinedError
        if job.type == "execute":
            differs = self._undo_differences(entry, outcome, sandbox)
            if done.status == "ok" and (
                differs or entry.fingerprint not in (None, fingerprint(done))
            ):
                self.losses.append(
                    f"{entry.label!r} gave other output this time, so its variables may differ."
                )

    def _undo_differences(self, entry: Entry, outcome: Outcome, sandbox: Sandbox) -> bool:
        """Say whether a file came out with other contents."""
        changes = [c for c in outcome.ending.changes if not c.name.startswith(TEMP_FOLDER)]
        touched = {change.name for change in changes if change.kind != "other"}
        if entry.has_unlisted_changes:
            touched &= self._contents.keys()
        remade = [c for c in changes if c.kind == "file" and c.name in self._contents]
        different = {change.name for change in remade if self._differs(change, sandbox)}
        right = {change.name for change in remade} - different
        self._missing -= right
        self._put_right({*entry.changes, *touched} - right, sandbox)
        return any(not name.lower().endswith(_DATED) for name in different)

    def _differs(self, change: Change, sandbox: Sandbox) -> bool:
        """One of which there is no copy counts as right."""
        version = self._contents[change.name]
        if not version.key:
            return version is FOLDER
        with contextlib.suppress(RefusedError):
            kept = self._journal.store.get(version.key)
            if change.size == version.size:
                return any(map(operator.ne, sandbox.read(change.name, change.size), kept))
        return True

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
