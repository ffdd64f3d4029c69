"""What has been done in a conversation's sandboxes, in order, so that it can be done again."""

import secrets
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from interpreter.core.analysis import SnapshotSummary
from interpreter.core.cards import COMBINED
from interpreter.core.languages import Kernel
from interpreter.core.results import Execution
from interpreter.core.turns import Step, Trace
from interpreter.sandbox.policy import TEMP_FOLDER
from interpreter.sandbox.protocol import Change, Execute, Reload
from interpreter.workspace.blobs import BlobStore


@dataclass(eq=False)
class Version:
    """What a file held at some time."""

    size: int
    key: int | None
    """Its copy in the store, if there was room for one."""


FOLDER = Version(0, None)
Contents = dict[str, Version | None]
"""By name in the work folder, or by whole path in /tmp. None stands for a removal."""


class Snapshot(NamedTuple):
    """A language's variables, as its kernel has written them. Only a kernel reads them."""

    data: Version
    summary: SnapshotSummary


@dataclass(eq=False)
class Entry:
    job: Execute | Reload | None
    """None if it is not to be run again."""
    changes: Contents = field(default_factory=dict)
    label: str = ""
    """What the user would call it."""
    has_unlisted_changes: bool = False
    step: Step | None = None
    trace: Trace = field(default_factory=Trace)
    snapshot: Snapshot | None = None
    """The values right after it."""

    def is_in(self, language: Kernel) -> bool:
        return bool(self.job and self.job.language == language)


def new_seed() -> str:
    return secrets.token_hex(16)


def fingerprint(execution: Execution) -> int | None:
    """Of its output, unless that has an object's address, which differs by nature."""
    output = f"{execution.stdout}\0{execution.value}"
    return None if " at 0x" in output else zlib.crc32(output.encode())


def trace_of(done: Execution) -> Trace:
    return Trace(
        status=done.status, output=fingerprint(done), read_as_attached=done.read_as_attached
    )


class Journal:
    def __init__(self, capacity: int, scratch: int | None = None) -> None:
        self.capacity, self.scratch = capacity, scratch
        """What the work folder holds in memory, and what it holds if it is on the disk instead."""
        self.store = BlobStore()
        self.entries: list[Entry] = []
        self.aside: list[Entry] = []
        """Those of tries that do not count now, but may yet be chosen."""
        self.contents: dict[str, Version] = {}
        self.temp_files: dict[str, Change] = {}
        """Those in the present sandbox's /tmp, by the name that they were handed back under."""
        self.unpacked: dict[str, Version] = {}
        """The files that came out of archives, by their paths there."""
        self.blocks_run = 0
        self._superseded: list[Version] = []

    def room(self, without: Collection[str], in_temp: bool = False) -> int:
        """What the work folder, or else /tmp, has left once the files of these names are gone."""
        names = (name for name in self.contents if name.startswith(TEMP_FOLDER) == in_temp)
        kept = (self.contents[name] for name in names if name not in without)
        size = self.capacity // 2 if in_temp else self.scratch or self.capacity
        return size - sum(each.size for each in kept if each.key)

    def add(self, entry: Entry) -> None:
        if entry.job or entry.changes or entry.step:
            self.entries.append(entry)
        self._superseded += [old for name in entry.changes if (old := self.contents.get(name))]
        apply(entry.changes, self.contents)
        self._forget_old_versions()

    def add_block(
        self, step: Step, job: Execute, trace: Trace, changes: Contents, is_whole: bool
    ) -> Entry:
        """`is_whole` says whether those are all of its changes to files."""
        self.blocks_run += 1
        label = step.code.strip().partition("\n")[0][:60]
        left_no_trace = step.effects and not (step.completed or step.effects.changed)
        again = None if left_no_trace else job
        self.add(entry := Entry(again, changes, label, not is_whole, step, trace))
        return entry

    def set_aside(self, undone: Collection[Entry]) -> None:
        """As if they had never been. Their files and values are kept."""
        self.aside += [entry for entry in self.entries if entry in undone]
        self.entries = [entry for entry in self.entries if entry not in undone]
        self.recount()

    def put_back(self, entries: list[Entry]) -> None:
        self.aside = [entry for entry in self.aside if entry not in entries]
        for entry in entries:
            self.add(entry)

    def forget(self, entry: Entry) -> None:
        """One that was set aside."""
        self.aside.remove(entry)
        self.drop(filter(None, entry.changes.values()))

    def recount(self) -> None:
        """After a change to earlier entries."""
        self.contents = contents_after(self.entries)
        present = set(self.contents.values())
        self._superseded = [version for version in self._superseded if version not in present]

    def last_block(self, language: Kernel, before: int | None = None) -> Entry | None:
        latest_first = reversed(self.entries[:before])
        return next((each for each in latest_first if each.step and each.is_in(language)), None)

    def without_blocks(self, language: Kernel) -> list[Entry]:
        """Only the work folder as it is now, and the loading of the attachments in it."""
        files: Contents = {n: v for n, v in self.contents.items() if not n.startswith(TEMP_FOLDER)}
        loads = (each for each in self.entries if not each.step and each.is_in(language))
        latest = {each.label: replace(each, changes={}) for each in loads}
        due = (each for name, each in latest.items() if name in files or name == COMBINED)
        return [Entry(None, files), *due]

    def drop(self, versions: Iterable[Version]) -> None:
        for version in versions:
            if version.key:
                self.store.delete(version.key)
                version.key = None

    def _forget_old_versions(self) -> None:
        """Earlier blocks may have read them, but they may take no more room than the folder has."""
        self._superseded = [version for version in self._superseded if version.key]
        while sum(version.size for version in self._superseded) > (self.scratch or self.capacity):
            self.drop([self._superseded.pop(0)])


def contents_after(entries: Iterable[Entry]) -> dict[str, Version]:
    contents: dict[str, Version] = {}
    for entry in entries:
        apply(entry.changes, contents)
    return contents


def apply(changes: Contents, contents: dict[str, Version]) -> None:
    for name, version in changes.items():
        if version:
            contents[name] = version
        else:
            contents.pop(name, None)
