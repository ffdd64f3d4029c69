"""What Ollama and the OpenAI-compatible servers have in common."""

import html
import ipaddress
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import ClassVar
from urllib.parse import quote, urlsplit

import httpx

from interpreter.core.errors import ModelError
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.models import cloud
from interpreter.models.base import Request, TooLongError
from interpreter.models.connection import ServerError, client_options
from interpreter.models.info import ModelInfo
from interpreter.models.stream import Relay
from interpreter.models.tuning import Tuning

_ABOUT_TOOLS = re.compile(r"\btools\b|\btool.(choice|call)", re.IGNORECASE)
# A shorter key is a placeholder such as "x", which is not to be blanked out inside other words.
_SHORTEST_REAL_KEY = 6


class LoadingError(ModelError):
    """The server will answer once it has loaded its model."""


class Server(ABC):
    title: ClassVar[str]
    """How a sentence about it begins."""
    downloads: ClassVar[bool]
    """Whether `pull` works."""
    # What the user is told when the server cannot be used. {address} is filled in.
    when_down: ClassVar[str]
    when_foreign: ClassVar[str]
    when_refused: ClassVar[str]
    after_a_failure: ClassVar[str]
    for_more_room: ClassVar[str]

    def __init__(self, settings: Settings, address: str, key: str = "") -> None:
        self.settings, self.address, self._key = settings, address, key

    @abstractmethod
    def describe(self) -> str:
        """What it is, in a few words. Like the others here, this raises only ModelError."""

    @abstractmethod
    def models(self) -> list[str]:
        """Those that may be used, the best first."""

    @abstractmethod
    def stands_for(self, given: str, listed: str) -> bool:
        """Whether the name that the user gave means one of `models`."""

    @abstractmethod
    def choose(self) -> ModelInfo:
        """The model that is asked for, or else the best."""

    @abstractmethod
    def load(self, model: ModelInfo) -> None:
        """Return once the model is in memory."""

    @abstractmethod
    def pull(self) -> Generator[NoticeEvent, None, None]:
        """Download the model that is asked for."""

    @abstractmethod
    async def chat(self, model: ModelInfo, request: Request, tuning: Tuning, relay: Relay) -> None:
        """One attempt at a reply. What it raises is for `explained`."""

    def is_in_a_cloud(self, name: str) -> bool:
        """Whether the server is known to pass this model's prompts on."""
        return cloud.is_in_a_cloud(name)

    def advice_on(self, model: ModelInfo) -> str:
        """For a user who has left the choice to us."""
        return ""

    def privacy_warning(self, name: str | None) -> str | None:
        if name and self.is_in_a_cloud(name):
            place = f"the cloud service that runs {name}"
        elif _is_loopback(host := urlsplit(self.address).hostname or ""):
            return None
        else:
            place = host + ("" if self.address.startswith("https:") else ", unencrypted")
        return self.without_key(
            "Your questions, samples of your files and the code's output leave this machine: "
            f"they go to {place}. To keep them here, use a model on this machine."
        )

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._key}"} if self._key else {}

    def without_key(self, text: str) -> str:
        key = self._key
        pattern = "{}" if len(key) >= _SHORTEST_REAL_KEY else r"(?<![\w.]){}(?!\w)"
        for form in {key, json.dumps(key)[1:-1], html.escape(key), quote(key, safe="")} - {""}:
            text = re.sub(pattern.format(re.escape(form)), "***", text)
        return text

    @contextmanager
    def connected(self, patience: float) -> Iterator[httpx.Client]:
        options = client_options(patience)
        with (
            self.explained(),
            httpx.Client(base_url=self.address, headers=self.headers, **options) as http,
        ):
            yield http

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn whatever the client raises into a ModelError with a remedy."""
        try:
            yield
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ServerError, ValueError) as error:
            # A traceback would show the cause, in which the server may have quoted the key.
            raise self._explanation(error) from (None if self._key else error)

    def _explanation(self, error: Exception) -> ModelError:
        address = self.without_key(self.address)
        it = f"{self.title} at {address}"
        cause = self.without_key(str(error)).strip(" .\n")[:300] or "the connection broke"
        match error:
            case httpx.ConnectError() if "SSL" in cause:
                return ModelError(
                    f"{it} cannot be reached securely: {cause}. If it does not use TLS, write "
                    "http://. If its certificate is your own, name that in SSL_CERT_FILE."
                )
            case httpx.ConnectError() | httpx.ConnectTimeout() | ConnectionError():
                return ModelError(self.when_down.format(address=address))
            case httpx.TimeoutException():
                return ModelError(
                    f"{it} has stopped answering. Restart it, or choose a smaller model."
                )
            case ServerError(status=401 | 403):
                return ModelError(self.when_refused.format(address=address))
            case ServerError(is_loading=True):
                return LoadingError(f"{it} is still loading its model. Wait, or look at its log.")
            case ServerError(is_an_overflow=True):
                return TooLongError(
                    "The prompt does not fit the model's context window. Shorten it, start a new "
                    f"conversation, or {self.for_more_room}."
                )
            case ServerError(status=status) if 300 <= status < 400:
                return ModelError(
                    f"{it} redirects to another address, and prompts are not sent on. "
                    "Give the address that it redirects to."
                )
            case ServerError() if _ABOUT_TOOLS.search(cause):
                return ModelError(
                    f"{it} does not take tool calls for this model: {cause}. "
                    "Set strategy to fenced, or turn tool calls on in the server."
                )
            case httpx.TransportError() | ServerError():
                return ModelError(f"{it} failed: {cause}. {self.after_a_failure}")
        return ModelError(self.when_foreign.format(address=address))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
