"""Keeps other sites away from the page, and keeps the page from being the sandbox's way out."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
# Gradio has many more routes, and some take uploads or fetch any URL. The page needs only these.
_ROUTES = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|(assets|static|svelte)/.+)"
    r"|/gradio_api/(info|startup-events|app_id|cancel|queue/(join|data)|heartbeat/[\w-]+)"
)
# Gradio needs inline script and style. What matters here is that nothing can leave this origin.
_CONTENT_POLICY = (
    "default-src 'self' 'unsafe-inline' data: blob:; script-src 'self' 'unsafe-inline'; "
    "frame-src 'none'; object-src 'none'; form-action 'none'; base-uri 'self'; "
    "frame-ancestors 'none'"
)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _CONTENT_POLICY
                headers["Referrer-Policy"] = "same-origin"
                headers["X-DNS-Prefetch-Control"] = "off"
            await send(message)

        refusal = None if scope["type"] == "lifespan" else _refusal(scope)
        await (refusal or self._app)(scope, receive, send_with_policy)


def _refusal(scope: Scope) -> PlainTextResponse | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host) or headers.get("origin") not in (None, f"http://{host}"):
        return PlainTextResponse("Open the chat at the address that the terminal shows.", 403)
    if not _ROUTES.fullmatch(scope["path"]):
        return PlainTextResponse("Not found.", 404)
    return None
