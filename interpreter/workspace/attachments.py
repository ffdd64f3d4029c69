"""Takes the user's files into the sandbox, which alone looks inside them."""

import contextlib
import itertools
import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from interpreter.core import filenames
from interpreter.core.cards import Attachment, Choice, Doubt, Precedent, TableCard, tables_of
from interpreter.core.errors import InputError
from interpreter.core.inputs import Upload
from interpreter.core.languages import Kernel
from interpreter.core.limits import MOST_ATTACHMENTS, PIECE
from interpreter.core.record import Record
from interpreter.core.results import error_line
from interpreter.core.text import readable_size
from interpreter.sandbox.client import RefusedError
from interpreter.sandbox.protocol import AttachedTable, Compare, Load, Pin, Reload, StandIn
from interpreter.sandbox.sandbox import Outcome, Sandbox
from interpreter.workspace import crossing
from interpreter.workspace.blobs import in_pieces
from interpreter.workspace.journal import FOLDER, Entry, Journal, Version

_log = logging.getLogger("interpreter")
_TOO_LARGE = (
    "It is too large to load as a whole. Code can query it with duckdb or read it in chunks, "
    "but no separators, dates or totals were checked. Or raise `memory`."
)
_REMEDY = "Attach less, or raise `memory`: the work folder holds half of it."


class _Card(Record):
    tables: list[TableCard] = []
    notes: list[str]
    warnings: list[str]
    doubts: list[Doubt] = []
    encoding: str | None = None
    is_readable: bool = False


class _Comparison(Record):
    difference: tuple[str, str] | None


class _Attached(NamedTuple):
    card: Attachment
    version: Version


