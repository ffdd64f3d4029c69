"""Brings a sandbox to the end of the journal: from saved values, or else by running blocks again.

Each block meets the files that it met before, so one that appends to a file does not append twice.
Then the recorded files take the place of its own, which chance or the clock may have changed.
"""

import threading
from collections.abc import Iterator, Mapping

from interpreter.core.analysis import Effects
from interpreter.core.languages import Language
from interpreter.core.results import error_line
from interpreter.core.text import quoted
from interpreter.core.turns import Step
from interpreter.sandbox.protocol import Execute, Finished
from interpreter.sandbox.sandbox import Outcome, Sandbox
from interpreter.workspace import reports
from interpreter.workspace.differences import Differences
from interpreter.workspace.folder import Folder
from interpreter.workspace.journal import Entry, Journal, Version, contents_after, fingerprint
from interpreter.workspace.outputs import Outputs, is_listed_whole, stays_inside
from interpreter.workspace.plan import plan, saved_as_left_by
from interpreter.workspace.snapshots import Snapshots
from interpreter.workspace.storage import Storage

# These hold the time of their writing, so they differ although nothing else does.
_DATED = (".docx", ".gz", ".html", ".log", ".ods", ".pdf", ".svg", ".wal", ".xlsx", ".zip", "db")


class RuinedError(Exception):
    """A block or a snapshot has spoilt the kernel. It is struck out, and we must start over."""


class Restoration:
    def __init__(
        self, journal: Journal, snapshots: Snapshots, storage: Storage, cancel: threading.Event
    ) -> None:
        self._journal, self._snapshots, self._storage = journal, snapshots, storage
        self._cancel = cancel
        self._failures: list[str] = []
        self._differences = Differences()

    @property
    def losses(self) -> list[str]:
        return [*dict.fromkeys(self._failures), *self._differences.warnings]

    def carry_out(
        self,
        sandbox: Sandbox,
        entries: list[Entry],
        reached: Mapping[Language, int],
        present: Mapping[str, Version],
    ) -> Iterator[tuple[int, int]]:
        """From kernels that have `reached` so far, and a sandbox in which files are `present`.

        Before each step it yields its number and the total. Cancelling leaves the work unfinished.
        """
        folder = Folder(sandbox, self._journal.store, present, self._cancel)
        actions = plan(entries, reached)
        for number, (at, loads_values) in enumerate(actions, 1):
            yield number, len(actions)
            entry = entries[at]
            folder.set_to(contents_after(entries[: at + (loads_values or not entry.step)]))
            if self._cancel.is_set():
                return
            if loads_values:
                self._load(entry, sandbox)
            else:
                self._repeat(entry, sandbox, folder)
                self._put_right(entries, at, sandbox)
        missing = folder.set_to(contents_after(entries))
        self._journal.temp_files.clear()
        if missing and not self._cancel.is_set():
            self._failures.append(f"These files could not be restored: {quoted(missing)}.")
            self._journal.add(Entry(None, dict.fromkeys(missing)))

    def _load(self, entry: Entry, sandbox: Sandbox, only: list[str] | None = None) -> None:
        assert entry.job
        assert entry.snapshot
        if self._snapshots.load(entry, sandbox, self._cancel, only):
            names = only or self._differences.names(entry.job.language) - {*entry.snapshot.unsaved}
            self._differences.clear(entry.job.language, names)
        elif not self._cancel.is_set():
            self._snapshots.discard(entry)
            raise RuinedError

    def _put_right(self, entries: list[Entry], at: int, sandbox: Sandbox) -> None:
        """Where a saved value can replace one that came out otherwise, later blocks get that."""
        job = entries[at].job
        differing = self._differences.names(job.language) if job else set()
        if differing and (found := saved_as_left_by(entries, at)):
            saved, names = found
            if saved is not entries[at] and (only := sorted(names & differing)):
                self._load(saved, sandbox, only)

    def _repeat(self, entry: Entry, sandbox: Sandbox, folder: Folder) -> None:
        job, step = entry.job, entry.step
        assert job
        if step and isinstance(job, Execute):
            job = _as_far_as_it_ran(job, step, entry)
        outcome = sandbox.run(job, self._cancel)
        if self._cancel.is_set():
            return
        done, is_ruined = outcome.execution, bool(outcome.ending.lost or not sandbox.alive)
        if is_ruined or done.status not in ("ok", "error" if entry.status == "error" else "ok"):
            why = error_line(done) or "it ended its process"
            self._failures.append(f"{entry.label!r} could not be run again: {why}")
        if is_ruined:
            if step and step.effects:
                gone = Effects(changed=dict.fromkeys(step.effects.changed, ""))
                self._differences.compare(step, gone, went_otherwise=True)
            entry.job = None
            raise RuinedError
        if step:
            self._compare(entry, step, outcome, folder)
            self._complete_the_record(entry, step, outcome.ending, sandbox)
        changes = outcome.ending.changes
        if entry.has_unlisted_changes:  # what we do not know of is to stay
            changes = [change for change in changes if change.name in entry.changes]
        folder.note(changes, entry.changes)

    def _compare(self, entry: Entry, step: Step, outcome: Outcome, folder: Folder) -> None:
        if not (report := reports.report_in(outcome)):
            self._differences.doubt(step.language, step.effects.changed if step.effects else ())
            return
        done, ran_whole = outcome.execution, entry.status in ("ok", "error")
        went_otherwise = ran_whole and (
            done.status != entry.status or entry.output not in (None, fingerprint(done))
        )
        if step.effects:
            self._differences.compare(step, report, went_otherwise)
            if report.completed > step.completed and ran_whole:  # it did not fail this time
                further = report.changed.keys() - step.effects.changed.keys()
                self._differences.doubt(step.language, further)
            return
        # It comes from a release that kept neither its seed nor fingerprints.
        went_otherwise |= report.is_random or any(
            folder.differs(change, entry.changes.get(change.name))
            for change in outcome.ending.changes
            if not change.name.lower().endswith(_DATED)
        )
        self._differences.compare(step, report, went_otherwise)
        for broken_off in [] if ran_whole else (step.statements or [])[step.completed :][:1]:
            self._differences.doubt(step.language, [*broken_off.binds, *broken_off.alters])
        with self._storage.changing(step):
            step.completed, step.effects = report.completed, report.effects

    def _complete_the_record(
        self, entry: Entry, step: Step, ending: Finished, sandbox: Sandbox
    ) -> None:
        """Earlier releases kept no hidden files or folders, so they are taken from this run."""
        if entry.has_unlisted_changes and is_listed_whole(ending):
            unknown = [c for c in ending.changes if stays_inside(c) and c.name not in entry.changes]
            ending = ending.model_copy(update={"changes": unknown})
            entry.changes |= Outputs(sandbox, ending, self._journal).changes
            entry.has_unlisted_changes = False
            self._journal.recount()
            self._storage.keep_other_files(entry, handed_back={file.name for file in step.files})


def _as_far_as_it_ran(job: Execute, step: Step, entry: Entry) -> Execute:
    """An error is met again at the same place. A stop is not, so the code is cut before it."""
    code = step.code
    if entry.status not in ("ok", "error"):
        completed = (step.statements or [])[: max(step.completed, 0)]
        code = code[: completed[-1].end] if completed else ""
    watched = list(step.effects.changed) if step.effects else []
    return job.model_copy(update={"code": code, "draw": False, "watched": watched})
