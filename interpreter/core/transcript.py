"""The one record of a conversation. The prompt, the page and the exports are all made from it."""

from bisect import insort
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from itertools import takewhile
from operator import attrgetter
from pathlib import Path
from typing import TypeVar, cast

from interpreter.core.errors import InterpreterError
from interpreter.core.events import Event
from interpreter.core.messages import Image
from interpreter.core.results import Execution, File, Result
from interpreter.core.text import shorten
from interpreter.core.turns import Comparison, FileRef, Note, Prose, Step, Thinking, Turn

_T = TypeVar("_T")

_PIECES = ("text", "thinking", "output")
_LONGEST_LIVE_OUTPUT = 20_000
# A further try stands with the first, ahead of a file that was sent while that was under way.
_PLACE = attrgetter("question_id")


class Transcript:
    """This one is in memory, and keeps only the names and sizes of files, but for pictures."""

    is_saved = False

    def __init__(self, turns: Iterable[Turn] = ()) -> None:
        self.turns = sorted(turns, key=_PLACE)
        self._pictures: dict[str, bytes] = {}

    def up_to(self, turn: Turn) -> list[Turn]:
        """The turns that count for this one, and last the turn itself."""
        return [*without_removed_files(self.before(turn)), turn]

    def before(self, turn: Turn) -> list[Turn]:
        """Those that count for it, with the cards of removed files too."""
        first = self.tries(turn)[0]
        earlier = takewhile(lambda each: each is not first, self.turns)
        return [each for each in earlier if not each.superseded]

    def after(self, turn: Turn) -> list[Turn]:
        """All that came after its question, whether or not they count."""
        return [each for each in self.turns if each.question_id > turn.question_id]

    def tries(self, turn: Turn) -> list[Turn]:
        """All those at the same question, in order. Mostly that is the turn alone."""
        tries = [each for each in self.turns if turn.id and each.question_id == turn.question_id]
        return tries or [turn]

    def in_force(self, turn: Turn) -> Turn:
        """The try at the same question that counts."""
        return in_force(self.tries(turn))

    def add_try(self, turn: Turn, warnings: Iterable[str] = ()) -> Turn:
        """A further one at the same question, with the warnings that hold for every try."""
        further = Turn(
            kind="question",
            prompt=turn.prompt,
            output_shape=turn.output_shape,
            parts=[Note(kind="warning", text=text) for text in warnings],
            attempt=turn.attempt,
            superseded=True,
            try_of=turn.question_id,
            try_number=len(self.tries(turn)) + 1,
        )
        self.add(further)
        return further

    def put_in_force(self, chosen: Turn, comparison: Comparison) -> None:
        """Both changes are saved together, so that exactly one try counts even after a kill."""
        earlier = self.in_force(chosen)
        with self.changing(chosen), self.changing(earlier, save=False):
            earlier.superseded, earlier.comparison = True, None
            chosen.superseded, chosen.comparison = False, comparison

    def add(self, turn: Turn) -> None:
        """Unless it is there already, as a turn that has waited in line is."""
        if not turn.id:
            turn.id = len(self.turns) + 1
            self._insert(turn)

    def changing(self, turn: Turn, save: bool = True) -> AbstractContextManager[None]:
        """Every change to a turn is made inside this."""
        return nullcontext()

    def keep(self, file: File) -> FileRef:
        return self.keep_pieces(file.name, [file.data]).model_copy(update={"mime": file.mime})

    def keep_picture(self, name: str, picture: Image) -> FileRef:
        """Every later prompt has it."""
        file = self.keep(File(name=name, mime=picture.mime, data=picture.data))
        if not self.is_saved:
            file.key = str(len(self._pictures))
            self._pictures[file.key] = picture.data
        return file

    def keep_pieces(self, name: str, pieces: Iterable[bytes]) -> FileRef:
        return FileRef(name=name, size=sum(map(len, pieces)))

    def discard(self, file: FileRef) -> None:
        """No turn may name it any more."""

    def pieces(self, file: FileRef) -> Iterator[bytes] | None:
        """The file's content, or None if that is missing."""
        return iter([self._pictures[file.key]]) if file.key in self._pictures else None

    def place(self, file: FileRef) -> Path | None:
        """Where it is on the disk, if it is."""
        return None

    def read(self, file: FileRef) -> bytes | None:
        pieces = self.pieces(file)
        return None if pieces is None else b"".join(pieces)

    def record(self, turn: Turn, event: Event) -> Event:
        """Write the event into the turn, and hand it back."""
        is_progress = event.type == "notice" and event.kind == "progress"
        if not is_progress and event.type not in ("file", "call"):  # the execution has them all
            with self.changing(turn, save=event.type not in _PIECES):
                self._write(turn, event)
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

    def _insert(self, turn: Turn) -> None:
        insort(self.turns, turn, key=_PLACE)

    def _write(self, turn: Turn, event: Event) -> None:
        if event.type == "text" or event.type == "thinking":
            _extend(turn, Prose if event.type == "text" else Thinking, event.text)
        elif event.type == "code" and turn.kind == "question":
            _withdraw(turn, Prose)
            turn.parts += [Prose(text=event.preface)] if event.preface.strip() else []
            turn.parts.append(Step(code=event.code, language=event.language))
        elif event.type == "output":
            step = turn.steps[-1]
            step.output = _latest(step.output + event.text)
        elif event.type == "execution":
            self._end_step(turn, event.execution)
        elif event.type == "notice":
            if event.kind == "discard":
                _withdraw(turn, Prose, Thinking)
            warns = event.kind == "warning"
            turn.parts.append(Note(kind="warning" if warns else "info", text=event.text))
        elif event.type == "done":
            _conclude(turn, event.result)

    def _end_step(self, turn: Turn, execution: Execution) -> None:
        step = turn.steps[-1]
        step.execution = execution.model_copy(update={"files": [], "calls": []})
        step.status, step.output = execution.status, ""
        for file in execution.files:
            try:
                step.files.append(self.keep(file))
            except InterpreterError as error:
                step.removed.append(file.name)  # or an earlier version would pass for it
                text = f"{file.name} was not saved. {error} Then run its block again."
                turn.parts.append(Note(kind="problem", text=text))
        if turn.kind == "code":
            turn.ending = "done"


