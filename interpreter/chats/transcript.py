"""A chat's turns as they stand, kept in step with the archive."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from interpreter import InputError
from interpreter.chats.database import StorageError
from interpreter.chats.store import ChatStore, Saved
from interpreter.core.transcript import Options, Turn


class Transcript:
    def __init__(self, chat: str, archive: ChatStore, saved: Saved) -> None:
        self.chat = chat
        self.options, self.turns = saved
        self.lock = threading.RLock()
        self.problem: str | None = None
        """Why the latest changes are not on the disk yet."""
        self._archive = archive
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

    def append(self, turn: Turn) -> None:
        """If it cannot be saved it is refused, while the user still has it."""
        with self.lock:
            self._save(self.options, turn)
            self.turns.append(turn)
            self.redraw(turn)

    @contextmanager
    def changing(self, turn: Turn, save: bool = True) -> Iterator[None]:
        """Without `save` it waits for the next flush. Text comes too fast to save each piece."""
        with self.lock:
            yield
            self._unsaved[turn.id] = turn
            self.redraw(turn)
            if save:
                self.flush()

    def redraw(self, turn: Turn) -> None:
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
            self._archive.delete(self.chat)
            self._is_deleted = True

    def _save(self, options: Options, *new: Turn) -> None:
        if self._is_deleted:
            raise InputError("This chat has been deleted. Start a new one.")
        self._archive.save(self.chat, options, [*self._unsaved.values(), *new])
        self._unsaved, self.problem = {}, None
