"""Hands a chat over as a file."""

import re
from functools import partial
from typing import Literal
from urllib.parse import quote

from starlette.responses import Response

from interpreter import InputError
from interpreter.chats.notebook.export import export
from interpreter.chats.store import ChatStore
from interpreter.library.service.chat import Chat
from interpreter.server.page.report import report

_WRITERS = {"ipynb": export, "html": report}


def as_download(
    chat: Chat, archive: ChatStore, form: Literal["ipynb", "html"], headers: dict[str, str]
) -> Response:
    with chat.transcript.lock:
        turns = [
            each.model_copy(deep=True) for each in chat.transcript.turns if not each.superseded
        ]
    if not (turns and (heading := archive.heading(chat.id))):
        raise InputError("This chat is empty. Ask something first.")
    text = _WRITERS[form](heading.title, turns, partial(archive.files.read, chat.id))
    stem = "-".join(re.findall(r"\w+", heading.title.lower()))[:60] or "chat"
    disposition = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(stem)}.{form}"}
    return Response(text, headers=headers | disposition, media_type="application/octet-stream")
