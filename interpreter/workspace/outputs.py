"""Fetches what a block has made. The names, sizes and bytes are all the sandbox's own word."""

import mimetypes
from collections import defaultdict
from functools import cache
from pathlib import PurePosixPath
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from interpreter.core import filenames
from interpreter.core.errors import SandboxError
from interpreter.core.limits import MOST_FILES_OUT
from interpreter.core.media import PLOTLY, is_a_chart
from interpreter.core.results import File, Table
from interpreter.core.text import quoted
from interpreter.sandbox.policy import TEMP_FOLDER
from interpreter.sandbox.protocol import Change, Finished
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace.blobs import in_pieces
from interpreter.workspace.journal import FOLDER, Contents, Journal, Version

_T = TypeVar("_T")

_MOST_FORMULAS, _LONGEST_FORMULA = 20, 5_000
_OFFICE = "application/vnd.openxmlformats-officedocument"
# Older Pythons do not know these.
_TYPES = {
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".flac": "audio/flac",
    ".jsonl": "application/jsonl",
    ".md": "text/markdown",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".ogg": "audio/ogg",
    ".parquet": "application/vnd.apache.parquet",
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".wav": "audio/wav",
    ".webp": "image/webp",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}
_TABLES = TypeAdapter(list[Table], config={"defer_build": True})
_FORMULAS = TypeAdapter(list[str], config={"defer_build": True})
_NOT_PLAIN = "only plain files with plain names are"
_HIDDEN = "hidden files stay in the sandbox"
_TOO_MANY = f"a block may hand back {MOST_FILES_OUT:,} files, so zip them"
_TOO_LARGE = "it is larger than the sandbox's memory"
_UNREADABLE = "it could not be read"
_REMEDIES = {
    _NOT_PLAIN: " Save it as an ordinary file, under a simple name.",
    _HIDDEN: " Rename it if you want it.",
    _TOO_LARGE: " Make it smaller, or raise `memory`.",
    _UNREADABLE: " Save it again.",
}


