"""Serves the sandbox over HTTP, as a part of the team server. That has checked the key."""

from contextlib import AbstractAsyncContextManager

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from interpreter.library.service.service import ChatService
from interpreter.mcp_server.chat_tools import ChatTools
from interpreter.mcp_server.server import server_with


def over_http(service: ChatService) -> tuple[ASGIApp, AbstractAsyncContextManager[object]]:
    """It keeps no sessions, as the protocol's latest version has none."""
    server = server_with(ChatTools(service))
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)  # the guard's job
    server.streamable_http_app(stateless_http=True, transport_security=unchecked)
    return StreamableHTTPASGIApp(server.session_manager), server.session_manager.run()
