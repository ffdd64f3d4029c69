"""Makes a sandbox's files those that the journal has for some moment."""

import contextlib
import operator
import threading
from collections.abc import Iterable, Mapping

from interpreter.sandbox.client import RefusedError
from interpreter.sandbox.protocol import Change
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.blobs import BlobStore
from interpreter.workspace.journal import FOLDER, Version


class Folder:
    def __init__(
        self,
        sandbox: Sandbox,
        store: BlobStore,
        present: Mapping[str, Version],
        cancel: threading.Event,
    ) -> None:
        self._sandbox, self._store, self._cancel = sandbox, store, cancel
        self._present = dict(present)

    def set_to(self, wanted: Mapping[str, Version]) -> list[str]:
        """Return the names that could not be had."""
        names = {*wanted, *self._present}
        due = [name for name in names if wanted.get(name) is not self._present.get(name)]
        # Removals first, to make room, and each folder before what it holds.
        for name in sorted(due, key=lambda name: (name in wanted, name)):
            if not self._cancel.is_set():
                with contextlib.suppress(RefusedError):
                    self._put(name, wanted.get(name))
        return sorted(name for name in wanted if wanted[name] is not self._present.get(name))

    def note(self, changes: Iterable[Change], recorded: Mapping[str, Version | None]) -> None:
        """A block has made these again. One of which there is no copy counts as right."""
        for change in changes:
            version = recorded.get(change.name)
            if change.kind == "removed":
                self._present.pop(change.name, None)
            elif change.kind == "folder":
                self._present[change.name] = FOLDER
            elif change.kind == "file":
                is_right = version and version is not FOLDER and not version.key
                self._present[change.name] = version if version and is_right else Version(0, None)

    def differs(self, change: Change, version: Version | None) -> bool:
        if not (version and version.key):
            return False
        with contextlib.suppress(RefusedError):
            if change.size == version.size:
                made = self._sandbox.read(change.name, change.size)
                return any(map(operator.ne, made, self._store.get(version.key)))
        return True

    def _put(self, name: str, version: Version | None) -> None:
        if version is FOLDER:
            self._sandbox.make_folder(name)
        elif version and version.key and self._store.has(version.key):
            self._sandbox.write(name, self._store.get(version.key))
        else:  # another version would give a block wrong figures
            self._sandbox.remove(name)
            self._present.pop(name, None)
            return
        self._present[name] = version
