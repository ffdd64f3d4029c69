"""The chats that are open. They are kept here, because what a browser sends is not evidence."""

import threading
import time
from dataclasses import replace
from typing import Any

from interpreter.chats.database import StorageError
from interpreter.chats.store import ChatStore, Heading, Options, Saved
from interpreter.chats.transcript import SavedTranscript
from interpreter.library.runtime import Runtime
from interpreter.library.service import configuration
from interpreter.library.service.chat import Chat
from interpreter.library.service.worker import OnRefusal, Worker
from interpreter.sandbox.limiter import Share

MOST_CHATS_WITH_A_SANDBOX = 4
_SETTINGS = "settings"
_SECONDS_BETWEEN_SAVES = 0.5
# Longer than the minute for which a browser lets a hidden tab sleep.
_SECONDS_UNTIL_UNWATCHED = 300


class ChatService:
    def __init__(self, runtime: Runtime) -> None:
        settings = runtime.settings
        given = settings.model_dump(include=set(Options.model_fields), exclude_unset=True)
        self.store = ChatStore(settings.data_dir)
        preferences = self.store.preferences()
        self.given = settings
        self._chosen = configuration.at_the_start(settings, preferences.get(_SETTINGS, {}))
        now = configuration.applied(settings, self._chosen)
        self.runtime = replace(runtime, settings=now, share=Share(MOST_CHATS_WITH_A_SANDBOX))
        given["model"] = now.model or preferences.get("model")
        self.defaults = Options(**preferences | given)
        self.on_refusal: OnRefusal = lambda *_: None
        self._profile_picked: set[str] = set()
        """The chats in which the user has picked one since the start."""
        self._open: dict[str, Chat] = {}
        self._lock = threading.RLock()
        self._closed = threading.Event()
        threading.Thread(target=self._save_and_close_idle_chats, name="chats", daemon=True).start()

    def open(self, chat_id: str) -> Chat:
        """One that is unknown is new. It is saved once something happens in it."""
        with self._lock:
            if not (chat := self._open.get(chat_id)):
                transcript = SavedTranscript(chat_id, self.store, self._load(chat_id))
                worker = Worker(transcript, lambda: self.runtime, self.on_refusal)
                chat = self._open[chat_id] = Chat(transcript, worker, self.store)
            chat.last_seen = time.monotonic()
        return chat

    def search(self, words: str, most: int) -> list[Heading]:
        return self.store.headings(words, most)

    def at_work(self) -> set[str]:
        return {chat.id for chat in self._all() if chat.worker.queue}

    def choose(self, chat: Chat, changes: dict[str, Any]) -> None:
        """New chats start with the latest choice."""
        options = Options.model_validate(chat.transcript.options.model_dump() | changes)
        self.runtime.changed(model=options.model)  # refuses a bad name
        chat.transcript.choose(options)
        if "profile" in changes:
            self._profile_picked.add(chat.id)
        self.store.prefer(checked := options.model_dump(include={*changes}))
        self.defaults = self.defaults.model_copy(update=checked)

    def configure(self, chat: Chat, form: configuration.Form) -> None:
        """For every chat, from its next question. Another server has other models."""
        with self._lock:
            before = self.runtime.settings
            chosen = configuration.after(form, self.given, self._chosen)
            now = configuration.applied(self.given, chosen)
            stored = self.store.preferences().get(_SETTINGS, {})
            self.store.prefer({_SETTINGS: configuration.to_store(stored, chosen)})
            self._chosen, self.runtime = chosen, replace(self.runtime, settings=now)
        if configuration.address_of(now) != configuration.address_of(before):
            self.choose(chat, {"model": None})

    def delete(self, chat: Chat) -> None:
        chat.transcript.delete()  # first, so that it takes no new work
        chat.worker.close()
        chat.tables.close()
        self.store.files.remove(chat.id)  # what its last block made as it was stopped
        with self._lock:
            self._open.pop(chat.id, None)

    def close(self) -> None:
        """Raise StorageError, with the text that would be lost, if something cannot be saved."""
        self._closed.set()
        try:
            for chat in self._all():
                chat.worker.stop()
                chat.tables.close()
            for chat in self._all():
                chat.worker.wind_down()
                chat.worker.suspend()
                chat.worker.close()
        finally:  # after a second Ctrl-C too
            for chat in self._all():
                chat.transcript.flush()
            self.store.close()
            if unsaved := [chat.transcript for chat in self._all() if chat.transcript.unsaved]:
                texts = [turn.as_text for transcript in unsaved for turn in transcript.unsaved]
                opening = f"{unsaved[0].problem}\nThe server has stopped, so copy it from here:"
                raise StorageError("\n\n".join([opening, *texts]))

    def _load(self, chat_id: str) -> Saved:
        """A setting can make a saved chat strict. Only a pick in that chat makes it standard."""
        options, turns = self.store.load(chat_id) or Saved(self.defaults, [])
        changes: dict[str, Any] = {"model": options.model or self.defaults.model}
        if "run_code" not in options.model_fields_set:  # an earlier release has saved it
            changes["run_code"] = self.runtime.settings.run_code
        if self.runtime.settings.profile == "strict" and chat_id not in self._profile_picked:
            changes["profile"] = "strict"
        return Saved(options.model_copy(update=changes), turns)

    def _all(self) -> list[Chat]:
        with self._lock:
            return list(self._open.values())

    def _save_and_close_idle_chats(self) -> None:
        while not self._closed.wait(_SECONDS_BETWEEN_SAVES):
            for chat in self._all():
                chat.transcript.flush()
                if _is_unwatched(chat):
                    chat.worker.decide(approved=False)  # or it would hold its sandbox for ever
                    if not chat.worker.queue:
                        chat.worker.suspend()  # while no other copy of the chat can be opened
                    if self._forget(chat):
                        chat.worker.close()

    def _forget(self, chat: Chat) -> bool:
        with self._lock:
            if not _is_unwatched(chat) or chat.worker.queue or chat.transcript.problem:
                return False
            self._open.pop(chat.id, None)
            return True


def _is_unwatched(chat: Chat) -> bool:
    return time.monotonic() - chat.last_seen > _SECONDS_UNTIL_UNWATCHED