class Outputs:
    def __init__(self, sandbox: Sandbox, ending: Finished, journal: Journal) -> None:
        in_temp = [change for change in ending.changes if change.name.startswith(TEMP_FOLDER)]
        in_work = [change for change in ending.changes if not change.name.startswith(TEMP_FOLDER)]
        self.files: dict[str, File] = {}
        self.changes: Contents = {}
        self._sandbox = sandbox
        self._journal = journal
        self._unlisted = ending.unlisted
        self._left_out: dict[str, list[str]] = defaultdict(list)
        # The folders count as memory, so only sparse or linked files can add up to this many bytes.
        self._files_left, self._bytes_left = MOST_FILES_OUT, 2 * journal.capacity
        changed = {change.name for change in ending.changes}
        self._room = {is_temp: journal.room(changed, is_temp) for is_temp in (False, True)}
        # What the user is to get comes first, in case there is not room for all.
        for change in in_work:
            if not filenames.is_hidden(change.name):
                self._take(change)
        self._charts = {file.data for file in self.files.values() if is_a_chart(file.mime)}
        for change in [*self._displaced(in_temp), *in_temp]:
            self._take_from_temp(change)
        for change in in_work:
            if filenames.is_hidden(change.name):
                self._take(change)
        for change in in_temp:
            if change.name not in self.changes:
                self._note(change, self._fetch(change) if change.kind == "file" else _NOT_PLAIN)

    @property
    def files_left_out(self) -> int:
        """Of those that the user should have had."""
        failures = (self._left_out.get(why, []) for why in (_TOO_MANY, _TOO_LARGE, _UNREADABLE))
        return self._unlisted + sum(map(len, failures))

    def complaints(self) -> list[str]:
        said = [
            f"Not handed back, since {why}: {quoted(names)}.{_REMEDIES.get(why, '')}"
            for why, names in self._left_out.items()
        ]
        if self._unlisted:
            said.append(f"Not handed back, since {_TOO_MANY}: {self._unlisted:,} further files.")
        return said

    def _take(self, change: Change) -> None:
        name = change.name
        self._note(change, data := self._fetch(change) if change.kind == "file" else _NOT_PLAIN)
        if change.kind in ("file", "other"):
            refusal = _NOT_PLAIN if change.kind == "other" else _why_it_stays(name)
            if refusal or isinstance(data, str):
                self._left_out[refusal or str(data)].append(name)
            elif not self._is_an_input(name, data):
                self.files[name] = File(name=name, mime=mime_of(name), data=data)

    def _is_an_input(self, name: str, data: bytes) -> bool:
        """Whether the code has only unpacked it from an attached archive."""
        parts = name.split("/")
        found = (self._journal.unpacked.get("/".join(parts[at:])) for at in range(len(parts)))
        alike = (each.key for each in found if each and each.size == len(data))
        return any(key and b"".join(self._journal.store.get(key)) == data for key in alike)

    def _note(self, change: Change, data: bytes | str) -> None:
        """For the journal, with a copy of the file if there is one."""
        if change.kind == "file":
            key = None if isinstance(data, str) else self._keep_copy(change.name, data)
            self.changes[change.name] = Version(change.size, key)
        elif change.kind == "folder":
            self.changes[change.name] = FOLDER
        elif change.kind == "removed" or change.name in self._journal.contents:
            self.changes[change.name] = None

    def _displaced(self, changes: list[Change]) -> list[Change]:
        """Earlier files from /tmp whose names the work folder now uses. They come back renamed."""
        changed, earlier = {change.name for change in changes}, self._journal.temp_files
        for name in [name for name, file in earlier.items() if file.name in changed]:
            del earlier[name]
        return [earlier.pop(name) for name in self.files if name in earlier]

    def _take_from_temp(self, change: Change) -> None:
        """It gets a name that the work folder does not have, unless it is a copy of that file."""
        if change.kind in ("removed", "folder"):
            return
        name = change.name.removeprefix(TEMP_FOLDER)
        refusal = _NOT_PLAIN if change.kind == "other" else _why_it_stays(name)
        if isinstance(data := refusal or self._fetch(change), str):
            self._left_out[data].append(change.name)
            return
        self._note(change, data)
        namesake = self.files.get(name)
        is_a_copy = data in self._charts or (namesake and namesake.data == data)
        if not (is_a_copy or self._is_an_input(name, data)):
            name = filenames.first_free(name, self._is_taken)
            self._journal.temp_files[name] = change
            self.files[name] = File(name=name, mime=mime_of(name), data=data)

    def _is_taken(self, name: str) -> bool:
        in_work = self.changes.get(name, self._journal.contents.get(name))
        return bool(in_work) or name in self._journal.temp_files

    def _fetch(self, change: Change) -> bytes | str:
        """The file's content, or why that cannot be had."""
        if not self._files_left:
            return _TOO_MANY
        if not 0 <= change.size <= self._bytes_left:
            return _TOO_LARGE
        self._files_left, self._bytes_left = self._files_left - 1, self._bytes_left - change.size
        try:
            return b"".join(self._sandbox.read(change.name, change.size))
        except SandboxError:
            return _UNREADABLE

    def _keep_copy(self, name: str, data: bytes) -> int | None:
        is_temp = name.startswith(TEMP_FOLDER)
        if len(data) > self._room[is_temp]:  # sparse files can add up to more than a folder holds
            return None
        self._room[is_temp] -= len(data)
        try:
            return self._journal.store.put(in_pieces(data))
        except SandboxError:  # the user has the file, and is told if it is ever missed
            return None


def is_listed_whole(ending: Finished) -> bool:
    """Whether the journal can hold all that the block did to files. It cannot hold a link."""
    return not ending.unlisted and all(change.kind != "other" for change in ending.changes)


def stays_inside(change: Change) -> bool:
    """Whether it is no file that the user gets under that name."""
    is_aside = change.name.startswith(TEMP_FOLDER) or _why_it_stays(change.name)
    return bool(is_aside) or change.kind != "file"


def _why_it_stays(name: str) -> str | None:
    if not filenames.is_inside(name):
        return _NOT_PLAIN
    return _HIDDEN if filenames.is_hidden(name) else None


def tables_in(data: bytes) -> list[Table]:
    return list_in(data, _TABLES)


def formulas_in(data: bytes) -> list[str]:
    return [each for each in list_in(data, _FORMULAS) if len(each) <= _LONGEST_FORMULA][
        :_MOST_FORMULAS
    ]


def list_in(data: bytes, adapter: TypeAdapter[list[_T]]) -> list[_T]:
    try:
        return adapter.validate_json(data) if data else []
    except ValidationError:
        return []


@cache
def _known_types() -> dict[str, str]:
    """Python's own, not this machine's: Windows calls a CSV file a workbook."""
    return mimetypes.MimeTypes().types_map[True] | _TYPES


def mime_of(name: str) -> str:
    if name.endswith(".plotly.json"):
        return PLOTLY
    return _known_types().get(PurePosixPath(name).suffix.lower(), "application/octet-stream")
