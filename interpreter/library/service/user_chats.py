"""The chat service as one user has it. It knows their rights, and gives nothing of others'."""

import secrets
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from interpreter.chats.accounts import ONLY_USER, User
from interpreter.chats.files import checked_upload_name
from interpreter.chats.responses import StoredResponse
from interpreter.chats.store import Heading, Options, Origin
from interpreter.chats.uploads import StoredUpload
from interpreter.core.cards import ReadAs
from interpreter.core.settings import Settings
from interpreter.core.turns import Turn
from interpreter.library.service import configuration
from interpreter.library.service.chat import Chat
from interpreter.library.service.errors import ForbiddenError, NotFoundError
from interpreter.library.service.service import ChatService


class UserChats:
    def __init__(self, service: ChatService, user: User = ONLY_USER) -> None:
        self.user, self.tenant = user, service.tenant(user)
        self._service, self._store = service, service.store

    @property
    def settings(self) -> Settings:
        return self.tenant.runtime.settings

    def require_admin(self, doing: str) -> None:
        if not self.user.is_admin:
            raise ForbiddenError(f"Only an administrator who is signed in can {doing}. Ask one.")

    def open(self, chat_id: str) -> Chat:
        return self._service.open(self.user, chat_id)

    def search(self, words: str, most: int) -> list[Heading]:
        return self._store.headings(self.user.id, words, most)

    def headings(self) -> list[Heading]:
        return self._store.owned_by(self.user.id)

    def heading(self, chat_id: str) -> Heading | None:
        heading = self._store.heading(chat_id)
        return heading if heading and heading.owner == self.user.id else None

    def at_work(self) -> set[str]:
        own = (each for each in self._service.open_chats if each.transcript.owner == self.user.id)
        return {chat.id for chat in own if chat.worker.queue}

    def create(
        self, origin: Origin, lifetime: float | None, title: str = "", chat_id: str = ""
    ) -> Chat:
        """A chat for a program, so nobody is asked before code runs. One that exists stays."""
        if not (chat_id and self.heading(chat_id)):
            self.tenant.admit()
            chat_id, now = chat_id or secrets.token_hex(16), time.time()
            heading = Heading(chat_id, title, now, self.user.id, origin, now, lifetime)
            self._store.create(heading, Options(profile=self.settings.profile))
        return self.open(chat_id)

    def delete(self, chat: Chat) -> None:
        self._service.delete(chat)

    def choose(self, chat: Chat, changes: dict[str, Any]) -> None:
        """Their new chats start with the latest choice."""
        options = Options.model_validate(chat.transcript.options.model_dump() | changes)
        self.tenant.runtime.changed(model=options.model)  # refuses a bad name
        if "profile" in changes and (self.settings.profile, options.profile) == (
            "strict",
            "standard",
        ):
            self.require_admin("raise the sandbox's limits")
        chat.transcript.choose(options)
        if "profile" in changes:
            self._service.profile_picked.add(chat.id)
        self._store.prefer(self.user.id, checked := options.model_dump(include={*changes}))
        self.tenant.defaults = self.tenant.defaults.model_copy(update=checked)

    def configure(self, chat: Chat, form: configuration.Form) -> None:
        """Another server has other models."""
        if form.model_fields_set - {*configuration.PERSONAL}:
            self.require_admin("change the model server or the disk space")
        before = configuration.address_of(self.settings)
        self._service.configure(self.tenant, form)
        if configuration.address_of(self.settings) != before:
            self.choose(chat, {"model": None})

    def allow_more_time(self, chat: Chat, turn: int, step: int, seconds: float) -> None:
        self.require_admin("raise the time limit")
        chat.allow_more_time(turn, step, seconds)

    def add_package(self, chat: Chat, turn: int, step: int, installer: str, name: str) -> None:
        self.require_admin("add a package")
        chat.add_package(turn, step, installer, name)

    def add_upload(
        self, name: str, size: int, pieces: Iterable[bytes], read_as: object, **facts: Any
    ) -> StoredUpload:
        name, quota = checked_upload_name(name, size, self.settings.scratch), self.tenant.quota
        facts["read_as"] = ReadAs.checked(read_as).given
        quota.check(size)
        return self._store.uploads.add(self.user.id, name, quota.metered(pieces), **facts)

    def uploads(self) -> list[StoredUpload]:
        return self._store.uploads.all(self.user.id)

    def upload(self, key: str) -> StoredUpload:
        if upload := self._store.uploads.find(self.user.id, key):
            return upload
        raise NotFoundError("You have no such file. Upload it again.")

    def path_of(self, upload: StoredUpload) -> Path:
        return self._store.uploads.files.path(self.user.id, upload.file)

    def pieces_of(self, upload: StoredUpload) -> Iterator[bytes]:
        """It is not looked for until they are wanted."""
        yield from self._store.uploads.files.read(self.path_of(upload))

    def delete_upload(self, upload: StoredUpload) -> None:
        """The chats to which it is attached have copies."""
        self._store.uploads.delete(self.user.id, upload)

    def add_response(self, response: StoredResponse) -> None:
        self._store.responses.add(response)

    def response(self, response_id: str) -> StoredResponse | None:
        return self._store.responses.find(self.user.id, response_id)

    def responses_to(self, digest: str) -> list[StoredResponse]:
        return self._store.responses.with_digest(self.user.id, digest)

    def turn_of(self, response: StoredResponse) -> tuple[Chat, Turn]:
        chat = self.open(response.chat)
        return chat, chat.turn(response.turn)

    def delete_response(self, response: StoredResponse) -> None:
        """A chat that was made for responses goes with the last of them."""
        has_others, heading = self._store.responses.delete(response), self.heading(response.chat)
        if heading and heading.origin == "response" and not has_others:
            self.delete(self.open(response.chat))
