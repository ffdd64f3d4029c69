"""Hands a chat over as a file."""

import unicodedata
from base64 import b64encode
from collections.abc import Callable
from datetime import date
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from markupsafe import Markup
from starlette.responses import FileResponse, Response

from interpreter import InputError
from interpreter.chats.notebook.export import export
from interpreter.core.html import csp, frames
from interpreter.core.media import PAGE, PLOTLY
from interpreter.core.turns import FileRef, Note, Turn
from interpreter.library.service.chat import Chat
from interpreter.library.service.view import Exchange
from interpreter.server.page import views
from interpreter.server.state import UNCACHED

_LARGEST_EMBEDDED = 20_000_000
_FRAMES: dict[str, frames.Frame] = {PLOTLY: "chart", PAGE: "preview"}


def as_download(chat: Chat, form: Literal["ipynb", "html"], headers: dict[str, str]) -> Response:
    view = chat.view()
    turns = [
        _marked_as_running(turn) if activity and not turn.ending else turn
        for tries, activity, _ in view.changed
        for turn in tries
        if not turn.superseded
    ]
    if not turns:
        raise InputError("This chat is empty. Ask something first.")
    text = (export if form == "ipynb" else report)(view.title, turns, chat.transcript.read)
    return Response(text, headers=headers | saving_as(view.title, form))


def download(path: Path, file: FileRef) -> FileResponse:
    """Always as an attachment."""
    name = file.name.rpartition("/")[2]
    return FileResponse(path, headers=UNCACHED, media_type=views.served_type(file), filename=name)


def saving_as(title: str, ending: str) -> dict[str, str]:
    """The headers of a download. In many scripts a vowel is a mark, and no letter."""
    kept = (sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in title.lower())
    stem = "-".join("".join(kept).split())[:60] or "chat"
    return {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(stem)}.{ending}",
        "Content-Type": "application/octet-stream",
    }


def _marked_as_running(turn: Turn) -> Turn:
    note = Note(kind="outcome", text="This was still running when the chat was exported.")
    return turn.model_copy(update={"parts": [*turn.parts, note], "ending": "done"})


def report(title: str, turns: list[Turn], read: Callable[[FileRef], bytes | None]) -> str:
    """One HTML file, which loads nothing from anywhere. Attachments are only named."""
    made = [file for turn in turns for step in turn.steps for file in step.files]
    attached = [turn.upload for turn in turns if turn.upload]

    @cache
    def digests_of_attachments(size: int) -> set[bytes]:
        contents = (read(each) for each in attached if each.size == size)
        return {sha256(data).digest() for data in contents if data is not None}

    def link(file: FileRef) -> views.Link:
        if file.size > _LARGEST_EMBEDDED:
            return views.Link(None, "too large to include")
        if (data := read(file)) is None:
            return views.MISSING
        if sha256(data).digest() in digests_of_attachments(file.size):
            return views.Link(None, "a copy of an attachment, not included")
        return views.Link(f"data:{views.served_type(file)};base64,{b64encode(data).decode()}")

    script = digests = ""
    needed = {frame for file in made if (frame := _FRAMES.get(file.mime))}
    if needed:
        script = f"{_static_text('frames.js')}\n{_static_text('report.js')}"
        digests = f"{csp.digests([script])} {frames.digests()}"
    return views.render(
        "report.html",
        title=title,
        day=date.today().isoformat(),
        policy=csp.self_contained(digests),
        style=_static_text("transcript.css"),
        turns=[
            Markup(views.draw_turn(Exchange([turn]), link, {}, is_report=True)) for turn in turns
        ],
        script=script,
        frames={frame: frames.document(frame) for frame in needed},
    )


def _static_text(name: str) -> str:
    return files("interpreter.server.page").joinpath("static", name).read_text(encoding="utf-8")
