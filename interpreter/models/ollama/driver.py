"""A model served by Ollama."""

import re
import threading
from collections.abc import AsyncIterator, Callable, Generator, Iterator, Sequence
from functools import partial
from typing import Any

import httpx
from tenacity import AsyncRetrying

from interpreter.core import cpu_usage
from interpreter.core.events import NoticeEvent
from interpreter.core.messages import Message
from interpreter.core.settings import Settings
from interpreter.core.threads import unless_given_up
from interpreter.models.base import (
    DEFAULT_WINDOW,
    Capabilities,
    Chunk,
    NativeCall,
    Request,
    TooLongError,
    room_for_a_prompt,
)
from interpreter.models.ollama import catalog, connection
from interpreter.models.ollama.connection import ServerError
from interpreter.models.ollama.stream import Part, Relay, stream_from

# Without a limit, Ollama lets a looping model write ten times its context.
_LONGEST_REPLY_TOKENS = 2048
_KEEP_ALIVE = "30m"
_WARMTH_A_RETRY, _WARMEST = 0.4, 0.9
_BAD_TOOL_CALL = re.compile(r"pars\w+ tool call|tool call pars|XML syntax error", re.IGNORECASE)
_TOO_LONG = re.compile(r"exceeds? .{0,30}context|longer than .{0,20}context", re.IGNORECASE)


class OllamaDriver:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._is_announced = bool(settings.model)
        self._choice: catalog.Choice | None = None

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        if not (choice := self._choose(cancel)) or self._is_announced:
            return
        self._is_announced = True
        text = f"Using {choice.name}."
        if choice.billions and choice.billions < catalog.SMALL_BELOW_BILLIONS:
            text += (
                " It is a small model and often wrong;"
                f" `code-interpreter pull` downloads {catalog.DEFAULT_MODEL}, a larger one."
            )
        yield NoticeEvent(text=text)

    @property
    def name(self) -> str | None:
        return self._choice.name if self._choice else self._settings.model

    @property
    def capabilities(self) -> Capabilities:
        billions = self._choice and self._choice.billions
        return Capabilities(self._window, room_for_a_prompt(self._window), billions=billions)

    def reply(self, asked: Request, cancel: threading.Event) -> Generator[Chunk, None, None]:
        if choice := self._choose(cancel):
            request = self._request(choice, asked.messages, asked.retry)
            with connection.explained(self._settings.ollama_host):
                yield from stream_from(partial(self._chat, request), cancel)

    def load(self) -> None:
        """A request with no prompt. With another window, the first question would load it again."""
        self._choice = self._choice or catalog.choose(self._settings)
        if self._choice.in_cloud:
            return
        request = {"model": self._choice.name, "stream": False, "keep_alive": _KEEP_ALIVE}
        with connection.connected(self._settings.ollama_host, connection.PATIENCE_SECONDS) as http:
            response = http.post(
                "/api/generate", json=request | {"options": {"num_ctx": self._window}}
            )
            if not response.is_success:
                raise ServerError(response.text, response.status_code)

    def _choose(self, cancel: threading.Event) -> catalog.Choice | None:
        choose = partial(catalog.choose, self._settings)
        self._choice = self._choice or unless_given_up(choose, cancel.is_set)
        return self._choice

    @property
    def _window(self) -> int:
        """Once a model is chosen it never changes, since Ollama would load the model again."""
        wanted = self._settings.context_tokens or DEFAULT_WINDOW
        return min(wanted, (self._choice and self._choice.context_tokens) or wanted)

    def _request(
        self, choice: catalog.Choice, messages: Sequence[Message], retry: int
    ) -> dict[str, Any]:
        return {
            "model": choice.name,
            "messages": [message.as_dict() for message in messages],
            "stream": True,
            "think": "low" if choice.family == "gptoss" else False,  # it has no "off"
            "keep_alive": _KEEP_ALIVE,
            # Fail rather than drop messages.
            "truncate": False,
            "shift": False,
            "options": {
                "num_ctx": self._window,
                "num_predict": min(_LONGEST_REPLY_TOKENS, self._window // 2),
                "temperature": min(retry * _WARMTH_A_RETRY, _WARMEST),
                "seed": retry,
                # Names and figures have to be copied exactly, which these would punish.
                "repeat_penalty": 1,
                "presence_penalty": 0,
            },
        }

    async def _chat(self, request: dict[str, Any], emit: Callable[[Chunk], None]) -> None:
        relay, host = Relay(emit), self._settings.ollama_host
        async with httpx.AsyncClient(
            base_url=host, **connection.client_options(connection.PATIENCE_SECONDS)
        ) as http:
            async for attempt in AsyncRetrying(**connection.retry_options(attempts=4)):
                with attempt, cpu_usage.using(cpu_usage.ALL_CORES):
                    relay.rewind()
                    async with http.stream("POST", "/api/chat", json=request) as response:
                        await _pass_on(response, relay)


async def _pass_on(response: httpx.Response, relay: Relay) -> None:
    if not response.is_success:
        await response.aread()
        return _fail(ServerError(response.text, response.status_code), relay)
    async for line in _lines(response):
        part = Part.model_validate_json(line)
        if part.error:
            return _fail(ServerError(part.error, -1), relay)
        relay.add(part)
    return None


async def _lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """httpx would also break a line at U+0085 and the like, which JSON allows in a string."""
    rest = b""
    async for piece in response.aiter_bytes():
        *lines, rest = (rest + piece).split(b"\n")
        for line in filter(bytes.strip, lines):
            yield line
    if rest.strip():
        yield rest


def _fail(error: ServerError, relay: Relay) -> None:
    if _BAD_TOOL_CALL.search(str(error)):  # the model's fault, so the same request would fail again
        return relay.emit(NativeCall("", None))
    if _TOO_LONG.search(str(error)):
        raise TooLongError(
            "The prompt does not fit the model's context window. Shorten it, start a new "
            "conversation, or raise context_tokens."
        )
    raise error
