"""Fetches what a block has made. The names, sizes and bytes are all the sandbox's own word."""

import mimetypes
from collections import defaultdict
from functools import cache
from pathlib import PurePosixPath

from pydantic import TypeAdapter, ValidationError

from interpreter.common import filenames
from interpreter.common.excerpts import quoted
from interpreter.common.limits import MOST_BYTES_OUT, MOST_FILES_OUT, readable_size
from interpreter.common.media import PLOTLY
from interpreter.errors import SandboxError
from interpreter.results import File, Table
from interpreter.sandbox import Change, Outcome, Sandbox
from interpreter.workspace.journal import FOLDER, Contents, Journal, Version

_OFFICE = "application/vnd.openxmlformats-officedocument"
# Older Pythons do not know these.
_TYPES = {
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".jsonl": "application/jsonl",
    ".md": "text/markdown",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".parquet": "application/vnd.apache.parquet",
    ".webp": "image/webp",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}
_NOT_PLAIN = "only plain files with plain names are"
_TOO_MANY = f"a block may hand back {MOST_FILES_OUT} files and {readable_size(MOST_BYTES_OUT)}"


class Harvest:
    def __init__(self, sandbox: Sandbox, outcome: Outcome, journal: Journal) -> None:
        self.files: list[File] = []
        self.changes: Contents = {}
        self._sandbox = sandbox
        self._journal = journal
        self._unlisted = outcome.unlisted
        self._left_out: dict[str, list[str]] = defaultdict(list)
        self._files_left, self._bytes_left = MOST_FILES_OUT, MOST_BYTES_OUT
        self._room = journal.room(without={change.name for change in outcome.changes})
        # What the user is to get comes first, in case there is not room for all.
        for change in sorted(outcome.changes, key=lambda each: filenames.is_hidden(each.name)):
            self._take(change)

    def complaints(self) -> list[str]:
        said = [
            f"Not handed back, since {why}: {quoted(names)}."
            for why, names in self._left_out.items()
        ]
        if self._unlisted:
            said.append(f"Not handed back, since {_TOO_MANY}: {self._unlisted:,} further files.")
        return said

    def _take(self, change: Change) -> None:
        name = change.name
        if change.kind == "removed":
            self.changes[name] = None
        elif change.kind == "other":
            self._left_out[_NOT_PLAIN].append(name)
            if name in self._journal.contents:
                self.changes[name] = None
        elif change.kind == "folder":
            self.changes[name] = FOLDER
        else:
            self.changes[name] = Version(change.size, self._fetch(name, change.size))

    def _fetch(self, name: str, size: int) -> int | None:
        """Hand the file back and keep a copy, as far as the limits allow."""
        if not self._files_left or not 0 <= size <= self._bytes_left:
            self._left_out[_TOO_MANY].append(name)
            return None
        self._files_left, self._bytes_left = self._files_left - 1, self._bytes_left - size
        try:
            pieces = self._sandbox.read(name, size)
        except SandboxError:
            self._left_out["it could not be read"].append(name)
            return None
        if not filenames.is_inside(name):
            self._left_out[_NOT_PLAIN].append(name)
        elif filenames.is_hidden(name):
            self._left_out["hidden files stay in the sandbox"].append(name)
        else:
            self.files.append(File(name=name, mime=_mime(name), data=b"".join(pieces)))
        if size > self._room:  # sparse files can add up to more than the folder holds
            return None
        self._room -= size
        try:
            return self._journal.store.put(pieces)
        except SandboxError:  # the user has the file, and is told if it is ever missed
            return None


def tables_in(data: bytes) -> list[Table]:
    try:
        return _tables().validate_json(data) if data else []
    except ValidationError:
        return []


@cache
def _tables() -> TypeAdapter[list[Table]]:
    return TypeAdapter(list[Table])


@cache
def _known_types() -> dict[str, str]:
    """Python's own, not this machine's: Windows calls a CSV file a workbook."""
    return mimetypes.MimeTypes().types_map[True] | _TYPES


def _mime(name: str) -> str:
    if name.endswith(".plotly.json"):
        return PLOTLY
    return _known_types().get(PurePosixPath(name).suffix.lower(), "application/octet-stream")
