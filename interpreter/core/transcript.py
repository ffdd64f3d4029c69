"""The one record of a conversation. The prompt, the page and the exports are all made from it."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from itertools import takewhile
from typing import TypeVar, cast

from interpreter.core.events import Event
from interpreter.core.recorder import Recorder
from interpreter.core.results import File
from interpreter.core.turns import FileRef, Turn

_T = TypeVar("_T")

_PIECES = ("text", "thinking", "output")


class Transcript:
    """This one is in memory, and keeps only the names and sizes of files."""

    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self.turns = list(turns)

    def up_to(self, turn: Turn) -> list[Turn]:
        """The turns that count for this one, and last the turn itself."""
        before = takewhile(lambda each: each is not turn, self.turns)
        return [*(each for each in before if not each.superseded), turn]

    def add(self, turn: Turn) -> None:
        """Unless it is there already, as a turn that has waited in line is."""
        if not turn.id:
            turn.id = len(self.turns) + 1
            self.turns.append(turn)

    def changing(self, turn: Turn, save: bool = True) -> AbstractContextManager[None]:
        """Every change to a turn is made inside this."""
        return nullcontext()

    def keep(self, file: File) -> FileRef:
        return FileRef(name=file.name, mime=file.mime, size=len(file.data))

    def pieces(self, file: FileRef) -> Iterator[bytes] | None:
        """The file's content, or None if that is missing."""
        return None

    def read(self, file: FileRef) -> bytes | None:
        pieces = self.pieces(file)
        return None if pieces is None else b"".join(pieces)

    def record(self, turn: Turn, event: Event) -> Event:
        """Write the event into the turn, and hand it back."""
        is_progress = event.type == "notice" and event.kind == "progress"
        if not is_progress and event.type != "file":  # the execution has all the files
            with self.changing(turn, save=event.type not in _PIECES):
                Recorder(turn, self.keep).add(event)
        return event

    def recording(
        self, turn: Turn, events: Generator[Event, None, _T]
    ) -> Generator[Event, None, _T]:
        with closing(events):
            while True:
                try:
                    event = next(events)
                except StopIteration as end:
                    return cast(_T, end.value)
                yield self.record(turn, event)
