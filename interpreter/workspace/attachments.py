"""Takes the user's files into the sandbox, which alone looks inside them."""

import contextlib
import itertools
import threading
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from interpreter.core.errors import InputError
from interpreter.core.inputs import Upload
from interpreter.core.limits import MOST_ATTACHMENTS, PIECE
from interpreter.core.record import Record
from interpreter.core.results import Attachment, TableCard, error_line
from interpreter.core.text import readable_size
from interpreter.sandbox.client import RefusedError
from interpreter.sandbox.protocol import Load
from interpreter.sandbox.sandbox import Outcome, Sandbox
from interpreter.workspace.blobs import in_pieces
from interpreter.workspace.journal import FOLDER, Entry, Journal, Version

# Whatever the limit for a block is: the strict profile's would hardly see pandas imported.
_SECONDS_TO_LOAD = 180
_TOO_LARGE = (
    "It is too large to load as a whole. Code can query it with duckdb or read it in chunks, "
    "but no separators, dates or totals were checked. Or raise `memory`."
)
_REMEDY = "Attach less, or raise `memory`: the work folder holds half of it."


class _Card(Record):
    tables: list[TableCard]
    notes: list[str]
    warnings: list[str]


class Attachments:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._variables: dict[str, dict[str, str]] = {}  # by file, then by sheet

    def check(self, uploads: list[Upload]) -> None:
        """Refuse them all, before any is read."""
        if len({*self._variables, *(upload.name for upload in uploads)}) > MOST_ATTACHMENTS:
            raise InputError(
                f"A conversation may have {MOST_ATTACHMENTS} attachments. "
                "Put the files into a zip archive, or start a new conversation."
            )
        room = self._journal.room(without={upload.name for upload in uploads})
        for upload in uploads:
            if self._journal.contents.get(upload.name) is FOLDER:
                raise InputError(f"The code has made a folder {upload.name}. Rename your file.")
            if upload.size > room:
                raise InputError(
                    f"{upload.name} has {readable_size(upload.size)}, and the sandbox's work "
                    f"folder has room for {readable_size(max(room, 0))}. {_REMEDY}"
                )
            room -= upload.size

    @contextlib.contextmanager
    def copy(self, upload: Upload, cancel: threading.Event) -> Iterator[Version]:
        """The host's copy, which is dropped unless `add` has made it the file's present one."""
        source = upload.source
        pieces = in_pieces(source) if isinstance(source, bytes) else _read(source, upload.size)
        key = self._journal.store.put(_until(cancel, pieces))
        version = Version(upload.size, key)
        try:
            yield version
        finally:
            if self._journal.contents.get(upload.name) is not version:
                self._journal.store.delete(key)

    def add(
        self, upload: Upload, version: Version, sandbox: Sandbox, cancel: threading.Event
    ) -> Attachment | None:
        """None if it was cancelled. Unless it returns a file, the sandbox is left untidy."""
        assert version.key
        name, pieces = upload.name, self._journal.store.get(version.key)
        try:
            sandbox.write(name, _until(cancel, pieces))
        except RefusedError as error:
            raise InputError(f"{name} could not be attached: {error}. {_REMEDY}") from None
        outcome = sandbox.run(self._job(name), cancel)
        if cancel.is_set():
            return None
        attachment = self._attachment(upload, _card_in(outcome))
        self.record(attachment, version, was_read=outcome.execution.status == "ok")
        return attachment

    def record(self, attachment: Attachment, version: Version, was_read: bool) -> None:
        name = attachment.name
        self._variables[name] = {table.sheet or "": table.variable for table in attachment.tables}
        self._journal.add(Entry(self._job(name) if was_read else None, {name: version}, label=name))

    def _job(self, name: str) -> Load:
        taken = [v for file, own in self._variables.items() if file != name for v in own.values()]
        earlier = self._variables.get(name, {})
        return Load(name=name, variables=earlier, taken=taken, timeout=_SECONDS_TO_LOAD)

    def _attachment(self, upload: Upload, card: _Card) -> Attachment:
        notes = card.notes
        if upload.name in self._journal.contents:
            stale = " What was worked out from that one is not updated." if card.tables else ""
            notes = [f"It replaces the earlier file of this name.{stale}", *notes]
        return Attachment(
            name=upload.name,
            size=upload.size,
            notes=notes,
            warnings=card.warnings,
            tables=card.tables,
        )


def _until(cancel: threading.Event, pieces: Iterator[bytes]) -> Iterator[bytes]:
    return itertools.takewhile(lambda _: not cancel.is_set(), pieces)


def _read(path: Path, size: int) -> Iterator[bytes]:
    left = size
    try:
        with path.open("rb") as file:
            while (piece := file.read(PIECE)) and (left := left - len(piece)) >= 0:
                yield piece
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Close the program that has it open, "
            "or attach a copy."
        ) from None
    if left:
        raise InputError(f"{path} is still being written. Attach it when that is done.")


def _card_in(outcome: Outcome) -> _Card:
    done = outcome.execution
    try:
        return _Card.model_validate_json(outcome.json)
    except ValidationError:
        cause = error_line(done) or "Its card is too large."
    why = _TOO_LARGE if done.status == "out_of_memory" else f"It could not be examined. {cause}"
    return _Card(tables=[], notes=[why], warnings=[why])
