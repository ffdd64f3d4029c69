"""A transcript that is kept in step with the disk, and that several threads may use."""

import re
import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from interpreter.chats.database import StorageError
from interpreter.chats.quota import Quota
from interpreter.chats.store import ChatStore, Options, Saved
from interpreter.core.errors import InputError
from interpreter.core.transcript import Transcript
from interpreter.core.turns import FileRef, Turn


class SavedTranscript(Transcript):
    is_saved = True

    def __init__(self, owner: str, chat: str, store: ChatStore, saved: Saved, quota: Quota) -> None:
        super().__init__(saved.turns)
        self.owner, self.chat, self.options = owner, chat, saved.options
        self.lock = threading.RLock()
        self.problem: str | None = None
        """Why the latest changes are not on the disk yet."""
        self._store, self._quota = store, quota
        self._unsaved: dict[int, Turn] = {}
        self._is_deleted = False
        self._edition, self._clock = secrets.token_hex(4), 0
        self._changed: dict[int, int] = {}

    @property
    def unsaved(self) -> list[Turn]:
        with self.lock:
            return [] if self._is_deleted else list(self._unsaved.values())

    @property
    def mark(self) -> str:
        """For a page to send back, so that it is sent only what has changed."""
        return f"{self._edition}.{self._clock}"

    def changed_since(self, mark: str) -> list[Turn]:
        edition, _, clock = mark.partition(".")
        if edition != self._edition or not clock.isdecimal():
            return list(self.turns)
        return [turn for turn in self.turns if self._changed.get(turn.id, 0) > int(clock)]

    def choose(self, options: Options) -> None:
        with self.lock:
            self._save(options)
            self.options = options

    def keep_model(self, name: str | None) -> None:
        """A chat stays with the first model that replied. This is saved with the reply."""
        with self.lock:
            if not self.options.model:
                self.options = self.options.model_copy(update={"model": name})

    def add(self, turn: Turn) -> None:
        """If it cannot be saved it is refused, while the user still has it."""
        if not turn.id:
            self.add_all([turn])

    def add_all(self, turns: list[Turn]) -> None:
        with self.lock:
            self._save(self.options, *turns)
            for turn in turns:
                self._insert(turn)
                self.mark_changed(turn)

    @contextmanager
    def changing(self, turn: Turn, save: bool = True) -> Iterator[None]:
        """Without `save` it waits for the next flush. Text comes too fast to save each piece."""
        with self.lock:
            yield
            self._unsaved[turn.id] = turn
            self.mark_changed(turn)
            if save:
                self.flush()

    def keep_pieces(self, name: str, pieces: Iterable[bytes], key: str = "") -> FileRef:
        return self._store.files.add(self.chat, name, self._quota.metered(pieces), key)

    def copy_files(self, other: "SavedTranscript", turns: list[Turn]) -> None:
        """Those of the other's that these turns name, in whichever of their fields."""
        named = set(re.findall(r'"key":"(\w+)"', "".join(t.model_dump_json() for t in turns)))
        for key, size in self._store.files.sizes(other.chat).items():
            if key in named and (pieces := other.pieces(FileRef(name=key, size=size, key=key))):
                self.keep_pieces(key, pieces, key)

    def discard(self, file: FileRef) -> None:
        self._store.files.discard(self.chat, file)

    def has(self, file: FileRef) -> bool:
        return self._store.files.has(self.chat, file)

    def path(self, file: FileRef) -> Path:
        return self._store.files.path(self.chat, file)

    def place(self, file: FileRef) -> Path | None:
        return self.path(file) if self.has(file) else None

    def pieces(self, file: FileRef) -> Iterator[bytes] | None:
        return self._store.files.pieces(self.chat, file)

    def mark_changed(self, turn: Turn) -> None:
        with self.lock:
            self._clock += 1
            self._changed[turn.id] = self._clock

    def flush(self) -> None:
        """What cannot be saved stays in memory, and is tried again."""
        with self.lock:
            if self.unsaved:
                try:
                    self._save(self.options)
                except StorageError as error:
                    self.problem = f"The latest part of this chat is not saved yet. {error}"

    def delete(self) -> None:
        with self.lock:
            self._store.delete(self.chat)
            self._is_deleted = True

    def _save(self, options: Options, *new: Turn) -> None:
        if self._is_deleted:
            raise InputError("This chat has been deleted. Start a new one.")
        self._store.save(self.owner, self.chat, options, [*self._unsaved.values(), *new])
        self._unsaved, self.problem = {}, None
