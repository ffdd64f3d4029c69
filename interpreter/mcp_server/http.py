"""Serves the sandbox over HTTP, as a part of the team server. That has checked the key."""

import secrets
from contextlib import AbstractAsyncContextManager

from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.inbound import MCP_PROTOCOL_VERSION_HEADER
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from interpreter.library.service.service import ChatService
from interpreter.mcp_server.chat_tools import ChatTools
from interpreter.mcp_server.server import server_with


def over_http(service: ChatService) -> tuple[ASGIApp, AbstractAsyncContextManager[object]]:
    """The SDK keeps no state, so that a hang-up stops a call and a session outlasts a restart."""
    server = server_with(ChatTools(service))
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # the guard's job
    server.streamable_http_app(stateless_http=True, transport_security=unchecked)
    manager = server.session_manager
    return _Sessions(StreamableHTTPASGIApp(manager)), manager.run()


class _Sessions:
    """Gives a client an id at its handshake, to send back. The latest protocol has neither."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_an_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)[MCP_SESSION_ID_HEADER] = secrets.token_hex(16)
            await send(message)

        headers = Headers(scope=scope)
        has_begun = MCP_SESSION_ID_HEADER in headers or MCP_PROTOCOL_VERSION_HEADER in headers
        await self._app(scope, receive, send if has_begun else with_an_id)