class Attachments:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._files: dict[str, _Attached] = {}
        self._precedents: dict[str, Precedent] = {}
        self._times_attached = Counter[str]()

    def check(self, uploads: list[Upload]) -> None:
        """Refuse them all, before any is read."""
        if len({*self._files, *(upload.name for upload in uploads)}) > MOST_ATTACHMENTS:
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
        """The host's copy, which is dropped unless `add` has put it into the work folder."""
        source = upload.source
        pieces = in_pieces(source) if isinstance(source, bytes) else _read(source, upload.size)
        key = self._journal.store.put(_until(cancel, pieces))
        version = Version(upload.size, key)
        try:
            yield version
        finally:
            if version not in self._journal.contents.values():
                self._journal.store.delete(key)

    def add(
        self, upload: Upload, version: Version, sandbox: Sandbox, cancel: threading.Event
    ) -> Attachment | None:
        """None if it was cancelled. Unless it returns a file, the sandbox is left untidy."""
        name = upload.name
        self._write(name, version, sandbox, cancel)
        outcome = sandbox.run(self._job(upload), cancel)
        if cancel.is_set():
            return None
        if upload.pinned and outcome.execution.status != "ok":
            why = error_line(outcome.execution)
            raise InputError(f"{name} could not be loaded. {why}")
        card = upload.pinned or self._card(upload, outcome)
        if not upload.is_kept:
            assert name not in self._journal.contents
            if sandbox.alive:
                sandbox.remove(name)
            return card
        if not card.is_readable and (good := self._good_version(name)):
            card = self._under_another_name(card)
            self._write(name, good, sandbox, cancel)
            self._write(card.name, version, sandbox, cancel)
        elif name in self._journal.contents:
            stale = " What was worked out from that one is not updated." if card.tables else ""
            notes = [f"It replaces the earlier file of this name.{stale}", *card.notes]
            card = card.model_copy(update={"notes": notes})
        if cancel.is_set():
            return None
        self.record(card, version)
        self._precedents[card.name] = upload.precedent
        return card

    def record(self, card: Attachment, version: Version) -> None:
        """From now on its tables come from the code on its card, whatever the reader would do."""
        job = Reload(tables=_pins(card) if version.key else [], earlier=self._earlier(card.name))
        is_needed = job.tables or job.earlier
        self._files[card.name] = _Attached(card, version)
        self._times_attached[card.name] += 1
        self._journal.add(Entry(job if is_needed else None, {card.name: version}, label=card.name))

    def stand_ins(self, is_sure: Callable[[Attachment], bool | None]) -> dict[str, StandIn]:
        """For the files that are unchanged. `is_sure` is None for one that is to be left alone."""
        return {
            name: StandIn(tables=[(t.sheet, t.variable, t.load) for t in card.tables], is_sure=sure)
            for name, (card, _) in self._files.items()
            if self.is_current(card) and card.tables and (sure := is_sure(card)) is not None
        }

    def tables_for(self, kernel: Kernel) -> dict[str, AttachedTable]:
        """Python has them from the start."""
        return {
            variable: AttachedTable(
                file=name,
                load=table.load,
                version=f"{name} {self._times_attached[name]}",
                is_unchanged=self.is_current(card),
                is_alone=variable == table.variable and len(card.tables) == 1,
            )
            for name, (card, _) in (self._files.items() if kernel == "javascript" else ())
            for table in card.tables
            for variable in table.variables
        }

    @property
    def variables(self) -> set[str]:
        tables = tables_of(card for card, _ in self._files.values())
        return {name for table in tables for name in table.variables}

    def unchanged(self) -> list[str]:
        return [name for name, (card, _) in self._files.items() if self.is_current(card)]

    def is_current(self, card: Attachment) -> bool:
        own = self._files.get(card.name)
        return bool(
            own and own.card is card and self._journal.contents.get(card.name) is own.version
        )

    def compare(
        self, card: Attachment, is_whole: bool, sandbox: Sandbox, cancel: threading.Event
    ) -> Doubt | None:
        """If the file would not be read today as its card says, or that cannot be checked."""
        job = Compare(
            name=card.name,
            read_as=card.read_as,
            precedent=self._precedents.get(card.name, Precedent()),
            room=self._journal.capacity,
            tables=_pins(card),
            is_whole=is_whole,
        )
        outcome = sandbox.run(job, cancel)
        try:
            difference = _Comparison.model_validate_json(outcome.json["report"]).difference
        except ValidationError:
            then = now = ""
            said = f"It could not be compared with today's ({error_line(outcome.execution)})."
        else:
            if not difference:
                return None
            then, now = difference
            said = f"Then: {then}. Today: {now}."
        return Doubt(
            text=f"It keeps its first reading, which may be wrong. {said}",
            choices=[
                Choice(label="As it was read then", example=then, read_as={}),
                Choice(label="As it is read today", example=now, read_as={}),
            ],
        )

    def _job(self, upload: Upload) -> Load | Reload:
        name, earlier = upload.name, self._earlier(upload.name)
        if upload.pinned:
            return Reload(tables=_pins(upload.pinned), earlier=earlier)
        others = (card for other, (card, _) in self._files.items() if other != name)
        taken = [each for card in others for table in card.tables for each in table.variables]
        taken += crossing.variables_of("javascript", self._journal.entries)
        return Load(
            name=name,
            read_as=upload.read_as.given,
            precedent=upload.precedent,
            room=self._journal.capacity,
            earlier=earlier,
            taken=taken,
            binds=upload.is_kept,
        )

    def _earlier(self, name: str) -> list[Pin]:
        own = self._files.get(name)
        return [pin.model_copy(update={"load": ""}) for pin in _pins(own.card)] if own else []

    def _write(
        self, name: str, version: Version, sandbox: Sandbox, cancel: threading.Event
    ) -> None:
        assert version.key
        try:
            sandbox.write(name, _until(cancel, self._journal.store.get(version.key)))
        except RefusedError as error:
            raise InputError(f"{name} could not be attached: {error}. {_REMEDY}") from None

    def _good_version(self, name: str) -> Version | None:
        present, own = self._journal.contents.get(name), self._files.get(name)
        is_bad = own and own.version is present and not own.card.is_readable
        return present if present and present.key and not is_bad else None

    def _under_another_name(self, card: Attachment) -> Attachment:
        free = filenames.first_free(card.name, self._journal.contents.__contains__)
        said = f"The earlier {card.name} stays as it was, so this file is named {free}."
        more = {"notes": [*card.notes, said], "warnings": [*card.warnings, said]}
        return card.model_copy(update={"name": free, **more})

    def _card(self, upload: Upload, outcome: Outcome) -> Attachment:
        try:
            card = _Card.model_validate_json(outcome.json["report"])
        except ValidationError:
            why = _why_there_is_no_card(upload.name, outcome)
            card = _Card(notes=[why], warnings=[why])
        return Attachment(
            name=upload.name, size=upload.size, read_as=upload.read_as.given, **dict(card)
        )


def _pins(card: Attachment) -> list[Pin]:
    return [Pin(**table.model_dump(include=set(Pin.model_fields))) for table in card.tables]


def _why_there_is_no_card(name: str, outcome: Outcome) -> str:
    done = outcome.execution
    if done.status == "out_of_memory":
        return _TOO_LARGE
    if done.status != "error":
        return f"It could not be examined. {error_line(done) or 'Its card is too large.'}"
    _log.error(
        "Reading %r failed:\n%s", name, "\n".join(map(ascii, (done.error or "").splitlines()))
    )
    return (
        f"It could not be read, through a fault of ours and not of the file ({error_line(done)}). "
        "The log has the traceback. Code can still open the file."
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
