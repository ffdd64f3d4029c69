"""How a model's server is reached, and which of its faults are worth another try."""

import json
import re
import ssl
from contextlib import suppress
from functools import cache
from typing import Any

import httpx
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

# On a laptop's CPU, loading a model and reading a long prompt can take many minutes.
PATIENCE_SECONDS = 30 * 60.0
SECONDS_TO_CONNECT = 5
IN_MID_STREAM = -1

_TOO_LONG = re.compile(
    r"exceed.{0,30}context|(longer|greater) than .{0,20}context|maximum (context|model) length"
    r"|context.(length|size|window).{0,12}exceeded|context length of only",
    re.IGNORECASE,
)


class ServerError(Exception):
    """The server's own complaint. It may quote the key, so only `Server.explained` shows it."""

    def __init__(self, body: object, status: int) -> None:
        if isinstance(body, str):
            with suppress(ValueError):  # it is JSON, unless a proxy wrote it
                body = json.loads(body)
        if isinstance(body, dict):
            body = body.get("error") or body
        fields = body if isinstance(body, dict) else {}
        super().__init__(str(fields.get("message") or fields.get("detail") or body or ""))
        self.status = status
        self._kind = f"{fields.get('type')} {fields.get('code')}"

    @property
    def is_an_overflow(self) -> bool:
        """Servers give these any status, and some send them in mid-stream."""
        return bool(_TOO_LONG.search(f"{self._kind}\n{self}"))

    @property
    def is_loading(self) -> bool:
        return self.status == 503 and "loading" in str(self).lower()

    @property
    def is_temporary(self) -> bool:
        is_the_servers = self.status in (IN_MID_STREAM, 429) or self.status >= 500
        return is_the_servers and not (self.is_an_overflow or self.is_loading)


def client_options(patience: float) -> dict[str, Any]:
    """Prompts go to the chosen address only: through no proxy or redirect."""
    return {
        "timeout": (SECONDS_TO_CONNECT, patience, patience, patience),
        "trust_env": False,
        "follow_redirects": False,
        "verify": _trusted_certificates(),
    }


def retry_options(attempts: int) -> dict[str, Any]:
    return {
        "retry": retry_if_exception(_is_temporary),
        "stop": stop_after_attempt(attempts),
        "wait": wait_exponential(multiplier=0.25),
        "reraise": True,
    }


def _is_temporary(error: BaseException) -> bool:
    if isinstance(error, ServerError):
        return error.is_temporary
    return isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError | ConnectionError)


@Retrying(**retry_options(attempts=3)).wraps
def fetch(http: httpx.Client, path: str, body: object = None) -> bytes:
    response = http.request("POST" if body else "GET", path, json=body)
    if not response.is_success:
        raise ServerError(response.text, response.status_code)
    return response.content


def discover(http: httpx.Client, path: str) -> bytes:
    """Fetch what every server of its kind has. A ValueError means that this is something else."""
    try:
        return fetch(http, path)
    except ServerError as error:
        if error.status in (400, 404, 405):
            raise ValueError(f"{path} gave status {error.status}") from None
        raise


@cache
def _trusted_certificates() -> ssl.SSLContext:
    return ssl.create_default_context()
