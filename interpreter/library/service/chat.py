"""What a user can do in a chat."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import takewhile

from interpreter.agent.attempts.tally import Tally
from interpreter.chats.files import checked_upload_name
from interpreter.chats.store import ChatStore
from interpreter.chats.transcript import SavedTranscript
from interpreter.core.cards import ReadAs
from interpreter.core.errors import InputError, InterpreterError
from interpreter.core.filenames import first_free
from interpreter.core.inputs import checked_block, checked_package, checked_timeout
from interpreter.core.turns import FileRef, Note, Step, Turn
from interpreter.library.service.inventory import attachments, made_files
from interpreter.library.service.tables import Tables
from interpreter.library.service.tenant import Tenant
from interpreter.library.service.view import ChatView, view_of
from interpreter.library.service.worker import Worker

_AT_WORK = "This chat is still at work. Wait for it, or press Stop."
_BROKEN_OFF = None, "failed", "refused", "cancelled"


class Chat:
    def __init__(
        self, transcript: SavedTranscript, tenant: Tenant, store: ChatStore, is_a_programs: bool
    ) -> None:
        self.id = transcript.chat
        self.transcript = transcript
        self.worker = Worker(transcript, tenant)
        self.is_a_programs = is_a_programs
        self.last_seen = time.monotonic()
        self._holds: set[object] = set()
        self.tables = Tables(transcript, self.worker.chosen_runtime)
        self._store, self._tenant = store, tenant

    @property
    def seconds_unwatched(self) -> float:
        return 0 if self._holds else time.monotonic() - self.last_seen

    @contextmanager
    def held(self) -> Iterator[None]:
        """It stays open meanwhile. Or a second copy of it could be opened beside this one."""
        self._holds.add(hold := object())
        try:
            yield
        finally:
            self.last_seen = time.monotonic()
            self._holds.remove(hold)

    def view(self, since: str = "") -> ChatView:
        heading = self._store.heading(self.id)
        return view_of(self.transcript, self.worker, heading.title if heading else "", since)

    def turn(self, number: int) -> Turn:
        with self.transcript.lock:
            if turn := next((each for each in self.transcript.turns if each.id == number), None):
                return turn
        raise InputError("That is no longer a part of this chat. Reload the page.")

    def open_with(self, prompt: str, files: dict[str, bytes]) -> None:
        """Nothing happens if the chat has begun, as after a double click."""
        with self.transcript.lock:
            if not self.transcript.turns:
                for name, data in files.items():
                    self.upload(name, len(data), [data])
                self.ask(prompt)

    def stop(self, only_for: Turn | None = None) -> None:
        """All that is under way; with a turn, only if that is a part of it."""
        with self.transcript.lock:
            if not only_for or self.worker.activity(only_for):
                self.worker.stop()

    def rename(self, title: str) -> None:
        self._store.rename(self.id, title)

    def ask(self, prompt: str) -> None:
        with self.transcript.lock:
            self._refuse_unless_free()
            self._begin(Turn.question(prompt))

    def request(
        self,
        question: Turn,
        files: list[Turn],
        settings: Mapping[str, object],
        follows: Turn | None,
    ) -> None:
        """A program's question. See `Worker.add_request`.

        Clients send a request again by themselves if it fails or takes too long. So one that was
        broken off is undone first, unless this one `follows` it.
        """
        with self.transcript.lock:
            self._refuse_unless_free()
            counting = (t for t in self.transcript.turns if t.kind != "file" and not t.superseded)
            *_, last = None, *counting
            is_followed = last and follows and last.question_id == follows.question_id
            if last and last.ending in _BROKEN_OFF and not is_followed:
                self._go_back_to(last, question)
            self.transcript.add(question)
            self._queue_unread_files()
            self.worker.add_request(question, files, settings)

    def ask_again(self, turn_id: int, prompt: str) -> None:
        """In place of that question, and of all that was asked and run after it."""
        with self.transcript.lock:
            self._refuse_unless_free()
            self.worker.add(self._go_back_to(self._question(turn_id), Turn.question(prompt)))

    def run(self, code: str, language: str) -> Turn:
        turn = Turn.own_block(code, language)
        with self.transcript.lock:
            self._refuse_unless_free()
            self._begin(turn)
        return turn

    def edit(self, turn_id: int, step: int, code: str) -> None:
        """Run this in place of the model's block, and have the model go on from there."""
        with self.transcript.lock:
            turn = self.turn(turn_id)
            if not 0 < step <= len(turn.steps):
                raise InputError("This chat has no such block. Reload the page.")
            old = turn.steps[step - 1]
            code = checked_block(code, old.language).code
            is_edited = old.is_edited or code.strip() != old.code.strip()
            if self._awaiting_approval() == (turn_id, step):
                with self.transcript.changing(turn):
                    old.code, old.is_edited = code, is_edited
                self.worker.decide(approved=True)
                return
            self._refuse_unless_free()
            new = Step(code=code, language=old.language, timeout=old.timeout, is_edited=is_edited)
            self._run_again(self._question(turn_id), [*_as_they_ran(turn.steps[: step - 1]), new])

    def upload(
        self,
        name: str,
        size: int,
        pieces: Iterable[bytes],
        replaces: str = "",
        *,
        key: str = "",
        read_as: object = None,
    ) -> Turn:
        """If another file has its name, and it `replaces` none or a third, it is numbered."""
        name = checked_upload_name(name, size, self.worker.scratch)
        corrections = ReadAs.checked(read_as).given
        self.admit(size)
        with self.transcript.lock:
            self.transcript.choose(self.transcript.options)  # a folder needs its saved chat
        with self.held():
            file = self.transcript.keep_pieces(name, pieces, key)
        try:
            with self.transcript.lock:
                turn = Turn(kind="file", upload=file, read_as=corrections)
                if replaces != name:
                    file.name = first_free(name, self.file_names().__contains__)
                    turn.replaces = (
                        replaces if replaces in attachments(self.transcript.turns) else ""
                    )
                self._begin(turn)
        except InterpreterError:
            self._store.files.discard(self.id, file)
            raise
        return turn

    def admit(self, size: int) -> None:
        """Raise unless its owner may add a file of that size to their work."""
        self._tenant.admit()
        self._tenant.quota.check(size)

    def attached(self) -> list[Turn]:
        """The present turns of the files that are attached or are yet to be read."""
        with self.transcript.lock:
            return [*attachments(self.transcript.turns).values(), *self._unread_files()]

    def file_names(self) -> list[str]:
        """Of those that are attached, are yet to be read, or were made by code."""
        with self.transcript.lock:
            unread = (turn.upload.name for turn in self._unread_files() if turn.upload)
            made = made_files(self.transcript.turns, with_temporary=False)
            return [*attachments(self.transcript.turns), *unread, *made]

    def remove(self, name: str) -> Turn:
        """Its copy stays with the chat, since earlier blocks may have to be run again."""
        with self.transcript.lock:
            if self.worker.queue:
                raise InputError(_AT_WORK)
            if name not in attachments(self.transcript.turns):
                raise InputError(f"{name} is no longer attached.")
            for turn in self._unread_files():
                if turn.upload and turn.upload.name == name:
                    with self.transcript.changing(turn):
                        turn.ending = "cancelled"
            self.transcript.add(removal := Turn(kind="file", removes=name, ending="done"))
            self.worker.add(removal)
        return removal

    def settle(self, turn_id: int, doubt: int, choice: int, question_id: int = 0) -> None:
        """The file is read again in a turn of its own, so that earlier answers keep their card.

        That question is then asked again, if there is one.
        """
        with self.transcript.lock:
            self._refuse_unless_free()
            turn, question = self.turn(turn_id), question_id and self._question(question_id)
            if not (turn.upload and turn.card):
                raise InputError("This chat has no such file.")
            later = [each for each in self.transcript.turns if each.id > turn_id]
            if any(e.upload and e.upload.name == turn.upload.name and _is_usable(e) for e in later):
                raise InputError("This file has a newer card further down. Choose on that one.")
            if any(each.removes == turn.card.name for each in later):
                raise InputError("This file has been removed. Attach it again.")
            try:
                chosen = ReadAs.checked(turn.card.doubts[doubt].choices[choice].read_as)
            except IndexError:
                raise InputError("That choice is no longer offered. Reload the page.") from None
            read_as = ReadAs.checked(turn.read_as).with_(chosen).given
            again = Turn(kind="file", upload=turn.upload, read_as=read_as)
            if question:
                self.transcript.add(again)
                self.worker.add(self._go_back_to(question, Turn.question(question.prompt)))
            else:
                self._begin(again)

    def decide(self, turn: int, step: int, approved: bool) -> None:
        """The block is named, so that a late click cannot approve the next one unseen."""
        with self.transcript.lock:
            if (waiting := self._awaiting_approval()) and (turn, step) == waiting:
                self.worker.decide(approved)

    def retry(self, turn_id: int) -> None:
        """Only files may have come after it."""
        with self.transcript.lock:
            turn = self.transcript.in_force(self.turn(turn_id))
            later = self.transcript.after(turn)
            is_last = not self.worker.queue and all(each.kind == "file" for each in later)
            if not is_last or turn.kind == "code" or turn.card or turn.ending == "done":
                raise InputError("Only the last question, or a file that failed, can be retried.")
            self._tenant.admit()
            for stopped in self._files_stopped_with(turn):
                self._repeat(stopped)
            if turn.upload or (turn.ending == "failed" and not turn.steps and not later):
                self._queue_unread_files()
                self._repeat(turn)
            else:
                again = Turn.question(turn.prompt)
                again.attempt = turn.attempt + (turn.ending != "failed")
                self.worker.add(self._go_back_to(turn, again))

    def allow_more_time(self, turn_id: int, step: int, seconds: float) -> None:
        """Run that block again with this time limit, and go on from there."""
        timeout = checked_timeout(seconds)
        with self._stopped_for(turn_id, step) as turn:
            self._repeat_up_to(turn, step, f"The time limit is now {seconds:,g} s.", timeout)

    def add_package(self, turn_id: int, step: int, installer: str, name: str) -> None:
        """Only a user's click leads here. The block that lacked the package is then run again."""
        package = checked_package(installer, name)
        with self._stopped_for(turn_id, step) as turn:
            go_on = partial(self._repeat_up_to, turn, step, f"{package.name} was added.")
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
            self._refuse_unless_free()
            yield self._last_turn(turn_id, step)

    def _last_turn(self, turn_id: int, step: int) -> Turn:
        with self.transcript.lock:
            turn = self.turn(turn_id)
            is_last = not (turn.superseded or self.transcript.after(turn))
            if not (is_last and 0 < step <= len(turn.finished_steps)):
                raise InputError("That works only on a block at the end of the chat. Ask again.")
            return turn

    def _repeat_up_to(self, turn: Turn, step: int, why: str, timeout: float | None = None) -> None:
        *earlier, last = turn.finished_steps[:step]
        again = Step(code=last.code, language=last.language, is_edited=last.is_edited)
        again.timeout = timeout or last.timeout
        self._run_again(turn, [*_as_they_ran(earlier), again], Note(kind="info", text=why))

    def _run_again(self, turn: Turn, steps: list[Step], *notes: Note) -> None:
        """The turn is undone first, or what its blocks did would be done twice."""
        again = Turn(kind=turn.kind, prompt=turn.prompt, attempt=turn.attempt, parts=[*notes])
        with self.transcript.lock:
            if turn.kind == "code":
                again.parts += steps
                self.worker.add(self._go_back_to(turn, again))
            else:
                self.worker.add_opening_with(self._go_back_to(turn, again), steps)

    def _question(self, turn_id: int) -> Turn:
        turn = self.turn(turn_id)
        if turn.kind != "question" or turn.superseded:
            raise InputError("That question has been asked again since. Use the newer one.")
        return turn

    def _last_answer(self, turn_id: int) -> Turn:
        """Not even a file may have come after it, since every try starts from the same tables."""
        self._refuse_unless_free()
        turn = self.turn(turn_id)
        if not turn.has_an_answer or self.transcript.after(turn):
            raise InputError("That works only on an answer at the end of the chat. Ask again.")
        return turn

    def _go_back_to(self, turn: Turn, instead: Turn) -> Turn:
        """The model forgets it and what followed, and their blocks are undone. Files stay."""
        void = [turn, *(each for each in self.transcript.after(turn) if each.kind != "file")]
        self.transcript.add(instead)
        for each in void:
            with self.transcript.changing(each, save=each is void[-1]):
                each.superseded = True
        self._queue_unread_files()
        return instead

    def _repeat(self, turn: Turn) -> None:
        if not self.worker.activity(turn):
            with self.transcript.changing(turn):
                turn.parts, turn.ending, turn.too_long_for = [], None, []
            self.worker.add(turn)

    def _unread_files(self) -> list[Turn]:
        """Those that wait in line, or came while Docker was down or just before a kill."""
        return [t for t in self.transcript.turns if t.upload and t.ending in (None, "failed")]

    def _queue_unread_files(self, but: Turn | None = None) -> None:
        for turn in self._unread_files():
            if turn is not but:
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

    def _refuse_unless_free(self) -> None:
        if self.worker.is_answering:
            raise InputError(_AT_WORK)
        self._tenant.admit()


def _is_usable(upload: Turn) -> bool:
    """Whether it is read, or may yet be."""
    return upload.card.is_readable if upload.card else not upload.ending


def _as_they_ran(steps: list[Step]) -> list[Step]:
    """An error is met again at the same place. Of a stopped block, only what ran counts."""
    ran = [(e, e.code if e.status in ("ok", "error") else e.completed_code) for e in steps]
    return [
        Step(code=code, language=each.language, timeout=each.timeout, is_edited=each.is_edited)
        for each, code in ran
        if code
    ]
