"""Runs a notebook's analysis on new files, in a new sandbox and with no model."""

import threading
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path

from interpreter.agent import cards
from interpreter.chats.notebook import cells
from interpreter.chats.notebook.cells import Cell
from interpreter.chats.notebook.export import preface
from interpreter.chats.notebook.helper_cells import with_helpers
from interpreter.core.cards import Attachment, StandInUse
from interpreter.core.errors import InputError
from interpreter.core.events import Event, Events, FileEvent, NoticeEvent
from interpreter.core.inputs import Upload, checked_path, checked_upload
from interpreter.core.record import Record
from interpreter.core.results import Execution, File
from interpreter.core.transcript import Transcript
from interpreter.core.turns import Turn
from interpreter.library.blocking import OnProgress, drain
from interpreter.library.conversation import conversation_in
from interpreter.library.runtime import Runtime
from interpreter.library.session import Session
from interpreter.replay import matching, old_readings
from interpreter.replay.notebook import Block, NeededFile, read_notebook


class Outcome(Record):
    steps: list[Execution]
    warnings: list[str]
    """How the new files differ from the old."""
    failure: str | None


class Replay:
    def __init__(
        self,
        notebook: str,
        files: Iterable[str],
        runtime: Runtime,
        on_progress: OnProgress,
        read_again: bool = False,
    ) -> None:
        self._path = Path(notebook).expanduser()
        self._items = read_notebook(self._path)
        self._needed = [item for item in self._items if isinstance(item, NeededFile)]
        self._given = list(dict.fromkeys(map(checked_path, files)))
        for path in self._given:
            checked_upload(path)
        self._runtime, self._on_progress, self._read_again = runtime, on_progress, read_again
        self._body: list[Cell | Attachment] = []
        self._steps: list[Execution] = []
        self._differences: list[str] = []
        self._session, self._cancel = Session(runtime, Transcript()), threading.Event()
        self._has_new_files = bool(self._given)
        self.failure: str | None = None

    @property
    def name(self) -> str:
        return "-".join(path.stem for path in [self._path, *self._given[:1]])

    @property
    def outcome(self) -> Outcome:
        return Outcome(steps=self._steps, warnings=self._differences, failure=self.failure)

    def run(self) -> Events:
        """It stops at a block that fails, since those after it may build on it.

        Unless it is cancelled, its last file is the new notebook.
        """
        sources = self._sources()
        uploads = [_upload_for(file, sources[file.name]) for file in self._needed]
        in_order = iter((yield from self._with_old_readings(uploads, sources)))
        with closing(self._session.workspace):
            for path in self._given:
                if path not in sources.values():  # a notebook from elsewhere opens its own files
                    own = NeededFile(role="file", name=path.name)
                    yield from self._attach(checked_upload(path), path, own)
            for item in self._items:
                if self.failure or self._cancel.is_set():
                    break
                if isinstance(item, str):
                    self._body.append(cells.words(item, "question"))
                elif isinstance(item, NeededFile):
                    yield from self._attach(next(in_order), sources[item.name], item)
                else:
                    yield from self._execute(item)
        if not self._cancel.is_set():
            yield FileEvent(file=self._notebook())

    def cancel(self) -> None:
        self._cancel.set()

    def _with_old_readings(
        self, uploads: list[Upload], sources: dict[str, Path]
    ) -> Generator[Event, None, list[Upload]]:
        pinned = list(filter(None, map(old_readings.as_pinned, self._needed, uploads)))
        is_renamed = any(name != path.name for name, path in sources.items())
        if self._read_again or is_renamed or not pinned or len(pinned) < len(uploads):
            return uploads
        differences = yield from old_readings.differences(self._runtime, pinned, self._cancel)
        if not differences:
            return uploads
        if not old_readings.give_the_outputs(self._runtime, self._items, pinned, self._cancel):
            yield NoticeEvent(
                text="The old readings do not give the old outputs, so they are not used."
            )
            return uploads
        self._has_new_files = False
        for difference in differences:
            yield self._warn(f"{difference} For today's reading, add --read-again.")
        return pinned

    def _warn(self, text: str) -> NoticeEvent:
        self._differences.append(text)
        self._body.append(cells.words(f"**Warning:** {text}", "reply"))
        return NoticeEvent(kind="warning", text=text)

    def _notebook(self) -> File:
        opening = preface(self.name, [each for each in self._body if isinstance(each, Attachment)])
        data = cells.notebook([opening, *with_helpers(self._body, self._steps)], self.name).encode()
        return File(name=f"{self.name}.ipynb", mime="application/x-ipynb+json", data=data)

    def _sources(self) -> dict[str, Path]:
        needed = self._needed
        sources = matching.assign(needed, self._given, self._inspect)
        if needed and (spare := [path for path in self._given if path not in sources.values()]):
            raise InputError(f"The analysis has no file left for {spare[0].name} to replace.")
        for file in needed:
            if not sources.setdefault(file.name, self._path.with_name(file.name)).is_file():
                raise InputError(
                    f"The analysis needs {file.name}. Pass that or its successor with -f, "
                    "or put it beside the notebook."
                )
        return sources

    def _inspect(self, path: Path) -> Attachment:
        with conversation_in(self._runtime) as conversation:
            return conversation.attach(path, on_progress=self._on_progress)

    def _attach(self, upload: Upload, path: Path, old: NeededFile) -> Events:
        self._session.workspace.check([upload])
        turn = Turn(kind="file")
        drain(self._session.attach(turn, upload, self._cancel), self._on_progress)
        if not (card := turn.card):  # it was cancelled
            return
        self._body.append(card)
        if path.name != old.name:
            yield NoticeEvent(text=f"{path.name} stands in for {old.name}.")
        yield from () if upload.pinned else cards.notices(card)
        renamed: dict[str, str] = {}
        for shape, table in matching.pair_tables(old, card):
            yield from map(self._warn, matching.differences(path.name, shape, table))
            pairs = zip(
                (shape.variable, shape.totals), table.variables if table else [], strict=False
            )
            renamed |= {was: now for was, now in pairs if was and was != now}
        bridges = [f"{', '.join(renamed)} = {', '.join(renamed.values())}"] if renamed else []
        is_opened = any(isinstance(item, Block) and old.name in item.code for item in self._items)
        if is_opened and upload.name != old.name and card.tables:
            bridges += matching.code_to_rewrite(old)
        if bridges:
            yield from self._execute(Block("\n".join(bridges), "python"))

    def _execute(self, block: Block) -> Events:
        # A read that was right for the old file may need options for a new one.
        usual: StandInUse = "if_sure" if self._has_new_files else "never"
        stand_in = "always" if block.as_attached else usual
        turn = Turn.own_block(block.code, block.language)
        for event in self._session.execute(turn, self._cancel, stand_in=stand_in):
            yield event
        assert event.type == "execution"
        done = event.execution
        self._steps.append(done)
        self._body.append(cells.block(done, block.may_fail))
        if done.status != "ok" and not block.may_fail:
            stopped = "The replay stopped at a block that failed."
            self.failure = " ".join([stopped, *self._differences])


def _upload_for(old: NeededFile, path: Path) -> Upload:
    """Under the old name, which the code may open, unless that would hide the file's format."""
    is_alike = path.suffix.lower() == Path(old.name).suffix.lower()
    return checked_upload(path, old.name if is_alike else None, old.read_as)
