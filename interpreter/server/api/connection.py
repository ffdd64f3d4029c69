"""Ties work to the connection that is waiting for it. A client that hangs up stops its work."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

import anyio
from fastapi import Request
from pydantic_core import to_jsonable_python
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

_T = TypeVar("_T")


async def unless_hung_up(request: Request, work: Awaitable[_T]) -> _T:
    """The request's body must have been read."""
    with anyio.CancelScope() as scope:
        watching = asyncio.create_task(_cancel_on_hang_up(request, scope))
        try:
            return await work
        finally:
            watching.cancel()
    raise ClientDisconnect


async def _cancel_on_hang_up(request: Request, scope: anyio.CancelScope) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    scope.cancel()


def event(data: object, name: str | None = None) -> ServerSentEvent:
    text = data if isinstance(data, str) else json.dumps(to_jsonable_python(data))
    return ServerSentEvent(text, event=name, sep="\n")


class EventStream(EventSourceResponse):
    """`afterwards` is called however it ends, even if that is before the first event."""

    def __init__(
        self, events: AsyncIterator[ServerSentEvent], afterwards: Callable[[], object]
    ) -> None:
        super().__init__(events, sep="\n")
        self._afterwards = afterwards

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._afterwards()
