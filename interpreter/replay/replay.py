"""Runs a notebook's analysis on new files, in a new sandbox and with no model."""

import hashlib
import re
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from pathlib import Path

from interpreter.agent import cards
from interpreter.chats.notebook import cells
from interpreter.chats.notebook.cells import Cell, LoadedFile
from interpreter.chats.notebook.export import assemble
from interpreter.core.cards import Attachment, Doubt, ReadAs
from interpreter.core.errors import InputError
from interpreter.core.events import Event, Events, FileEvent, NoticeEvent
from interpreter.core.inputs import Upload, checked_upload, checked_uploads
from interpreter.core.record import Record
from interpreter.core.results import Execution, File
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Turn
from interpreter.library.blocking import OnProgress, drain
from interpreter.library.runtime import Runtime
from interpreter.library.session import Session
from interpreter.replay import naming, old_readings, plan
from interpreter.replay.differences import differences
from interpreter.replay.notebook import NeededFile, Removal, code_of, read_notebook
from interpreter.replay.plan import Attach, Replacement, Run
from interpreter.replay.reading import Reader, Reading
from interpreter.replay.successors import Successors, named_pairs, shown


class Pairing(Record):
    old: str
    new: str
    """Its path."""
    tables: dict[str, str | None]
    """Each old table's successor, as `--as` names them."""
    doubts: list[Doubt]


class Outcome(Record):
    steps: list[Execution]
    files: list[Pairing]
    warnings: list[str]
    """All that were printed."""
    failure: str | None


