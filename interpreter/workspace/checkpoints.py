"""Keeps the state from before a question, and takes the values out of a sandbox before it goes.

Python's checkpoint is a fork of its kernel. Node cannot be forked, so its values are saved.
"""

import threading
from collections.abc import Collection
from itertools import dropwhile

from interpreter.core.languages import KERNELS, Kernel
from interpreter.sandbox.protocol import Checkpoint, Rollback
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.journal import Entry, Journal
from interpreter.workspace.snapshots import Snapshots


def languages_of(entries: Collection[Entry]) -> set[Kernel]:
    return {entry.step.kernel for entry in entries if entry.step}


class Checkpoints:
    def __init__(self, journal: Journal, snapshots: Snapshots) -> None:
        self.outdated: set[Kernel] = set()
        """The languages whose kernel does not have what the journal says."""
        self._journal, self._snapshots = journal, snapshots
        self._question_start: int | None = None
        self._forked_after: Entry | None = None
        self._tried_after: dict[Kernel, Entry] = {}

    def begin_question(self) -> None:
        self._question_start = len(self._journal.entries)

    def forget_sandbox(self) -> None:
        self.outdated, self._forked_after, self._tried_after = set(KERNELS), None, {}

    def is_due(self, language: Kernel) -> bool:
        """Only until the question's first block in that language has run."""
        journal, start = self._journal, self._question_start
        if start is None or journal.last_block(language) is not journal.last_block(language, start):
            return False
        return self._last_job(language) not in (None, self._tried_after.get(language))

    def take(self, language: Kernel, sandbox: Sandbox, cancel: threading.Event) -> None:
        if not (self.is_due(language) and (last := self._last_job(language))):
            return
        self._tried_after[language] = last
        if language == "python":
            outcome = sandbox.run(Checkpoint(), cancel)
            self.outdated.update(outcome.ending.lost)
            self._forked_after = last if outcome.execution.status == "ok" else None
        if language != "python" or not self._forked_after:
            self._save(language, sandbox, cancel)

    def save_latest(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        for language in KERNELS:
            self._save(language, sandbox, cancel)

    def save_all(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        """The sandbox is of no use afterwards."""
        self.save_latest(sandbox, cancel)
        # Retry needs the values from before the question too, and so does a crash.
        if self._forked_after in self._journal.entries and not cancel.is_set():
            before = self._journal.entries.index(self._forked_after) + 1
            entry = self._journal.last_block("python", before)
            if entry and not entry.snapshot and self._roll_back("python", sandbox, cancel):
                self._snapshots.save(entry, sandbox, cancel)
        self._discard_old_snapshots()

    def roll_back(self, sandbox: Sandbox, cancel: threading.Event) -> dict[Kernel, int]:
        """Replace the outdated kernels. Return how far in the journal each has come, if not new."""
        reached = dict.fromkeys({*KERNELS} - self.outdated, len(self._journal.entries))
        for language in sorted(self.outdated):
            if forked_after := self._roll_back(language, sandbox, cancel):
                reached[language] = self._journal.entries.index(forked_after) + 1
                if forked_after is self._last_job(language):
                    self.outdated.remove(language)
        return reached

    def undo(self, entries: Collection[Entry]) -> None:
        """Set them aside in the journal. The sandbox is yet to follow."""
        self.outdated.update(languages_of(entries))
        from_the_first_on = dropwhile(lambda each: each not in entries, self._journal.entries)
        if any(each is self._forked_after for each in from_the_first_on):  # it has what they did
            self._forked_after = None
        self._journal.set_aside(entries)
        self._question_start = None

    def redo(self, entries: list[Entry]) -> None:
        """Put them back in the journal. The sandbox is yet to follow."""
        self.outdated.update(languages_of(entries))
        self._journal.put_back(entries)

    def save_try(
        self, entries: Collection[Entry], sandbox: Sandbox, cancel: threading.Event
    ) -> None:
        """So that its values can come back exactly, and without its blocks being run again."""
        for language in sorted(languages_of(entries)):
            self._save(language, sandbox, cancel)

    def _roll_back(
        self, language: Kernel, sandbox: Sandbox, cancel: threading.Event
    ) -> Entry | None:
        """The last entry that the kernel then has behind it. None if it has been ended."""
        self.outdated.add(language)
        self._tried_after.pop(language, None)
        forked_after = None
        if language == "python":
            forked_after, self._forked_after = self._forked_after, None
        job = Rollback(language=language, to_checkpoint=forked_after in self._journal.entries)
        return forked_after if sandbox.run(job, cancel).execution.status == "ok" else None

    def _save(self, language: Kernel, sandbox: Sandbox, cancel: threading.Event) -> None:
        entry = self._journal.last_block(language)
        if entry and not (entry.snapshot or language in self.outdated or cancel.is_set()):
            self._snapshots.save(entry, sandbox, cancel)
            self.outdated.update(sandbox.outcome().ending.lost)
            self._discard_old_snapshots()

    def _discard_old_snapshots(self) -> None:
        """Each language keeps its latest, and its latest from before the question."""
        entries = self._journal.entries
        for language in KERNELS:
            saved = [at for at, e in enumerate(entries) if e.snapshot and e.is_in(language)]
            before = [at for at in saved if at < (self._question_start or 0)]
            for at in {*saved} - {*saved[-1:], *before[-1:]}:
                self._snapshots.discard(entries[at])

    def _last_job(self, language: Kernel) -> Entry | None:
        return next((e for e in reversed(self._journal.entries) if e.is_in(language)), None)
