"""What lets a request in. It is all new at each start.

A browser sends a host's cookies to every port, so our cookie must open nothing private. The token
does, and the page keeps it in local storage, which other ports cannot read.
"""

import hmac
import secrets

from starlette.requests import HTTPConnection


class Credentials:
    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(32)
        self._cookie_name, self._cookie = f"code-interpreter-{port}", secrets.token_urlsafe(32)

    @property
    def set_cookie(self) -> str:
        return f"{self._cookie_name}={self._cookie}; Path=/; HttpOnly; SameSite=Lax"

    def signed(self, path: str) -> str:
        """A link to one file, for a picture or a download, which cannot send a header."""
        return f"{path}?signature={self._signature(path)}"

    def admit(self, request: HTTPConnection) -> bool:
        query, path = request.query_params, request.scope["path"]
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if "token" in query:
            return _is_equal(query["token"], self.token)
        if _is_equal(bearer, self.token):
            return True
        is_private = path.startswith("/api/")  # the rest is the empty page, the same for everybody
        is_signed = _is_equal(query.get("signature", ""), self._signature(path))
        has_cookie = _is_equal(request.cookies.get(self._cookie_name, ""), self._cookie)
        return has_cookie and (is_signed or not is_private)

    def _signature(self, path: str) -> str:
        return hmac.new(self.token.encode(), path.encode(), "sha256").hexdigest()


def _is_equal(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(), secret.encode())
