"""What lets a request in.

A browser sends a host's cookies to every port, so our cookie must open nothing private. The token
does, and the page keeps it in local storage, which other ports cannot read.
"""

import hmac
import re
import secrets
from typing import Protocol

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, Response

from interpreter.chats.accounts import ONLY_USER, User

EMPTY_PAGE = re.compile(
    r"/(|config|theme\.css|favicon\.ico|manifest\.json|(app|assets|static|svelte)/.+)"
)
"""The routes that are the same for everybody."""


class Credentials(Protocol):
    routes: re.Pattern[str]
    """Those that are served besides the empty page."""
    public_routes: tuple[str, ...]
    page_headers: dict[str, str]

    def user_of(self, request: HTTPConnection) -> User | None: ...

    def refusal(self, request: HTTPConnection) -> Response:
        """For a request that has no user."""

    def signed(self, user: User, path: str) -> str:
        """A link to one file, for a picture or a download, which cannot send a header."""


class TokenCredentials:
    """For the chat of one person. It is all new at each start."""

    routes = re.compile(r"/api/.+")
    public_routes: tuple[str, ...] = ()

    def __init__(self, port: int, refusal_page: str) -> None:
        self.token, self._refusal_page = secrets.token_urlsafe(32), refusal_page
        self._cookie_name, self._cookie = f"code-interpreter-{port}", secrets.token_urlsafe(32)
        cookie = f"{self._cookie_name}={self._cookie}; Path=/; HttpOnly; SameSite=Lax"
        self.page_headers = {"Set-Cookie": cookie}

    def user_of(self, request: HTTPConnection) -> User | None:
        return ONLY_USER if self._admits(request) else None

    def refusal(self, request: HTTPConnection) -> Response:
        return HTMLResponse(self._refusal_page, 403)

    def signed(self, user: User, path: str) -> str:
        return f"{path}?signature={signature_of(path, self.token)}"

    def _admits(self, request: HTTPConnection) -> bool:
        query, path = request.query_params, request.scope["path"]
        if "token" in query:
            return is_equal(query["token"], self.token)
        if is_equal(bearer_of(request), self.token):
            return True
        is_signed = is_equal(query.get("signature", ""), signature_of(path, self.token))
        has_cookie = is_equal(request.cookies.get(self._cookie_name, ""), self._cookie)
        return has_cookie and (is_signed or not self.routes.match(path))


def bearer_of(request: HTTPConnection) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def signature_of(text: str, secret: str) -> str:
    return hmac.new(secret.encode(), text.encode(), "sha256").hexdigest()


def is_equal(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(), secret.encode())
