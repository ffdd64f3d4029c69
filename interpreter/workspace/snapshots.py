"""Has a kernel save its variables' values, and load them again. They are bytes to the host."""

import contextlib
import logging
import threading

from pydantic import ValidationError

from interpreter.core.analysis import SnapshotSummary
from interpreter.core.errors import SandboxError
from interpreter.sandbox.client import RefusedError
from interpreter.sandbox.protocol import SNAPSHOT_PATH, Restore, Save
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.journal import Entry, Journal, Snapshot, Version
from interpreter.workspace.storage import Storage

_log = logging.getLogger("interpreter")


class _Saved(SnapshotSummary):
    size: int


class Snapshots:
    def __init__(self, journal: Journal, storage: Storage) -> None:
        self._journal, self._storage = journal, storage

    def save(self, entry: Entry, sandbox: Sandbox, cancel: threading.Event) -> None:
        """Its kernel must be as this block left it. If it fails, there is still the journal."""
        assert entry.job
        with contextlib.suppress(SandboxError, ValidationError):
            outcome = sandbox.run(Save(language=entry.job.language), cancel)
            try:
                if outcome.execution.status != "ok":
                    _log.info("Variables were not saved: %a", outcome.execution.error)
                saved = _Saved.model_validate_json(outcome.json["report"])
                if 0 < saved.size <= self._journal.capacity and not cancel.is_set():
                    key = self._journal.store.put(sandbox.read(SNAPSHOT_PATH, saved.size))
                    summary = SnapshotSummary(**saved.model_dump(exclude={"size"}))
                    entry.snapshot = Snapshot(Version(saved.size, key), summary)
                    self._storage.keep_values(entry)
            finally:
                sandbox.remove(SNAPSHOT_PATH)

    def load(self, entry: Entry, sandbox: Sandbox, cancel: threading.Event) -> bool:
        """The kernel sets them aside, until they are bound."""
        assert entry.job
        if not (entry.snapshot and entry.snapshot.data.key):
            return False
        try:
            sandbox.write(SNAPSHOT_PATH, self._journal.store.get(entry.snapshot.data.key))
        except RefusedError:  # this sandbox is smaller
            return False
        done = sandbox.run(Restore(language=entry.job.language), cancel).execution
        if done.status != "ok":
            _log.info("Saved variables were not loaded: %a", done.error)
        return done.status == "ok"

    def discard(self, entry: Entry) -> None:
        if entry.snapshot:
            self._journal.drop([entry.snapshot.data])
            entry.snapshot = None
            self._storage.keep_values(entry)
