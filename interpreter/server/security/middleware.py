"""Stands before every route. It admits only the token's holder, and only to what the page needs."""

import ipaddress
import re
from collections.abc import Iterable

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from interpreter.core.html import csp, frames
from interpreter.server.security.credentials import Credentials

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", re.ASCII)
# Gradio has many more routes, and some take uploads or fetch any URL. None of its API is open.
_ROUTES = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|(api|app|assets|static|svelte)/.+)"
)
_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Guard:
    def __init__(
        self, app: ASGIApp, credentials: Credentials, names: Iterable[str], refusal_page: str
    ) -> None:
        self._refusal_page = refusal_page
        self._app = app
        self._credentials = credentials
        self._names = {"localhost", *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        elif refusal := self._refusal(HTTPConnection(scope)):
            await refusal(scope, receive, _with_headers(send))
        elif scope["path"] == "/":
            await self._app(scope, receive, self._as_the_page(send))
        else:
            await self._app(scope, receive, _with_headers(send))

    def _refusal(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._answers_to(host):
            advice = "Use the link in the terminal, or start the chat with --allow-host NAME."
            return PlainTextResponse(f"The chat does not answer to this name. {advice}", 403)
        if request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return PlainTextResponse("The chat does not answer to other sites.", 403)
        if not self._credentials.admit(request):
            return HTMLResponse(self._refusal_page, 403)
        if not _ROUTES.fullmatch(request.scope["path"]):
            return PlainTextResponse("Not found.", 404)
        return None

    def _answers_to(self, host: str) -> bool:
        """Another site can point its name at this machine, but cannot take on a bare address."""
        if not (parts := _HOST.fullmatch(host)):
            return False
        name = parts[1] or parts[2]
        try:
            address = ipaddress.ip_address(name)
        except ValueError:
            return name in self._names
        return address.is_loopback or bool({name, "0.0.0.0", "::"} & self._names)

    def _as_the_page(self, send: Send) -> Send:
        """Hold the page back until it is whole, since its policy names each of its scripts."""
        start: Message = {}
        body = bytearray()

        async def hold(message: Message) -> None:
            if message["type"] == "http.response.start":
                return start.update(message)
            body.extend(message.get("body", b""))
            if not message.get("more_body"):
                MutableHeaders(scope=start).update(
                    {"Set-Cookie": self._credentials.set_cookie, "Cache-Control": "no-store"}
                )
                rules = csp.for_the_page(body.decode(), frames.digests())
                await _with_headers(send, rules)(start)
                await send({"type": "http.response.body", "body": bytes(body)})
            return None

        return hold


def _with_headers(send: Send, rules: str = csp.FOR_ANYTHING_ELSE) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update({**_HEADERS, "Content-Security-Policy": rules})
            headers.setdefault("Cache-Control", "private, no-cache")
        await send(message)

    return send_with_headers
