"""What the routes share, and how a route is given it."""

from typing import Annotated, Any, NamedTuple

from fastapi import Depends, Request, Response

from interpreter.library.service.service import ChatService
from interpreter.library.service.user_chats import UserChats
from interpreter.server.health import Health
from interpreter.server.model_download import Download
from interpreter.server.security.credentials import Credentials

UNCACHED = {"Cache-Control": "no-store"}  # or a deleted chat would live on in the browser


class ServerState(NamedTuple):
    service: ChatService
    health: Health
    download: Download
    credentials: Credentials


async def never_cached(response: Response) -> None:
    response.headers.update(UNCACHED)


async def _server(request: Request) -> Any:
    return request.app.state.server


Server = Annotated[ServerState, Depends(_server)]


def _mine(request: Request, server: Server) -> UserChats:
    return UserChats(server.service, request.user)


Mine = Annotated[UserChats, Depends(_mine)]
"""The chats of whoever the guard has let in."""
