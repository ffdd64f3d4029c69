"""What the page's script calls. These routes are private, and may change in any release."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

from anyio import from_thread
from fastapi import APIRouter, Body, Depends, Header, Path, Request
from fastapi.responses import FileResponse, HTMLResponse, Response

from interpreter import InputError
from interpreter.chats.files import checked_upload_name
from interpreter.core.html import frames
from interpreter.library.service.chat import Chat
from interpreter.server.page import exports, views
from interpreter.server.page.layout import EXAMPLES, SAMPLE
from interpreter.server.page.snapshot import ServerState, proof_for, snapshot

_MOST_LISTED = 200
_UNCACHED = {"Cache-Control": "no-store"}  # or a deleted chat would live on in the browser


def _never_cached(response: Response) -> None:
    response.headers.update(_UNCACHED)


async def _server(request: Request) -> Any:
    return request.app.state.server


Server = Annotated[ServerState, Depends(_server)]


def _chat(chat_id: Annotated[str, Path(pattern="^[0-9a-f]{32}$")], server: Server) -> Chat:
    return server.chats.open(chat_id)


ThisChat = Annotated[Chat, Depends(_chat)]
Text = Annotated[str, Body(embed=True)]
Number = Annotated[int, Body(embed=True, ge=0)]

router = APIRouter(prefix="/api", dependencies=[Depends(_never_cached)])


@router.get("/chats", response_class=HTMLResponse)
def list_chats(server: Server, search: str = "", current: str = "") -> str:
    headings = server.chats.search(search, _MOST_LISTED)
    at_work, is_cut = server.chats.at_work(), len(headings) == _MOST_LISTED
    return views.draw_chat_list(
        headings, current=current, search=search, at_work=at_work, is_cut=is_cut
    )


@router.get("/chats/{chat_id}")
def look(chat: ThisChat, server: Server, since: str = "") -> dict[str, Any]:
    return snapshot(chat, since, server)


@router.post("/chats/{chat_id}/ask")
def ask(chat: ThisChat, prompt: Text) -> None:
    chat.ask(prompt)


@router.post("/chats/{chat_id}/example")
def try_example(
    chat: ThisChat, number: Annotated[int, Body(embed=True, ge=0, lt=len(EXAMPLES))]
) -> None:
    question, uses_sample = EXAMPLES[number]
    chat.open_with(question, {SAMPLE.name: SAMPLE.read_bytes()} if uses_sample else {})


@router.post("/chats/{chat_id}/run")
def run(chat: ThisChat, code: Text, language: Text) -> None:
    chat.run(code, language)


@router.post("/chats/{chat_id}/decide")
def decide(chat: ThisChat, turn: Number, step: Number, approved: Annotated[bool, Body()]) -> None:
    chat.decide(turn, step, approved)


@router.post("/chats/{chat_id}/settle")
def settle(chat: ThisChat, turn: Number, doubt: Number, choice: Number) -> None:
    chat.settle(turn, doubt, choice)


@router.post("/chats/{chat_id}/stop")
def stop(chat: ThisChat) -> None:
    chat.stop()


@router.post("/chats/{chat_id}/retry")
def retry(chat: ThisChat, turn: Number) -> None:
    chat.retry(turn)


@router.post("/chats/{chat_id}/more-time")
def more_time(chat: ThisChat, turn: Number, step: Number, seconds: Number) -> None:
    chat.allow_more_time(turn, step, seconds)


@router.post("/chats/{chat_id}/add-package")
def add_package(chat: ThisChat, turn: Number, step: Number, installer: Text, name: Text) -> None:
    chat.add_package(turn, step, installer, name)


@router.post("/chats/{chat_id}/check")
def check(chat: ThisChat, turn: Number) -> None:
    chat.check(turn)


@router.post("/chats/{chat_id}/pick")
def pick(chat: ThisChat, turn: Number) -> None:
    chat.pick(turn)


@router.post("/chats/{chat_id}/options")
def choose(chat: ThisChat, server: Server, changes: dict[str, Any]) -> None:
    server.chats.choose(chat, changes)


@router.post("/chats/{chat_id}/rename")
def rename(chat: ThisChat, title: Text) -> None:
    chat.rename(title)


@router.post("/chats/{chat_id}/delete")
def delete(chat: ThisChat, server: Server) -> None:
    server.chats.delete(chat)


@router.post("/check-upload")
def check_upload(name: Text, size: Number, server: Server) -> None:
    """A browser sends all of a file before it looks at the answer."""
    checked_upload_name(name, size, server.chats.scratch)


@router.post("/chats/{chat_id}/files")
def upload(
    chat: ThisChat, request: Request, name: str, content_length: Annotated[int, Header()]
) -> None:
    chat.upload(name, content_length, _pieces_of(request))


@router.get("/chats/{chat_id}/files/{key}")
def download_file(chat: ThisChat, key: str) -> Response:
    """Always as an attachment."""
    if not (file := chat.file(key)):
        return Response("This chat has no such file.", 404)
    return FileResponse(
        chat.transcript.path(file),
        headers=_UNCACHED,
        media_type=views.served_type(file),
        filename=file.name.rpartition("/")[2],
    )


@router.get("/chats/{chat_id}/export/{form}")
def export(chat: ThisChat, form: Literal["ipynb", "html"]) -> Response:
    if form == "ipynb":
        chat.worker.outline_old_steps()
    return exports.as_download(chat, form, _UNCACHED)


@router.get("/chats/{chat_id}/isolation", response_class=HTMLResponse)
def isolation(chat: ThisChat, server: Server) -> str:
    proof, is_own = proof_for(chat.view(), server.health)
    return views.render("isolation.html", proof=proof, is_own=is_own)


@router.post("/chats/{chat_id}/pull")
def pull(chat: ThisChat, server: Server, model: Text) -> None:
    def use_it(name: str) -> None:
        server.health.look_at_server()
        if installed := server.health.installed_as(name):
            server.chats.choose(chat, {"model": installed})

    if not (model := model.strip()) and server.health.models:
        raise InputError("Name the model to download, as Ollama's library does: NAME:TAG.")
    server.download.start(model or None, partial(use_it, model))


@router.post("/dismiss-download")
def dismiss_download(server: Server) -> None:
    server.download.dismiss()


@router.get("/frames/{frame}", response_class=Response)
def empty_frame(frame: frames.Frame) -> str:
    return frames.document(frame)


def _pieces_of(request: Request) -> Iterator[bytes]:
    stream = request.stream()
    while piece := from_thread.run(lambda: anext(stream, b"")):
        yield piece
