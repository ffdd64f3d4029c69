"""What has been done in a conversation's sandboxes, in order, so that it can be done again."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from interpreter.core.results import Execution
from interpreter.sandbox.protocol import Change, Execute, Job, Reload
from interpreter.workspace.blobs import BlobStore


@dataclass(eq=False)
class Version:
    """What a file held at some time."""

    size: int
    key: int | None
    """Its copy in the store, if there was room for one."""


FOLDER = Version(0, None)
Contents = dict[str, Version | None]
"""By name in the work folder. None stands for a removal."""


@dataclass
class Entry:
    job: Job | None
    """None if it is not to be run again."""
    changes: Contents = field(default_factory=dict)
    label: str = ""
    """What the user would call it."""
    fingerprint: int | None = None
    has_unlisted_changes: bool = False


def fingerprint(execution: Execution) -> int | None:
    """Of its output, unless that has an object's address, which differs by nature."""
    output = execution.stdout, execution.value
    return None if " at 0x" in str(output) else hash(output)


class Journal:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.store = BlobStore()
        self.entries: list[Entry] = []
        self.contents: dict[str, Version] = {}
        self.temp_files: dict[str, Change] = {}
        """Those in the present sandbox's /tmp, by the name that they were handed back under."""
        self.failed_blocks = 0
        """In the present sandbox. What they did to its variables will not be done again."""
        self._superseded: list[Version] = []

    def room(self, without: Collection[str]) -> int:
        """What the work folder has left, once the files of these names are gone."""
        kept = (each for name, each in self.contents.items() if each.key and name not in without)
        return self.capacity - sum(version.size for version in kept)

    def add(self, entry: Entry) -> None:
        if entry.job or entry.changes:
            self.entries.append(entry)
        self._superseded += [old for name in entry.changes if (old := self.contents.get(name))]
        apply(entry.changes, self.contents)
        self._forget_old_versions()

    def add_block(
        self, done: Execution, again: Execute | None, changes: Contents, has_unlisted_changes: bool
    ) -> None:
        """`again` would repeat it, unless it cannot be repeated."""
        label = done.code.strip().partition("\n")[0][:60]
        self.add(Entry(again, changes, label, fingerprint(done), has_unlisted_changes))

    def forget_blocks(self) -> None:
        """Keep only the files as they are now, and the loading of the attachments among them."""
        cards = {e.label: replace(e, changes={}) for e in self.entries if isinstance(e.job, Reload)}
        present = [entry for name, entry in cards.items() if name in self.contents]
        self.entries, self.failed_blocks = [Entry(None, dict(self.contents)), *present], 0
        self._drop(self._superseded)
        self._superseded = []

    def _forget_old_versions(self) -> None:
        """Earlier blocks may have read them, but they may take no more room than the folder has."""
        self._superseded = [version for version in self._superseded if version.key]
        while sum(version.size for version in self._superseded) > self.capacity:
            self._drop([self._superseded.pop(0)])

    def _drop(self, versions: Iterable[Version]) -> None:
        for version in versions:
            if version.key:
                self.store.delete(version.key)
                version.key = None


def apply(changes: Contents, contents: dict[str, Version]) -> None:
    for name, version in changes.items():
        if version:
            contents[name] = version
        else:
            contents.pop(name, None)
