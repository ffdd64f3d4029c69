"""What the page's routes are given."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Path

from interpreter.library.service.chat import Chat
from interpreter.server.state import Mine, never_cached


def _chat(chat_id: Annotated[str, Path(pattern="^[0-9a-f]{32}$")], chats: Mine) -> Chat:
    return chats.open(chat_id)


ThisChat = Annotated[Chat, Depends(_chat)]
Text = Annotated[str, Body(embed=True)]
Number = Annotated[int, Body(embed=True, ge=0)]


def private_router() -> APIRouter:
    """The guard asks for the token under this prefix."""
    return APIRouter(prefix="/api", dependencies=[Depends(never_cached)])
