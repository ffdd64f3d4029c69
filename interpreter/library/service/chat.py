"""What a user can do in a chat."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby, takewhile
from typing import NamedTuple

from interpreter.agent.attempts.tally import Tally
from interpreter.chats.files import checked_upload_name
from interpreter.chats.store import ChatStore, Options
from interpreter.chats.transcript import SavedTranscript
from interpreter.core.cards import ReadAs
from interpreter.core.diagnosis import Isolation
from interpreter.core.errors import InputError, InterpreterError
from interpreter.core.inputs import checked_package, checked_timeout
from interpreter.core.turns import FileRef, Note, Part, Step, Turn
from interpreter.library.service.worker import Activity, Worker


class ChatView(NamedTuple):
    """A chat as it stood at one moment."""

    mark: str
    """To ask next time for only what has changed since."""
    title: str
    options: Options
    order: list[int]
    changed: list[tuple[list[Turn], Activity | None]]
    """Each turn comes with the other tries at its question, and goes by the id of the first."""
    is_working: bool
    is_answering: bool
    problem: str | None
    context: tuple[int, int] | None
    proof: Isolation | None
    """That of the sandbox that ran the last block."""


class Chat:
    def __init__(self, transcript: SavedTranscript, worker: Worker, store: ChatStore) -> None:
        self.id = transcript.chat
        self.transcript = transcript
        self.worker = worker
        self.last_seen = time.monotonic()
        self._store = store

    @property
    def is_answering(self) -> bool:
        """Files may wait in line, but questions and blocks come one at a time."""
        return any(turn.kind != "file" for turn in self.worker.queue)

    def view(self, since: str = "") -> ChatView:
        transcript, heading = self.transcript, self._store.heading(self.id)
        with transcript.lock:
            latest_first = transcript.turns[::-1]
            proofs = (done.isolation for turn in latest_first for done in turn.executions[::-1])
            changed = {turn.question_id for turn in transcript.changed_since(since)}
            by_question = groupby(transcript.turns, lambda turn: turn.question_id)
            tries = {number: list(turns) for number, turns in by_question}
            return ChatView(
                mark=transcript.mark,
                title=heading.title if heading else "",
                options=transcript.options,
                order=list(tries),
                changed=[
                    ([turn.snapshot() for turn in turns], self.worker.activity(turns[0]))
                    for number, turns in tries.items()
                    if number in changed
                ],
                is_working=bool(self.worker.queue),
                is_answering=self.is_answering,
                problem=transcript.problem,
                context=next((turn.context for turn in latest_first if turn.context), None),
                proof=next((proof for proof in proofs if proof.checks), None),
            )

    def open_with(self, prompt: str, files: dict[str, bytes]) -> None:
        """Nothing happens if the chat has begun, as after a double click."""
        with self.transcript.lock:
            if not self.transcript.turns:
                for name, data in files.items():
                    self.upload(name, len(data), [data])
                self.ask(prompt)

    def stop(self) -> None:
        self.worker.stop()

    def rename(self, title: str) -> None:
        self._store.rename(self.id, title)

    def ask(self, prompt: str) -> None:
        with self.transcript.lock:
            self._refuse_if_answering()
            self._begin(Turn.question(prompt))

    def run(self, code: str, language: str) -> None:
        """If a block is waiting for approval, this one is run in its place."""
        turn = Turn.own_block(code, language)
        with self.transcript.lock:
            if not self._awaiting_approval():
                self._refuse_if_answering()
            self._begin(turn)
            self.worker.decide(approved=False)

    def upload(self, name: str, size: int, pieces: Iterable[bytes]) -> None:
        name = checked_upload_name(name, size, self.worker.scratch)
        with self.transcript.lock:
            self.transcript.choose(self.transcript.options)  # a folder needs its saved chat
        file = self._store.files.add(self.id, name, pieces)
        try:
            self._begin(Turn(kind="file", upload=file))
        except InterpreterError:
            self._store.files.discard(self.id, file)
            raise

    def settle(self, turn_id: int, doubt: int, choice: int) -> None:
        """The file is read again in a turn of its own, so that earlier answers keep their card."""
        with self.transcript.lock:
            self._refuse_if_answering()
            turn = next((each for each in self.transcript.turns if each.id == turn_id), None)
            if not (turn and turn.upload and turn.card):
                raise InputError("This chat has no such file.")
            later = (
                each.upload
                for each in self.transcript.turns
                if each.id > turn_id and _is_usable(each)
            )
            if any(each and each.name == turn.upload.name for each in later):
                raise InputError("This file has a newer card further down. Choose on that one.")
            try:
                chosen = ReadAs.checked(turn.card.doubts[doubt].choices[choice].read_as)
            except IndexError:
                raise InputError("That choice is no longer offered. Reload the page.") from None
            read_as = ReadAs.checked(turn.read_as).with_(chosen).given
            self._begin(Turn(kind="file", upload=turn.upload, read_as=read_as))

    def decide(self, turn: int, step: int, approved: bool) -> None:
        """The block is named, so that a late click cannot approve the next one unseen."""
        with self.transcript.lock:
            if (waiting := self._awaiting_approval()) and (turn, step) == waiting:
                self.worker.decide(approved)

    def retry(self, turn_id: int) -> None:
        """Only files may have come after it."""
        with self.transcript.lock:
            turn = next((each for each in self.transcript.turns if each.id == turn_id), None)
            turn = turn and self.transcript.in_force(turn)
            later = self._after(turn) if turn else []
            is_last = not self.worker.queue and all(each.upload for each in later)
            if not (turn and is_last) or turn.kind == "code" or turn.card:
                raise InputError("Only the last question, or a file that failed, can be retried.")
            for stopped in self._files_stopped_with(turn):
                self._repeat(stopped)
            if turn.upload or (turn.ending == "failed" and not turn.steps and not later):
                self._queue_unread_files()
                self._repeat(turn)
            else:
                self.worker.add(self._supersede(turn))

    def allow_more_time(self, turn_id: int, step: int, seconds: float) -> None:
        """Run that block again with this time limit, and go on from there."""
        timeout = checked_timeout(seconds)
        with self._stopped_for(turn_id, step) as turn:
            self._run_again(turn, step, f"The time limit is now {seconds:,g} s.", timeout)

    def add_package(self, turn_id: int, step: int, installer: str, name: str) -> None:
        """Only a user's click leads here. The block that lacked the package is then run again."""
        package = checked_package(installer, name)
        with self._stopped_for(turn_id, step) as turn:
            go_on = partial(self._run_again, turn, step, f"{package.name} was added.")
            self.worker.add_package(turn, package, then=go_on)

    def check(self, turn_id: int) -> None:
        """Make further tries at the last question. Its answer stays until another is picked."""
        with self.transcript.lock:
            self.worker.add(self.transcript.add_try(self._last_answer(turn_id)))

    def pick(self, turn_id: int) -> None:
        """Go on from that try at the last question. The next turn gets its variables and files."""
        with self.transcript.lock:
            turn = self._last_answer(turn_id)
            Tally(self.transcript, turn, {}).choose(turn)

    def file(self, key: str) -> FileRef | None:
        with self.transcript.lock:
            files = (file for turn in self.transcript.turns for file in turn.files)
            return next((file for file in files if file.key == key), None)

    def _begin(self, turn: Turn) -> None:
        with self.transcript.lock:
            self.transcript.add(turn)
            self._queue_unread_files(but=turn)
            self.worker.add(turn)

    @contextmanager
    def _stopped_for(self, turn_id: int, step: int) -> Iterator[Turn]:
        """That turn, with the chat at rest and locked. The model may be trying other ways."""
        self._last_turn(turn_id, step)
        self.worker.wind_down()
        with self.transcript.lock:
            self._refuse_if_answering()
            yield self._last_turn(turn_id, step)

    def _last_turn(self, turn_id: int, step: int) -> Turn:
        with self.transcript.lock:
            turn = next((each for each in self.transcript.turns if each.id == turn_id), None)
            is_last = turn and not (turn.superseded or self._after(turn))
            if not (turn and is_last and 0 < step <= len(turn.finished_steps)):
                raise InputError("That works only on a block at the end of the chat. Ask again.")
            return turn

    def _run_again(self, turn: Turn, step: int, why: str, timeout: float | None = None) -> None:
        """The turn is undone first, or what the block did before it stopped would be done twice."""
        *earlier, last = turn.finished_steps[:step]
        # An error is met again at the same place. Of a stopped block, only what ran counts.
        ran = [(e, e.code if e.status in ("ok", "error") else e.completed_code) for e in earlier]
        steps = [Step(code=code, language=e.language, timeout=e.timeout) for e, code in ran if code]
        steps.append(Step(code=last.code, language=last.language, timeout=timeout or last.timeout))
        note = Note(kind="info", text=why)
        with self.transcript.lock:
            if turn.kind == "code":
                self.worker.add(self._supersede(turn, note, *steps))
            else:
                self.worker.add_opening_with(self._supersede(turn, note), steps)

    def _last_answer(self, turn_id: int) -> Turn:
        """Not even a file may have come after it, since every try starts from the same tables."""
        self._refuse_if_answering()
        turn = next((each for each in self.transcript.turns if each.id == turn_id), None)
        if not (turn and turn.has_an_answer) or self._after(turn):
            raise InputError("That works only on an answer at the end of the chat. Ask again.")
        return turn

    def _after(self, turn: Turn) -> list[Turn]:
        return [each for each in self.transcript.turns if each.question_id > turn.question_id]

    def _supersede(self, turn: Turn, *parts: Part) -> Turn:
        """The model forgets the attempt, and what its blocks did is undone. Return the next."""
        attempt = turn.attempt + (turn.ending != "failed")
        again = Turn(kind=turn.kind, prompt=turn.prompt, attempt=attempt, parts=[*parts])
        self.transcript.add(again)
        with self.transcript.changing(turn):
            turn.superseded = True
        self._queue_unread_files()
        return again

    def _repeat(self, turn: Turn) -> None:
        if not self.worker.activity(turn):
            with self.transcript.changing(turn):
                turn.parts, turn.ending, turn.too_long_for = [], None, []
            self.worker.add(turn)

    def _queue_unread_files(self, but: Turn | None = None) -> None:
        """Those that came while Docker was down, or just before a kill."""
        for turn in self.transcript.turns:
            if turn.upload and turn is not but and turn.ending in (None, "failed"):
                self._repeat(turn)

    def _files_stopped_with(self, question: Turn) -> list[Turn]:
        if question.upload or question.ending != "cancelled":
            return []
        before = (turn for turn in reversed(self.transcript.turns) if turn.id < question.id)
        return [*takewhile(lambda turn: turn.upload and turn.ending == "cancelled", before)][::-1]

    def _awaiting_approval(self) -> tuple[int, int] | None:
        for turn in self.worker.queue:
            if (activity := self.worker.activity(turn)) and activity.needs_approval:
                latest = self.transcript.tries(turn)[-1]
                return latest.id, len(latest.steps)
        return None

    def _refuse_if_answering(self) -> None:
        if self.is_answering:
            raise InputError("This chat is still at work. Wait for it, or press Stop.")


def _is_usable(upload: Turn) -> bool:
    """Whether it is read, or may yet be."""
    return upload.card.is_readable if upload.card else not upload.ending
