"""What the page's routes are given."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Path, Request, Response

from interpreter.library.service.chat import Chat
from interpreter.server.page.snapshot import ServerState

UNCACHED = {"Cache-Control": "no-store"}  # or a deleted chat would live on in the browser


def _never_cached(response: Response) -> None:
    response.headers.update(UNCACHED)


async def _server(request: Request) -> Any:
    return request.app.state.server


Server = Annotated[ServerState, Depends(_server)]


def _chat(chat_id: Annotated[str, Path(pattern="^[0-9a-f]{32}$")], server: Server) -> Chat:
    return server.chats.open(chat_id)


ThisChat = Annotated[Chat, Depends(_chat)]
Text = Annotated[str, Body(embed=True)]
Number = Annotated[int, Body(embed=True, ge=0)]


def private_router() -> APIRouter:
    """The guard asks for the token under this prefix."""
    return APIRouter(prefix="/api", dependencies=[Depends(_never_cached)])
