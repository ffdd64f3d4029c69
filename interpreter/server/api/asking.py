"""Finds the chat that a request goes on in, or makes one, and asks the question there."""

import secrets
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from anyio import to_thread
from fastapi import Request

from interpreter.chats.responses import StoredResponse
from interpreter.chats.store import Origin
from interpreter.core.threads import in_the_background
from interpreter.core.turns import Note, Turn
from interpreter.library.service import branches, following
from interpreter.library.service.chat import Chat
from interpreter.library.service.following import Progress, failure_of
from interpreter.library.service.user_chats import UserChats
from interpreter.server.api import attachments
from interpreter.server.api.connection import unless_hung_up
from interpreter.server.api.containers import CONTAINER
from interpreter.server.api.messages import Dialogue
from interpreter.server.api.recognition import last_response_in

_SECONDS_OF_AN_UNSTORED_CHAT = 86_400
_STARTS_AFRESH = (
    "No variable from the earlier messages exists, and files are as they were uploaded. "
    "Repeat any earlier step that you need."
)
_FILES_START_AFRESH = (
    "The earlier messages match no conversation kept here, so the files were loaded afresh. "
    "Whatever code did to them before, such as leaving rows out, no longer holds."
)


class Asked(NamedTuple):
    chat: Chat
    turn: Turn
    record: StoredResponse
    has_a_new_chat: bool


@dataclass
class Inquiry:
    chats: UserChats
    origin: Origin
    dialogue: Dialogue
    settings: dict[str, Any]
    """For this question alone."""
    is_stored: bool
    told_back: dict[str, Any] = field(default_factory=dict)
    container: Chat | None = None
    previous: StoredResponse | None = None

    async def ask(self) -> Asked:
        previous = self.previous or await to_thread.run_sync(self._recognised)
        shared = self.container.id if self.container else previous.chat if previous else None
        async with following.lock_for(self.chats, shared or secrets.token_hex()):
            if self.container:
                await following.at_rest(self.container)
            return await to_thread.run_sync(self._ask_after, previous)

    def _recognised(self) -> StoredResponse | None:
        named = {each.removeprefix(CONTAINER) for each in self.dialogue.containers}
        return last_response_in(
            self.dialogue, self.chats, {self.container.id} if self.container else named
        )

    def _ask_after(self, previous: StoredResponse | None) -> Asked:
        chats, dialogue = self.chats, self.dialogue
        earlier = chats.turn_of(previous) if previous else None
        kept = self.container or (earlier[0] if earlier and self._goes_on(*earlier) else None)
        lifetime = None if self.is_stored else _SECONDS_OF_AN_UNSTORED_CHAT
        chat, turn = kept or chats.create(self.origin, lifetime), earlier[1] if earlier else None
        try:
            if earlier and not kept:
                turn = branches.copy_up_to(*earlier, chat)
            if dialogue.earlier and previous is self.previous:
                self._retell(chat, is_empty=not (kept or previous))
            files = attachments.attach_all(chat, dialogue.files, dialogue.question)
            chat.request(dialogue.question, files, self.settings, follows=turn)
            digest = "" if self.previous else dialogue.digest
            record = StoredResponse(
                secrets.token_hex(16), chat.id, dialogue.question.id, digest, self.told_back
            )
            chats.add_response(record)
        except Exception:
            if kept:
                chat.stop()
            else:
                chats.delete(chat)
            raise
        return Asked(chat, dialogue.question, record, has_a_new_chat=not kept)

    def _retell(self, chat: Chat, is_empty: bool) -> None:
        """The chat gets the earlier messages, but none of what code did for them."""
        turns = self.dialogue.earlier_turns()
        self.chats.tenant.quota.take(sum(len(turn.model_dump_json()) for turn in turns))
        chat.transcript.add_all(turns)
        if is_empty:
            self.settings["instructions"] = (
                f"{self.settings['instructions']}\n\n{_STARTS_AFRESH}".strip()
            )
        if is_empty and self.dialogue.files:  # a lost variable would raise an error
            self.dialogue.question.parts.append(Note(kind="warning", text=_FILES_START_AFRESH))

    def _goes_on(self, chat: Chat, turn: Turn) -> bool:
        """Otherwise the question gets a copy of the chat, without what came after that turn."""
        heading = self.chats.heading(chat.id)
        is_kept_as_long = bool(heading and (heading.lifetime is None) == self.is_stored)
        return is_kept_as_long and branches.ends_with(chat, turn)


async def answer_to(asked: Asked, chats: UserChats, request: Request) -> Progress:
    """If there is none, the client never learns of a chat that was made for it, so that goes."""
    progress = None
    try:
        progress = await unless_hung_up(request, following.finished(asked.chat, asked.turn))
    finally:
        if asked.has_a_new_chat and (not progress or failure_of(progress)):
            in_the_background(partial(chats.delete, asked.chat))
    if error := failure_of(progress):
        raise error
    return progress


def settings_for(
    chats: UserChats, model: str, instructions: list[str | None], effort: str | None, **more: object
) -> dict[str, Any]:
    return {
        "model": model,
        "instructions": "\n\n".join(filter(None, [chats.settings.instructions, *instructions])),
        "thinking": effort and effort not in ("none", "minimal"),
        "run_code": chats.settings.run_code,
        **more,
    }
