"""The chats that are open. They are kept here, because what a browser sends is not evidence."""

import contextlib
import logging
import threading
import time
from concurrent.futures import wait
from dataclasses import replace
from functools import partial
from typing import Any

from interpreter.chats.accounts import Accounts, User
from interpreter.chats.database import StorageError
from interpreter.chats.quota import Quota
from interpreter.chats.schema import THE_SERVER
from interpreter.chats.store import ChatStore, Options, Saved
from interpreter.chats.transcript import SavedTranscript
from interpreter.core.threads import in_the_background
from interpreter.library.runtime import Runtime
from interpreter.library.service import configuration
from interpreter.library.service.chat import Chat
from interpreter.library.service.errors import NotFoundError
from interpreter.library.service.scheduler import Scheduler
from interpreter.library.service.tenant import Hooks, Tenant
from interpreter.sandbox.limiter import Share
from interpreter.sandbox.policy import wanted_policy

MOST_CHATS_WITH_A_SANDBOX = 4
"""Without accounts."""
_SETTINGS = "settings"
_SECONDS_BETWEEN_ROUNDS, _SECONDS_AFTER_A_FAILURE = 0.5, 60
# Longer than the minute for which a browser lets a hidden tab sleep.
_SECONDS_UNTIL_UNWATCHED = 300
# Programs make chats by the thousand, and memory must not grow with their number.
_SECONDS_FOR_A_PROGRAM = 20

_log = logging.getLogger("interpreter")


