"""Runs a notebook's analysis on new files, in a new sandbox and with no model."""

from collections.abc import Iterable
from pathlib import Path

from interpreter.agent import cards
from interpreter.chats.notebook import cells
from interpreter.chats.notebook.cells import Cell, Purpose
from interpreter.chats.notebook.export import preface
from interpreter.chats.notebook.needed_code import helpers_for
from interpreter.core.errors import InputError
from interpreter.core.events import Events, FileEvent, NoticeEvent
from interpreter.core.inputs import checked_path, checked_upload
from interpreter.core.record import Record
from interpreter.core.results import Attachment, Execution, File
from interpreter.library.blocking import OnProgress
from interpreter.library.conversation import conversation_in
from interpreter.library.runtime import Runtime
from interpreter.replay import matching
from interpreter.replay.notebook import Block, read_notebook


class Outcome(Record):
    steps: list[Execution]
    warnings: list[str]
    """How the new files differ from the old."""
    failure: str | None


class Replay:
    def __init__(
        self, notebook: str, files: Iterable[str], runtime: Runtime, on_progress: OnProgress
    ) -> None:
        self._path = Path(notebook).expanduser()
        self._items = read_notebook(self._path)
        self._given = list(dict.fromkeys(map(checked_path, files)))
        for path in self._given:
            checked_upload(path)
        self._runtime, self._on_progress = runtime, on_progress
        self._cells: list[Cell] = []
        self._cards: list[Attachment] = []
        self._steps: list[Execution] = []
        self._differences: list[str] = []
        self._conversation = conversation_in(runtime)
        self._is_cancelled = False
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
        with self._conversation:
            for path in self._given:
                if path not in sources.values():  # a notebook from elsewhere opens its own files
                    yield from self._attach(path, Purpose(role="file", name=path.name))
            for item in self._items:
                if self.failure or self._is_cancelled:
                    break
                if isinstance(item, str):
                    self._cells.append(cells.words(item, "question"))
                elif isinstance(item, Purpose):
                    yield from self._attach(sources[item.name], item)
                else:
                    yield from self._execute(item)
        if not self._is_cancelled:
            yield FileEvent(file=self._notebook())

    def cancel(self) -> None:
        self._is_cancelled = True
        self._conversation.cancel()

    def _notebook(self) -> File:
        opening = preface(self.name, self._cards), *helpers_for(self._steps, self._cards)
        data = cells.notebook([*opening, *self._cells], self.name).encode()
        return File(name=f"{self.name}.ipynb", mime="application/x-ipynb+json", data=data)

    def _sources(self) -> dict[str, Path]:
        needed = [item for item in self._items if isinstance(item, Purpose)]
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

    def _attach(self, path: Path, old: Purpose) -> Events:
        # Under the old name, which the code may open, unless that would hide the file's format.
        is_alike = path.suffix.lower() == Path(old.name).suffix.lower()
        name = old.name if is_alike else None
        card = self._conversation.attach(path, name=name, on_progress=self._on_progress)
        self._cards.append(card)
        self._cells.append(cells.loading(card))
        if path.name != old.name:
            yield NoticeEvent(text=f"{path.name} stands in for {old.name}.")
        yield from cards.notices(card)
        renamed = {}
        for shape, table in matching.pair_tables(old, card):
            for difference in matching.differences(path.name, shape, table):
                self._differences.append(difference)
                self._cells.append(cells.words(f"**Warning:** {difference}", "reply"))
                yield NoticeEvent(kind="warning", text=difference)
            if table and table.variable != shape.variable:
                renamed[shape.variable] = table.variable
        bridges = [f"{', '.join(renamed)} = {', '.join(renamed.values())}"] if renamed else []
        is_opened = any(isinstance(item, Block) and old.name in item.code for item in self._items)
        if is_opened and not is_alike and card.tables:
            bridges += matching.code_to_rewrite(old)
        if bridges:
            yield from self._execute(Block("\n".join(bridges), "python", False))

    def _execute(self, block: Block) -> Events:
        events = self._conversation.stream_execution(block.code, block.language)
        if self._is_cancelled:  # before there was a call to cancel
            return
        for event in events:
            yield event
        assert event.type == "execution"
        done = event.execution
        self._steps.append(done)
        self._cells.append(cells.block(done, block.may_fail))
        if done.status != "ok" and not block.may_fail:
            stopped = "The replay stopped at a block that failed."
            self.failure = " ".join([stopped, *self._differences])
