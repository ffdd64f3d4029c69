"""Finds the whole of a table that a chat shows."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from interpreter.chats.transcript import SavedTranscript
from interpreter.core.cards import TableCard, tables_of
from interpreter.core.errors import InputError
from interpreter.core.results import Table
from interpreter.core.transcript import Transcript
from interpreter.core.turns import FileRef, Turn
from interpreter.library.runtime import Runtime
from interpreter.library.service.inventory import attachments
from interpreter.workspace.workspace import Workspace

_BYTES_OF_A_CELL = 8
_LONGEST_CELL_OF_A_PREVIEW = 500  # a kernel cuts it there, and adds an ellipsis
_NO_SUCH_TABLE = "This chat has no such table. Reload the page."


class Whole(NamedTuple):
    title: str
    rows: Path | Table
    """A stream from the sandbox, or else a result's preview that has them all."""


class Tables:
    def __init__(self, transcript: SavedTranscript, runtime: Callable[[], Runtime]) -> None:
        self._transcript, self._runtime = transcript, runtime
        self._fetching, self._closed = threading.Lock(), threading.Event()

    def close(self) -> None:
        """Return once nothing more will be written to the chat's folder."""
        self._closed.set()
        with self._fetching:
            pass

    def find(self, turn: Turn, step: int, number: int) -> Whole:
        """Steps count from 1, and 0 stands for the turn's cards."""
        if not step:
            if not (found := tables_of(turn.cards)[number : number + 1]):
                raise InputError(_NO_SUCH_TABLE)
            return self._attached(turn, found[0])
        try:
            own = turn.steps[step - 1]
            preview = (own.execution.tables if own.execution else [])[number]
        except IndexError:
            raise InputError(_NO_SUCH_TABLE) from None
        if file := own.rows.get(number):
            return Whole(
                "table", self._transcript.path(file.model_copy(update={"name": "this table"}))
            )
        if not is_whole(preview):
            raise InputError("Only the first rows of this table were kept. Ask for it as a file.")
        return Whole("table", preview)

    def _attached(self, turn: Turn, table: TableCard) -> Whole:
        """It is fetched once, by the code on its card."""
        key = sha256(f"{table.variable} {table.sheet} {table.load}".encode()).hexdigest()
        with self._fetching:
            if not ((file := turn.rows.get(key)) and self._transcript.has(file)):
                file = self._fetch(turn, table)
                with self._transcript.changing(turn):
                    turn.rows = turn.rows | {key: file}
        source = Path((table.files or [turn.title])[0])
        sheet = "" if table.sheet in table.files else table.own_name
        return Whole(
            "combined" if table.parts else f"{source.stem} {sheet}", self._transcript.path(file)
        )

    def _fetch(self, turn: Turn, table: TableCard) -> FileRef:
        """In a sandbox of its own, since code may have changed the variable in the chat's."""
        runtime, file = self._runtime(), None
        provider = runtime.provider()
        if table.rows * len(table.columns) * _BYTES_OF_A_CELL <= provider.capacity:
            excerpt = _Excerpt(self._transcript, self._turns_behind(turn, table))
            with contextlib.closing(Workspace(provider, runtime.share, excerpt)) as workspace:
                for _ in workspace.prepare(self._closed):
                    pass
                file = workspace.whole(table, self._closed)
        if not file:
            raise InputError(
                "This table is too large to open here. Click the file's name to download it, "
                "or ask for the rows that you want."
            )
        return file

    def _turns_behind(self, turn: Turn, table: TableCard) -> list[Turn]:
        is_combined = not (turn.card and table in turn.card.tables)
        with self._transcript.lock:
            files = attachments([*self._transcript.before(turn), turn]) if is_combined else {}
            parts = [files[name] for name in table.files if name in files] or [turn]
            alone = [each.model_copy(update={"combined": None}) for each in parts]
            return alone + [Turn(id=turn.id, kind="file", combined=turn.combined)] * is_combined


def is_whole(preview: Table) -> bool:
    size = len(preview.rows), len(preview.columns)
    texts = (cell for row in preview.rows for cell in row if isinstance(cell, str))
    has_all_cells = size == (preview.total_rows, preview.total_columns)
    return has_all_cells and all(len(text) <= _LONGEST_CELL_OF_A_PREVIEW for text in texts)


class _Excerpt(Transcript):
    """Some turns of a chat, with that chat's files."""

    def __init__(self, chat: Transcript, turns: Iterable[Turn]) -> None:
        super().__init__(turns)
        self._chat = chat

    def keep_pieces(self, name: str, pieces: Iterable[bytes]) -> FileRef:
        return self._chat.keep_pieces(name, pieces)

    def pieces(self, file: FileRef) -> Iterator[bytes] | None:
        return self._chat.pieces(file)

    def place(self, file: FileRef) -> Path | None:
        return self._chat.place(file)
