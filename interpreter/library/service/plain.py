"""Asks the model alone, for a front end's own chores, such as finding a title for a chat."""

import contextlib
import threading
from collections.abc import Mapping, Sequence

from interpreter.core.events import NoticeEvent, TextEvent
from interpreter.core.messages import Message
from interpreter.library.service.tenant import Tenant
from interpreter.models.base import Request


def plain_reply(
    tenant: Tenant,
    messages: Sequence[Message],
    settings: Mapping[str, object],
    cancel: threading.Event,
) -> str:
    """It waits in the same line as a question. No code is run, and nothing is checked or saved."""
    model, text = tenant.runtime.changed(**settings).model(), ""
    if not (ticket := tenant.scheduler.enter(tenant.id, cancel, lambda place: None)):
        return text
    try:
        with contextlib.closing(model.reply(Request(messages, is_urgent=True), cancel)) as chunks:
            for chunk in chunks:
                if isinstance(chunk, TextEvent):
                    text += chunk.text
                elif isinstance(chunk, NoticeEvent) and chunk.kind == "discard":
                    text = ""
    finally:
        tenant.scheduler.leave(ticket)
    return text
