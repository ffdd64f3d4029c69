"""The page's routes for files, tables and variables."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal
from weakref import WeakKeyDictionary

from anyio import from_thread
from fastapi import Header, Path, Request
from fastapi.responses import HTMLResponse, Response, StreamingResponse

from interpreter.core.inputs import checked_name, scratch_for, too_large
from interpreter.library.service.chat import Chat
from interpreter.library.service.inventory import inventory
from interpreter.library.service.tables import Whole
from interpreter.server.page import exports, grid, spreadsheets, views
from interpreter.server.page.arguments import Number, Text, ThisChat, private_router
from interpreter.server.page.snapshot import link_to
from interpreter.server.state import UNCACHED, Mine, Server

Place = Annotated[int, Path(ge=0)]

router = private_router()
_last_opened: WeakKeyDictionary[Chat, tuple[Whole, grid.Grid]] = WeakKeyDictionary()


@router.post("/chats/{chat_id}/check-upload")
def check_upload(chat: ThisChat, chats: Mine, name: Text, size: Number) -> dict[str, Any]:
    """A browser sends all of a file before it looks at the answer."""
    name = checked_name(name)
    if refusal := too_large(name, size, chat.worker.scratch):
        return {"refusal": refusal, "scratch": chats.user.is_admin and scratch_for(size)}
    chat.admit(size)
    return {"name": name, "is_taken": name in chat.file_names()}


@router.post("/chats/{chat_id}/files")
def upload(
    chat: ThisChat,
    request: Request,
    name: str,
    content_length: Annotated[int, Header()],
    replaces: str = "",
) -> None:
    chat.upload(name, content_length, _pieces_of(request), replaces)


@router.post("/chats/{chat_id}/remove")
def remove(chat: ThisChat, name: Text) -> None:
    chat.remove(name)


@router.get("/chats/{chat_id}/files/{key}")
def download_file(chat: ThisChat, key: str) -> Response:
    if not (file := chat.file(key)):
        return Response("This chat has no such file.", 404)
    return exports.download(chat.transcript.path(file), file)


@router.get("/chats/{chat_id}/inventory", response_class=HTMLResponse)
def what_exists(chat: ThisChat, chats: Mine, server: Server) -> str:
    with chat.transcript.lock:
        found = inventory(chat.transcript.turns, not chats.settings.fresh)
    return views.render(
        "inventory.html", found=found, link=lambda file: link_to(chat, chats.user, server, file)
    )


@router.post("/chats/{chat_id}/tables/{turn}/{step}/{number}")
def rows(chat: ThisChat, turn: Place, step: Place, number: Place, query: grid.Query) -> Any:
    whole = chat.tables.find(chat.turn(turn), step, number)
    if not (opened := _last_opened.get(chat)) or opened[0] != whole:
        opened = _last_opened[chat] = whole, grid.Grid(grid.load(whole.rows))
    return opened[1].page(query)


@router.get("/chats/{chat_id}/tables/{turn}/{step}/{number}/{form}")
def download_table(
    chat: ThisChat, turn: Place, step: Place, number: Place, form: Literal["csv", "xlsx"]
) -> Response:
    whole = chat.tables.find(chat.turn(turn), step, number)
    batch, headers = grid.load(whole.rows), UNCACHED | exports.saving_as(whole.title, form)
    if form == "csv":
        return StreamingResponse(spreadsheets.as_csv(batch), headers=headers)
    return Response(spreadsheets.as_workbook(batch), headers=headers)


def forget_tables(chat: Chat) -> None:
    """Windows cannot delete a file while it is mapped."""
    _last_opened.pop(chat, None)


def _pieces_of(request: Request) -> Iterator[bytes]:
    stream = request.stream()
    while piece := from_thread.run(lambda: anext(stream, b"")):
        yield piece