def in_force(tries: list[Turn]) -> Turn:
    """Of the tries at one question, the one that counts, or that did until Retry."""
    return next((turn for turn in tries if turn.comparison), tries[0])


def without_removed_files(turns: Sequence[Turn], keeps_used: bool = False) -> list[Turn]:
    """A file counts as used if any block ran while it was attached."""
    removed: set[str] = set()
    latest_first = []
    for turn in reversed(turns):
        latest_first.append(turn.without(removed))
        removed = set() if keeps_used and turn.finished_steps else removed | {turn.removes}
    return latest_first[::-1]


def _extend(turn: Turn, kind: type[Prose | Thinking], text: str) -> None:
    if turn.parts and isinstance(last := turn.parts[-1], kind):
        last.text += text
    else:
        turn.parts.append(kind(text=text))


def _withdraw(turn: Turn, *kinds: type) -> None:
    while turn.parts and isinstance(turn.parts[-1], kinds):
        turn.parts.pop()


def _conclude(turn: Turn, result: Result) -> None:
    turn.ending, turn.answer, turn.account = result.stop_reason, result.answer, result.account
    turn.usage = result.usage
    if result.stop_reason in ("declined", "cancelled"):
        for step in (step for step in turn.steps if step.status == "pending"):
            step.status = result.stop_reason
    if result.stop_reason != "answered" and not result.is_partial:
        turn.parts.append(Note(kind="outcome", text=shorten(result.answer, 3000)))


def _latest(output: str) -> str:
    return output if len(output) <= _LONGEST_LIVE_OUTPUT else f"…{output[-_LONGEST_LIVE_OUTPUT:]}"
