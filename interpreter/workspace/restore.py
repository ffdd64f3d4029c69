"""Brings a sandbox to the end of the journal: from saved values, or else by running blocks again.

Each block meets the files that it met before, so one that appends to a file does not append twice.
Then the recorded files take the place of its own, which chance or the clock may have changed.
"""

import logging
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from interpreter.core.analysis import Effects
from interpreter.core.errors import SandboxError
from interpreter.core.languages import Kernel
from interpreter.core.results import error_line
from interpreter.core.text import quoted
from interpreter.core.turns import Step
from interpreter.sandbox.protocol import Bind, Execute, Finished
from interpreter.sandbox.sandbox import Outcome, Sandbox
from interpreter.workspace import reports, responders
from interpreter.workspace.differences import Differences
from interpreter.workspace.folder import Folder
from interpreter.workspace.journal import Entry, Journal, Version, contents_after, fingerprint
from interpreter.workspace.outputs import Outputs, is_listed_whole, stays_inside
from interpreter.workspace.plan import Action, plan
from interpreter.workspace.snapshots import Snapshots
from interpreter.workspace.storage import Storage

_log = logging.getLogger("interpreter.sandbox")

# These hold the time of their writing, so they differ although nothing else does.
_DATED = (".docx", ".gz", ".html", ".log", ".ods", ".pdf", ".svg", ".wal", ".xlsx", ".zip", "db")
_MOST_SANDBOXES_LOST = 5


class RuinedError(Exception):
    """A block or a snapshot has spoilt the kernel, or the sandbox is lost. We must start over."""


