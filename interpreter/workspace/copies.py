"""The host's copies of what a user attaches: a file, or the files of a folder or an archive."""

import itertools
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError

from interpreter.core import filenames
from interpreter.core.inputs import Upload
from interpreter.core.limits import LARGEST_ATTACHMENT_BYTES, MOST_MEMBERS
from interpreter.core.record import Record
from interpreter.core.results import error_line
from interpreter.sandbox.protocol import Unpack
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.blobs import in_pieces, read_file
from interpreter.workspace.journal import FOLDER, Journal, Version

Versions = dict[str, Version]

_MAY_BE_PACKED = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".gz", ".bz2", ".xz")
_SECONDS_FOR_A_FILE, _BYTES_A_SECOND = 180, 5_000_000


class Unpacked(Record):
    members: Annotated[dict[str, Annotated[int, Field(ge=0)]], Field(max_length=MOST_MEMBERS)] = {}
    code: list[str] = []
    notes: list[str] = []
    refusal: str | None = None


def seconds_for(size: int) -> float:
    """To unpack or read so many bytes."""
    return max(_SECONDS_FOR_A_FILE, size / _BYTES_A_SECOND)


class Copies:
    """Closing it drops those that the journal has not taken."""

    def __init__(self, upload: Upload, journal: Journal, cancel: threading.Event) -> None:
        self.versions: Versions = {}
        self._upload, self._journal, self._cancel = upload, journal, cancel

    def take_the_upload(self) -> None:
        upload = self._upload
        self.versions[upload.name] = FOLDER
        for member in upload.members:
            self._take(f"{upload.name}/{member.name}", member.path, member.size)
        if not upload.members:
            self._take(upload.name, upload.source, upload.size)

    def unpack(self, sandbox: Sandbox, folder: str, earlier: list[str]) -> Unpacked:
        """If it is an archive, have the sandbox do that, and copy what comes out."""
        name, journal = self._upload.name, self._journal
        if self._upload.members or not name.lower().endswith(_MAY_BE_PACKED):
            return Unpacked()
        room = journal.room(without=[name]) - self._upload.size
        room = min(room, journal.scratch or LARGEST_ATTACHMENT_BYTES)
        job = Unpack(
            name=name, folder=folder, room=room, earlier=earlier, timeout=seconds_for(room)
        )
        outcome = sandbox.run(job, self._cancel)
        try:
            found = Unpacked.model_validate_json(outcome.json["report"])
        except ValidationError:
            return Unpacked(refusal=f"It could not be unpacked. {error_line(outcome.execution)}")
        are_inside = (
            filenames.is_inside(f"_/{n}") and n.startswith(f"{folder}/") for n in found.members
        )
        if sum(found.members.values()) > room or not all(are_inside):
            return Unpacked(refusal="It could not be unpacked: its list of files is not sound.")
        self.versions |= {folder: FOLDER} if found.members else {}
        for member, size in found.members.items():
            self._keep(member, size, sandbox.read(member, size))
        return found

    def pieces(self, version: Version) -> Iterator[bytes]:
        assert version.key
        return self._until_cancelled(self._journal.store.get(version.key))

    def close(self) -> None:
        taken = set(self._journal.contents.values())
        self._journal.drop(each for each in self.versions.values() if each not in taken)

    def _take(self, name: str, source: Path | bytes | memoryview, size: int) -> None:
        if not isinstance(source, Path):
            self._keep(name, size, in_pieces(source))
        elif key := self._journal.store.link(source, size):
            self.versions[name] = Version(size, key)
        else:
            self._keep(name, size, read_file(source, size))

    def _keep(self, name: str, size: int, pieces: Iterator[bytes]) -> None:
        if not self._cancel.is_set():
            self.versions[name] = Version(
                size, self._journal.store.put(self._until_cancelled(pieces))
            )

    def _until_cancelled(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        return itertools.takewhile(lambda _: not self._cancel.is_set(), pieces)