class Replay:
    def __init__(
        self,
        notebook: str,
        files: Iterable[str],
        runtime: Runtime,
        on_progress: OnProgress,
        read_again: bool = False,
        replacements: Iterable[str] = (),
        read_as: object = None,
    ) -> None:
        self._path = Path(notebook).expanduser()
        self._items = read_notebook(self._path)
        self._needed = [item for item in self._items if isinstance(item, NeededFile)]
        self._successors = Successors(self._items, files, replacements)
        self._corrections = ReadAs.checked(read_as)
        self._runtime, self._on_progress = runtime, on_progress
        self._read_again = read_again or bool(self._corrections.given)
        self._session, self._cancel = Session(runtime, Transcript()), threading.Event()
        self._body: list[Cell | LoadedFile] = []
        self._steps: list[Execution] = []
        self._pairings: list[Pairing] = []
        self._warnings: list[str] = []
        self._differences: list[str] = []
        self._hazards: list[str] = []
        """The warnings that may mean a wrong figure."""
        self.failure: str | None = None

    @property
    def name(self) -> str:
        return "-".join(path.stem for path in [self._path, *self._successors.given[:1]])

    @property
    def outcome(self) -> Outcome:
        return Outcome(
            steps=self._steps, files=self._pairings, warnings=self._warnings, failure=self.failure
        )

    def run(self) -> Events:
        """It stops at a block that fails, since those after it may build on it.

        Unless it is cancelled, its last file is the new notebook.
        """
        with closing(self._session.workspace), suppress(CancelledError):
            for event in self._run():
                if event.type == "notice" and event.kind == "warning":
                    self._warnings.append(event.text)
                yield event
        if self._hazards and not self.failure:
            self.failure = " ".join(["The replay's results may be wrong.", *self._hazards])
        if not self._cancel.is_set():
            yield FileEvent(file=self._notebook())

    def cancel(self) -> None:
        self._cancel.set()

    def _run(self) -> Events:
        replacements = yield from self._replacements()
        actions = [*plan.Planner(self._items, replacements).actions()]
        if not self._needed:  # a notebook from elsewhere opens its own files
            for upload in checked_uploads(self._successors.given):
                card = self._attach(upload._replace(read_as=self._corrections))
                self._body.append(LoadedFile(card, None, []))
                new = str(upload.source)
                self._pairings.append(
                    Pairing(old=card.name, new=new, tables={}, doubts=card.doubts)
                )
                yield from cards.notices(card)
        for action in actions:
            if self.failure or self._cancel.is_set():
                return
            if isinstance(action, Attach):
                yield from self._load(action)
            elif isinstance(action, Removal):
                self._session.transcript.add(Turn(kind="file", removes=action.name, ending="done"))
                self._session.workspace.remove(action.name, self._cancel)
                self._body.append(cells.removal(action.name))
            elif isinstance(action, Run):
                yield from self._execute(action)
            else:
                self._body.append(cells.words(action, "question"))

    def _replacements(self) -> Generator[Event, None, list[Replacement]]:
        paths = self._successors.files(self._path.parent, self._examine)
        names = naming.new_names(paths, code_of(self._items))
        uploads = [checked_upload(paths[old.name], names[old.name]) for old in self._needed]
        self._session.workspace.check([*{each.name: each for each in uploads}.values()])
        digests = [_sha256(paths[old.name]) for old in self._needed]
        pinned = yield from self._old_readings(uploads, digests)
        found = []
        for at, (old, upload, sha256) in enumerate(
            zip(self._needed, uploads, digests, strict=True)
        ):
            path = paths[old.name]
            upload = upload._replace(as_views=any(table.kind == "view" for table in old.tables))
            is_given = path.resolve() in map(Path.resolve, self._successors.given)
            corrections = self._corrections if is_given or not self._successors.given else ReadAs()
            reader = Reader(self._examine, self._successors.tables, corrections)
            if pinned and (card := pinned[at].pinned):
                reading = Reading(card, [*card.tables], is_old=True)
            else:
                reading = (reader.again if sha256 == old.sha256 else reader.anew)(old, upload)
            found.append(Replacement(old, path, sha256, reading))
        return found

    def _old_readings(
        self, uploads: list[Upload], digests: list[str]
    ) -> Generator[Event, None, list[Upload]]:
        """None of them, unless the files are unchanged and would now be read in another way."""
        pinned = list(filter(None, map(old_readings.as_pinned, self._needed, uploads, digests)))
        if self._read_again or not pinned or len(pinned) < len(uploads):
            return []
        is_unchanged = all(old.sha256 for old in self._needed)
        try:
            found = yield from old_readings.differences(self._runtime, pinned, self._cancel)
        except InputError as error:
            text = f"The notebook's loading code fails, so the files are read anew. {error}"
            yield NoticeEvent(kind="warning" if is_unchanged else "info", text=text)
            return []
        if not found:
            return []
        if not is_unchanged and not old_readings.give_the_outputs(
            self._runtime, self._items, pinned, self._cancel
        ):
            text = "The old readings do not give the old outputs, so they are not used."
            yield NoticeEvent(text=text)
            return []
        for difference in found:
            yield self._warn(f"{difference} For today's reading, add --read-again.")
        return pinned

    def _examine(self, file: Upload | Path) -> Attachment:
        return self._attach(checked_upload(file)._replace(is_kept=False))

    def _attach(self, upload: Upload) -> Attachment:
        self._session.workspace.check([upload])
        turn = Turn(kind="file")
        drain(self._session.attach(turn, upload, self._cancel), self._on_progress)
        if not turn.card:
            raise CancelledError
        return turn.card

    def _load(self, action: Attach) -> Events:
        (old, path, sha256, reading), file = action
        self._attach(checked_upload(path, file.card.name)._replace(pinned=file.card))
        self._body.append(file)
        tables = named_pairs(old, reading)
        pairing = Pairing(old=old.name, new=str(path), tables=tables, doubts=file.card.doubts)
        self._pairings.append(pairing)
        is_unchanged = reading.is_old or (sha256, path.name) == (old.sha256, old.name)
        role = "is unchanged" if is_unchanged else f"stands in for {old.name}"
        yield NoticeEvent(text=f"{shown(path)} {role}.")
        for was, now in tables.items():
            if now and not is_unchanged and (reading.card.tables[1:] or old.tables[0].sheet):
                yield NoticeEvent(text=f"Its table {now!r} stands in for {was!r}.")
        if file.card.name != checked_upload(path).name:
            text = f"To run the new notebook in Jupyter, copy {shown(path)} beside it"
            yield NoticeEvent(text=f"{text} as {file.card.name}.")
        yield from () if reading.is_old else cards.notices(file.card)
        for shape, successor in zip(old.tables, reading.successors, strict=True):
            for text, column in differences(path.name, shape, successor):
                self._differences.append(text)
                self._hazards += [text] if column and _names(code_of(self._items), column) else []
                yield self._warn(text)

    def _execute(self, action: Run) -> Events:
        block = action.block
        turn = Turn.own_block(block.code, block.language)
        for event in self._session.execute(turn, self._cancel, stand_in=action.stand_in):
            yield event
        assert event.type == "execution"
        self._steps.append(done := event.execution)
        before = self._session.transcript.turns[-2:-1]  # the last of any files that came just now
        self._body += cells.combining(before[0].combined if before else None, code_of(self._items))
        if action.has_a_cell:
            self._body.append(cells.block(done, block.may_fail))
        risks = [each for name, each in action.risks.items() if name not in done.read_as_attached]
        self._hazards += (found := [*(each.text for each in risks), *action.warnings])
        yield from map(self._warn, found)
        if done.status != "ok" and not block.may_fail:
            stopped = "The replay stopped at a block that failed."
            self.failure = " ".join([stopped, *self._differences])
        elif fatal := [each.text for each in risks if each.is_fatal]:
            stopped = "The replay stopped at a block whose result cannot be trusted."
            self.failure = " ".join([stopped, *fatal])

    def _warn(self, text: str) -> NoticeEvent:
        """The new notebook gets it too. A card's warnings stay out, since they quote its rows."""
        self._body.append(cells.message(text, is_a_warning=True))
        return NoticeEvent(kind="warning", text=text)

    def _notebook(self) -> File:
        stood_in = cells.read_by_pandas_as_attached(self._steps)
        body = [
            each.with_stand_ins(stood_in) if isinstance(each, LoadedFile) else each
            for each in self._body
        ]
        data = assemble(self.name, body).encode()
        return File(name=f"{self.name}.ipynb", mime="application/x-ipynb+json", data=data)


def _names(code: str, column: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(column)}(?!\w)", code))


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the file.") from None
