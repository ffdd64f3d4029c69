"""Stands before every route. It admits only those with credentials, and only to our own routes."""

import ipaddress
import re
from collections.abc import Iterable

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from interpreter.core.html import csp, frames
from interpreter.server.refusals import refusal
from interpreter.server.security.credentials import EMPTY_PAGE, Credentials
from interpreter.server.security.sessions import PROBES, SIGN_IN

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", re.ASCII)
_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        credentials: Credentials,
        names: Iterable[str] | None,
        needs_https: bool = False,
    ) -> None:
        """`names` are those that it answers to. None stands for any."""
        self._needs_https = needs_https
        self._app = app
        self._credentials = credentials
        self._names = None if names is None else {"localhost", *map(str.lower, names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        elif refused := self._refusal(HTTPConnection(scope)):
            await refused(scope, receive, _with_headers(send))
        elif scope["path"] in ("/", SIGN_IN):
            await self._app(scope, receive, self._as_the_page(send))
        else:
            await self._app(scope, receive, _with_headers(send))

    def _refusal(self, request: HTTPConnection) -> Response | None:
        """If there is none, the request has its user, unless its route is public."""
        credentials, path = self._credentials, request.scope["path"]
        is_public = path in credentials.public_routes
        if not (is_public and path in PROBES) and (why := self._fault_of_its_way(request)):
            return refusal(path, 403, why)
        if is_public:
            return None
        if not (user := credentials.user_of(request)):
            return credentials.refusal(request)
        # Gradio has many more routes, and some take uploads or fetch any URL.
        if not (EMPTY_PAGE.fullmatch(path) or credentials.routes.fullmatch(path)):
            return refusal(path, 404, "Not found.")
        request.scope["user"] = user
        return None

    def _fault_of_its_way(self, request: HTTPConnection) -> str | None:
        host = request.headers.get("host", "").lower()
        if not self._answers_to(host):
            advice = "Use the link in the terminal, or start the chat with --allow-host NAME."
            return f"The chat does not answer to this name. {advice}"
        # Another site cannot have a browser send this header.
        own = request.headers.get("x-forwarded-host", host).lower()
        if request.headers.get("origin") not in (None, f"http://{own}", f"https://{own}"):
            return "The chat does not answer to other sites. A proxy must pass on the Host header."
        if self._needs_https and request.scope["scheme"] != "https":
            return (
                "This request did not come by https through the proxy that --proxy names. "
                "That proxy must set the header X-Forwarded-Proto."
            )
        return None

    def _answers_to(self, host: str) -> bool:
        """Another site can point its name at this machine, but cannot take on a bare address."""
        if self._names is None:
            return True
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
                    self._credentials.page_headers | {"Cache-Control": "no-store"}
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
