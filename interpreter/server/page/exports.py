"""Hands a chat over as a file."""

import re
from typing import Literal
from urllib.parse import quote

from starlette.responses import Response

from interpreter import InputError
from interpreter.chats.notebook.export import export
from interpreter.library.service.chat import Chat
from interpreter.server.page.report import report

_WRITERS = {"ipynb": export, "html": report}


def as_download(chat: Chat, form: Literal["ipynb", "html"], headers: dict[str, str]) -> Response:
    view = chat.view()
    if not (turns := [turn for turn, _ in view.changed if not turn.superseded]):
        raise InputError("This chat is empty. Ask something first.")
    text = _WRITERS[form](view.title, turns, chat.transcript.read)
    stem = "-".join(re.findall(r"\w+", view.title.lower()))[:60] or "chat"
    disposition = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(stem)}.{form}"}
    return Response(text, headers=headers | disposition, media_type="application/octet-stream")