class Restoration:
    def __init__(
        self, journal: Journal, snapshots: Snapshots, storage: Storage, cancel: threading.Event
    ) -> None:
        self._journal, self._snapshots, self._storage = journal, snapshots, storage
        self._cancel = cancel
        self._failures: list[str] = []
        self._differences = Differences()
        self._sandboxes_lost = Counter[Entry]()
        self._runs_all, self._earlier_failures = False, 0

    @property
    def losses(self) -> list[str]:
        return [*dict.fromkeys(self._failures), *self._differences.warnings]

    def carry_out(
        self,
        sandbox: Sandbox,
        entries: list[Entry],
        reached: Mapping[Kernel, int],
        present: Mapping[str, Version],
    ) -> Iterator[tuple[int, int]]:
        """From kernels that have `reached` so far, and a sandbox in which files are `present`.

        Before each step it yields its number and the total. Cancelling leaves the work unfinished.
        """
        folder = Folder(sandbox, self._journal.store, present, self._cancel)
        actions = plan(entries, reached, self._runs_all)
        skips_blocks = actions != plan(entries, reached, runs_all=True)
        self._earlier_failures = len(self._failures)
        for number, action in enumerate(actions, 1):
            yield number, len(actions)
            try:
                if action.kind == "bind" and skips_blocks:
                    self._start_over_if_amiss(action, entries[action.at])
                self._act(action, entries, sandbox, folder)
            except SandboxError:
                self._start_over_if_lost(entries[action.at], sandbox)
                raise
            if self._cancel.is_set():
                return
        missing = folder.set_to(contents_after(entries))
        self._journal.temp_files.clear()
        if missing and not self._cancel.is_set():
            said = f"These files could not be restored: {quoted(missing)}."
            self._failures.append(f"{said} Attach or make them again if you need them.")
            self._journal.add(Entry(None, dict.fromkeys(missing)))

    def _act(self, action: Action, entries: list[Entry], sandbox: Sandbox, folder: Folder) -> None:
        entry = entries[action.at]
        is_a_block = action.kind == "run" and bool(entry.step)  # its own files are yet to come
        folder.set_to(contents_after(entries[: action.at + (not is_a_block)]))
        if self._cancel.is_set():
            return
        if action.kind == "load":
            self._check(self._snapshots.load(entry, sandbox, self._cancel), entry, sandbox)
        elif action.kind == "run":
            self._bind(action.names, entries[action.at :], sandbox)
            self._repeat(entry, sandbox, folder)
        else:
            self._bind_the_rest(action, entry, sandbox)

    def _start_over_if_amiss(self, action: Action, entry: Entry) -> None:
        """A block that was skipped may have had a part in it, in some way that we cannot see."""
        assert entry.job
        assert entry.snapshot
        made = {*entry.snapshot.summary.unsaved, *action.names}
        has_failed = len(self._failures) > self._earlier_failures
        if has_failed or made & self._differences.names(entry.job.language):
            del self._failures[self._earlier_failures :]
            self._runs_all, self._differences = True, Differences()
            raise RuinedError

    def _bind(self, names: Collection[str], ahead: list[Entry], sandbox: Sandbox) -> None:
        assert ahead[0].job
        if names:
            language = ahead[0].job.language
            saved = next(e for e in reversed(ahead) if e.snapshot and e.is_in(language))
            job = Bind(language=language, names=sorted(names), is_last=False)
            self._check(sandbox.run(job, self._cancel).execution.status == "ok", saved, sandbox)
            self._differences.clear(language, names)

    def _bind_the_rest(self, action: Action, entry: Entry, sandbox: Sandbox) -> None:
        assert entry.job
        assert entry.snapshot
        language, unsaved = entry.job.language, {*entry.snapshot.summary.unsaved}
        differing = self._differences.names(language)
        job = Bind(language=language, names=sorted(action.names - differing), is_last=True)
        self._check(sandbox.run(job, self._cancel).execution.status == "ok", entry, sandbox)
        self._differences.clear(language, differing - unsaved)
        if action.names & differing:  # they may still hold the value that came out otherwise
            self._differences.doubt(language, unsaved - differing)

    def _check(self, has_worked: bool, saved: Entry, sandbox: Sandbox) -> None:
        if not (has_worked or self._cancel.is_set()):
            self._start_over_if_lost(saved, sandbox)
            self._snapshots.discard(saved)
            raise RuinedError

    def _repeat(self, entry: Entry, sandbox: Sandbox, folder: Folder) -> None:
        job, step = entry.job, entry.step
        assert job
        if step and isinstance(job, Execute):
            job = _as_far_as_it_ran(job, step, entry)
        respond = responders.replaying(step.calls) if step and step.functions else None
        outcome = sandbox.run(job, self._cancel, respond)
        _log.debug("Restored %r in %.3f s", entry.label, outcome.execution.seconds)
        if self._cancel.is_set():
            return
        self._start_over_if_lost(entry, sandbox)
        done, is_ruined = outcome.execution, bool(outcome.ending.lost or not sandbox.alive)
        if is_ruined or done.status not in (
            "ok",
            "error" if entry.trace.status == "error" else "ok",
        ):
            why = error_line(done) or "it ended its process"
            said = f"{entry.label!r} could not be run again: {why.removesuffix('.')}."
            self._failures.append(f"{said} Redo that step if you need what it made.")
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

    def _start_over_if_lost(self, entry: Entry, sandbox: Sandbox) -> None:
        """That is nearly always the engine's fault, and no reason to strike the entry out."""
        if not sandbox.alive:
            self._sandboxes_lost[entry] += 1
            if self._sandboxes_lost[entry] < _MOST_SANDBOXES_LOST:
                raise RuinedError

    def _compare(self, entry: Entry, step: Step, outcome: Outcome, folder: Folder) -> None:
        if not (report := reports.report_in(outcome)):
            self._differences.doubt(step.kernel, step.effects.changed if step.effects else ())
            return
        done, ran_whole = outcome.execution, entry.trace.status in ("ok", "error")
        went_otherwise = ran_whole and (
            done.status != entry.trace.status or entry.trace.output not in (None, fingerprint(done))
        )
        if step.effects:
            self._differences.compare(step, report, went_otherwise)
            if report.completed > step.completed and ran_whole:  # it did not fail this time
                further = report.changed.keys() - step.effects.changed.keys()
                self._differences.doubt(step.kernel, further)
            return
        # It comes from a release that kept neither its seed nor fingerprints.
        went_otherwise |= report.is_random or any(
            folder.differs(change, entry.changes.get(change.name))
            for change in outcome.ending.changes
            if not change.name.lower().endswith(_DATED)
        )
        self._differences.compare(step, report, went_otherwise)
        for broken_off in [] if ran_whole else (step.statements or [])[step.completed :][:1]:
            self._differences.doubt(step.kernel, [*broken_off.binds, *broken_off.alters])
        in_full = isinstance(entry.job, Execute) and entry.job.prints_in_full
        effects = report.effects.model_copy(update={"printed_in_full": in_full})
        with self._storage.changing(step):
            step.completed, step.effects = report.completed, effects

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
    code = step.code if entry.trace.status in ("ok", "error") else step.completed_code
    watched = list(step.effects.changed) if step.effects else []
    # Rows are still followed, for later blocks.
    unobserved = {"draw": False, "watched_files": [], "wants_previews": False}
    return job.model_copy(update={"code": code, "watched": watched, **unobserved})
