"""Refuses requests that are too many or too large, before anything is spent on them."""

import math
import re
import time
from collections import Counter
from collections.abc import Callable

from limits import RateLimitItem, RateLimitItemPerHour, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from interpreter.chats.accounts import folded_name
from interpreter.core.limits import LARGEST_ATTACHMENT_BYTES, MIB
from interpreter.core.settings import Settings
from interpreter.core.text import readable_size
from interpreter.server.refusals import is_for_programs, refusal

_LARGEST_REQUEST_BYTES, _MOST_SIGNS = 32_000_000, 200_000
_LARGEST_SIGN_IN_BYTES = 16_000
_MOST_AT_ONCE = 64
# A tab asks ten times a second while its chat is at work.
_READING = RateLimitItemPerMinute(6000)
_STOPS_WORK = re.compile(r"/api/chats/\w+/stop|/api/account/sign-out|/v1/responses/\w+/cancel")
_EXPORTS = re.compile(r"/api/chats/\w+/(export|tables)/.*")
_UPLOADS = re.compile(r"/(api/chats/\w+|v1|v1/containers/\w+)/files")

_GUESSES_FROM_ONE_PLACE = RateLimitItemPerMinute(5), RateLimitItemPerHour(20)
_GUESSES_AT_A_NAME = RateLimitItemPerHour(100)
_SIGN_INS_FROM_ONE_PLACE = RateLimitItemPerMinute(120)


class Rates:
    def __init__(self) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def count(self, rate: RateLimitItem, what: str, *who: str) -> None:
        """Raise a 429 for one too many."""
        if not self._limiter.hit(rate, what, *who):
            reset = self._limiter.get_window_stats(rate, what, *who).reset_time
            seconds = max(math.ceil(reset - time.time()), 1)
            message = f"There were too many {what}. Try again in {seconds} s."
            raise HTTPException(429, message, {"Retry-After": str(seconds)})

    def forget(self, rate: RateLimitItem, what: str, *who: str) -> None:
        self._limiter.clear(rate, what, *who)


class Guesses:
    """One address runs out long before a name does, so it cannot lock that person out."""

    _WHAT = "wrong passwords"

    def __init__(self) -> None:
        self._rates = Rates()

    def count(self, name: str, address: str) -> None:
        """Before the password is looked at, or many could be tried at once."""
        self._rates.count(_SIGN_INS_FROM_ONE_PLACE, "tries to sign in", address)
        for rate in _GUESSES_FROM_ONE_PLACE:
            self._rates.count(rate, self._WHAT, address, folded_name(name))
        self._rates.count(_GUESSES_AT_A_NAME, self._WHAT, folded_name(name))

    def forgive(self, name: str, address: str) -> None:
        for rate in _GUESSES_FROM_ONE_PLACE:
            self._rates.forget(rate, self._WHAT, address, folded_name(name))
        self._rates.forget(_GUESSES_AT_A_NAME, self._WHAT, folded_name(name))


class Throttle:
    """It stands behind the guard, which has found the request's user."""

    def __init__(self, app: ASGIApp, settings: Callable[[], Settings]) -> None:
        self._app, self._settings = app, settings
        self._rates, self._under_way = Rates(), Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        user = scope["user"].id if "user" in scope else ""
        try:
            if user:
                self._count(user, scope["method"], scope["path"])
            receive = self._limited(scope, receive)
        except HTTPException as error:
            refused = refusal(scope["path"], error.status_code, error.detail, error.headers)
            return await refused(scope, receive, send)
        self._under_way[user] += 1
        try:
            return await self._app(scope, receive, send)
        finally:
            self._under_way[user] -= 1

    def _count(self, user: str, method: str, path: str) -> None:
        if _STOPS_WORK.fullmatch(path):
            return self._rates.count(_READING, "requests to stop", user)
        if path.startswith("/api/") and method == "GET" and not _EXPORTS.fullmatch(path):
            self._rates.count(_READING, "requests from your open tabs", user)
        elif path.startswith("/api/") or is_for_programs(path):
            most = self._settings().user_requests
            what = f"requests: you may send {most:,} in a minute (user_requests)"
            self._rates.count(RateLimitItemPerMinute(most), what, user)
        else:
            return None  # a browser fetches the empty page's many parts all at once
        if self._under_way[user] >= _MOST_AT_ONCE:
            message = f"You have {_MOST_AT_ONCE} requests under way. Wait for some of them."
            raise HTTPException(429, message, {"Retry-After": "1"})
        return None

    def _limited(self, scope: Scope, receive: Receive) -> Receive:
        if "user" not in scope:
            return _within(_LARGEST_SIGN_IN_BYTES, scope, receive)
        if _is_an_upload(scope):
            largest = self._settings().scratch or LARGEST_ATTACHMENT_BYTES
            return _within(largest + MIB, scope, receive)
        return _quick_to_parse(_within(_LARGEST_REQUEST_BYTES, scope, receive))


def _is_an_upload(scope: Scope) -> bool:
    """The page sends a file as it is, and a program in a form."""
    is_a_form = Headers(scope=scope).get("content-type", "").startswith("multipart/")
    return bool(_UPLOADS.fullmatch(scope["path"])) and (
        is_a_form or scope["path"].startswith("/api/")
    )


def _within(most: int, scope: Scope, receive: Receive) -> Receive:
    """Starlette's own limit names no size when it refuses, and has no shape that clients read."""
    remedy = "Send less. A large file goes by itself, as an upload."
    too_large = HTTPException(413, f"This request may have {readable_size(most)}. {remedy}")
    if int(Headers(scope=scope).get("content-length", 0)) > most:
        raise too_large
    return _counting(receive, len, most, too_large)


def _quick_to_parse(receive: Receive) -> Receive:
    """Millions of empty lists fit within the size, and would hold up everybody for seconds."""
    message = f"This request has over {_MOST_SIGNS:,} commas and brackets. Upload data as a file."
    return _counting(
        receive, lambda body: sum(map(body.count, b",[{")), _MOST_SIGNS, HTTPException(413, message)
    )


def _counting(
    receive: Receive, count: Callable[[bytes], int], most: int, error: Exception
) -> Receive:
    total = 0

    async def counting() -> Message:
        nonlocal total
        message = await receive()
        if (total := total + count(message.get("body", b""))) > most:
            raise error
        return message

    return counting
