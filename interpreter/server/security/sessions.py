"""Lets in the people and programs that have an account."""

import re
import secrets
from urllib.parse import urlencode

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response

from interpreter.chats.accounts import Accounts, User
from interpreter.server import refusals
from interpreter.server.security.credentials import EMPTY_PAGE, bearer_of, is_equal, signature_of

COOKIE = "code-interpreter-session"
SIGN_IN = "/sign-in"
PROBES = "/healthz", "/readyz"


class AccountCredentials:
    routes = re.compile(r"/((api|v1)/.+|mcp|metrics)")
    public_routes: tuple[str, ...] = SIGN_IN, "/openapi.json", *PROBES

    def __init__(self, accounts: Accounts) -> None:
        self.page_headers: dict[str, str] = {}
        self._accounts = accounts
        self._secret = secrets.token_urlsafe(32)  # never saved, so a backup can sign nothing

    def user_of(self, request: HTTPConnection) -> User | None:
        accounts, query, path = self._accounts, request.query_params, request.scope["path"]
        if bearer := bearer_of(request):
            return accounts.holder_of(bearer, "key", "session")
        user = accounts.holder_of(request.cookies.get(COOKIE, ""), "cookie")
        if EMPTY_PAGE.fullmatch(path):
            return user
        user = accounts.holder_of_key_id(query["key"]) if "key" in query else user
        if user and request.scope["method"] == "GET":
            return (
                user if is_equal(query.get("signature", ""), self._signature(user, path)) else None
            )
        return None

    def refusal(self, request: HTTPConnection) -> Response:
        if (path := request.scope["path"]) == "/":
            chat = {"chat": request.query_params["chat"]} if "chat" in request.query_params else {}
            return RedirectResponse(f"{SIGN_IN}?{urlencode(chat)}".rstrip("?"), 303)
        message = "Sign in first."
        if "signature" in request.query_params:
            message = "This link has expired. Reload the page, or ask for the file again."
        elif refusals.is_for_programs(path):
            message = (
                "The API key is missing, wrong or revoked. Send it as `Authorization: Bearer KEY`. "
                "You can make one on the server's page, under Account."
            )
        return refusals.refusal(path, 401, message, {"WWW-Authenticate": "Bearer"})

    def signed(self, user: User, path: str) -> str:
        """A person's link needs their cookie too. That of a program lasts as long as its key."""
        key = {"key": user.key} if user.key else {}
        return f"{path}?{urlencode(key | {'signature': self._signature(user, path)})}"

    def _signature(self, user: User, path: str) -> str:
        return signature_of(f"{user.id} {user.key} {path}", self._secret)