class ChatService:
    """Front ends reach it through a user's `UserChats`. With accounts, the users have limits."""

    def __init__(self, runtime: Runtime, accounts: Accounts | None = None) -> None:
        self.given = given = runtime.settings
        self.store, self.accounts, self.hooks = ChatStore(given.data_dir), accounts, Hooks()
        self._shared = configuration.at_the_start(given, self._stored_settings(THE_SERVER))
        self.runtime = replace(runtime, settings=configuration.applied(given, self._shared))
        self.scheduler = Scheduler(self._room, given.user_sandboxes) if accounts else Scheduler()
        self.profile_picked: set[str] = set()
        """The chats in which their owner has picked one since the start."""
        self._tenants: dict[str, Tenant] = {}
        self._open: dict[str, Chat] = {}
        self._lock = threading.RLock()
        self._closed = threading.Event()
        threading.Thread(target=self._save_and_close_idle_chats, name="chats", daemon=True).start()
        if accounts:
            runtime.manager.serves_a_team = True
            deleting = partial(self._delete_what_is_due, accounts)
            threading.Thread(target=deleting, name="chats", daemon=True).start()

    @property
    def open_chats(self) -> list[Chat]:
        with self._lock:
            return list(self._open.values())

    def tenant(self, user: User) -> Tenant:
        with self._lock:
            if user.id not in self._tenants:
                self._tenants[user.id] = self._new_tenant(user)
            return self._tenants[user.id]

    def open(self, user: User, chat_id: str) -> Chat:
        """The only way to a chat. One that is unknown is new, and is saved once it is used."""
        with self._lock:
            chat = self._open.get(chat_id)
            heading = None if chat else self.store.heading(chat_id)
            if (known := chat.transcript if chat else heading) and known.owner != user.id:
                raise NotFoundError("You have no such chat.")
            if not chat:
                tenant = self.tenant(user)
                saved = self._load(tenant, chat_id)
                transcript = SavedTranscript(user.id, chat_id, self.store, saved, tenant.quota)
                is_a_programs = bool(heading and heading.origin != "page")
                chat = self._open[chat_id] = Chat(transcript, tenant, self.store, is_a_programs)
            chat.last_seen = time.monotonic()
        return chat

    def configure(self, tenant: Tenant, form: configuration.Form) -> None:
        """From the next question on."""
        with self._lock:
            chosen = configuration.after(form, self.given, self._shared | tenant.own_settings)
            shared, own = configuration.split(chosen)
            for owner, part in ((THE_SERVER, shared), (tenant.id, own)):
                stored = configuration.to_store(self._stored_settings(owner), part)
                self.store.prefer(owner, {_SETTINGS: stored})
            self._shared, tenant.own_settings = shared, own
            self.runtime = self._with(self.runtime, {})
            for each in self._tenants.values():
                each.runtime = self._with(each.runtime, each.own_settings)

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
            for chat in self.open_chats:
                chat.worker.stop()
                chat.tables.close()
            begun = [chat for chat in self.open_chats if chat.worker.has_begun]
            closing = [in_the_background(partial(_put_away, chat)) for chat in begun]
            for each in wait(closing).done:
                each.result()
        finally:  # after a second Ctrl-C too
            for chat in self.open_chats:
                chat.transcript.flush()
            self.store.close()
            if unsaved := [chat.transcript for chat in self.open_chats if chat.transcript.unsaved]:
                texts = [turn.as_text for transcript in unsaved for turn in transcript.unsaved]
                opening = f"{unsaved[0].problem}\nThe server has stopped, so copy it from here:"
                raise StorageError("\n\n".join([opening, *texts]))

    def _room(self) -> float:
        """For turns at work, of which each may need a sandbox."""
        given = self.given
        fitting = max(self.runtime.manager.limiter.memory / wanted_policy(given).memory, 1)
        return int(min(given.max_questions, given.max_sandboxes, fitting))

    def _new_tenant(self, user: User) -> Tenant:
        given, preferences = self.given, self.store.preferences(user.id)
        own = configuration.at_the_start(given, preferences.get(_SETTINGS, {}))
        options: dict[str, Any] = given.model_dump(
            include={*Options.model_fields}, exclude_unset=True
        )
        options["model"] = self.runtime.settings.model or preferences.get("model")
        sandboxes, storage = (
            (given.user_sandboxes, given.user_storage)
            if self.accounts
            else (MOST_CHATS_WITH_A_SANDBOX, None)
        )
        share = Share(sandboxes, partial(self.scheduler.is_held_back, user.id))
        return Tenant(
            id=user.id,
            name=user.name,
            runtime=self._with(replace(self.runtime, share=share), own),
            own_settings=own,
            defaults=Options(**preferences | options),
            quota=Quota(storage, partial(self.store.bytes_of, user.id)),
            scheduler=self.scheduler,
            hooks=self.hooks,
        )

    def _stored_settings(self, owner: str) -> configuration.Saved:
        return dict(self.store.preferences(owner).get(_SETTINGS, {}))

    def _with(self, runtime: Runtime, own: configuration.Saved) -> Runtime:
        return replace(runtime, settings=configuration.applied(self.given, self._shared | own))

    def _load(self, tenant: Tenant, chat_id: str) -> Saved:
        """A setting can make a saved chat strict. Only a pick in that chat makes it standard."""
        options, turns = self.store.load(chat_id) or Saved(tenant.defaults, [])
        changes: dict[str, Any] = {"model": options.model or tenant.defaults.model}
        if "run_code" not in options.model_fields_set:  # an earlier release has saved it
            changes["run_code"] = self.given.run_code
        if self.given.profile == "strict" and chat_id not in self.profile_picked:
            changes["profile"] = "strict"
        return Saved(options.model_copy(update=changes), turns)

    def _save_and_close_idle_chats(self) -> None:
        while not self._closed.wait(_SECONDS_BETWEEN_ROUNDS):
            for chat in self.open_chats:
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

    def _delete_what_is_due(self, accounts: Accounts) -> None:
        """What has expired, and all that belongs to users who were removed."""
        while not self._closed.wait(_SECONDS_BETWEEN_ROUNDS):
            try:
                for heading in self.store.expired():
                    self._delete_unless_at_work(heading.id)
                self.store.uploads.delete_expired()
                for owner in accounts.removed():
                    for chat in [c for c in self.open_chats if c.transcript.owner == owner]:
                        self.delete(chat)
                    self.store.delete_all_of(owner)
                    accounts.forget_removed(owner)
            except StorageError as error:
                if not self._closed.is_set():
                    _log.warning("What is due to be deleted is still there. %s", error)
                self._closed.wait(_SECONDS_AFTER_A_FAILURE)

    def _delete_unless_at_work(self, chat_id: str) -> None:
        with self._lock:
            if not (chat := self._open.get(chat_id)):
                self.store.delete(chat_id)
        if chat and not chat.worker.queue:
            self.delete(chat)


def _put_away(chat: Chat) -> None:
    with contextlib.closing(chat.worker) as worker:
        worker.wind_down()
        worker.suspend()


def _is_unwatched(chat: Chat) -> bool:
    is_cheap_to_reopen = chat.is_a_programs and not chat.worker.has_a_sandbox
    return chat.seconds_unwatched > (
        _SECONDS_FOR_A_PROGRAM if is_cheap_to_reopen else _SECONDS_UNTIL_UNWATCHED
    )
