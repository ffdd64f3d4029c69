"""Streams a reply through the `openai` package."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx
import openai
from pydantic import AliasPath, BaseModel, Field

from interpreter.core.text import encodable
from interpreter.models import connection
from interpreter.models.base import MALFORMED_CALL, End, NativeCall
from interpreter.models.connection import IN_MID_STREAM, ServerError
from interpreter.models.stream import Relay

_NEEDED_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length"}
_FROM_A_PARSER = re.compile(
    r"pars\w+ .{0,20}(tool call|input at pos)|tool call pars|Invalid diff"
    r"|output that does not match the expected",
    re.IGNORECASE,
)


class _Fragment(BaseModel):
    index: int | None = None
    name: str | None = Field(None, validation_alias=AliasPath("function", "name"))
    arguments: Any = Field(None, validation_alias=AliasPath("function", "arguments"))


class _Delta(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Fragment] | None = None


class _Part(BaseModel):
    """The package's own types have no reasoning, and are not checked."""

    delta: _Delta | None = Field(None, validation_alias=AliasPath("choices", 0, "delta"))
    ending: str | None = Field(None, validation_alias=AliasPath("choices", 0, "finish_reason"))
    read: int | None = Field(None, validation_alias=AliasPath("usage", "prompt_tokens"))
    written: int | None = Field(None, validation_alias=AliasPath("usage", "completion_tokens"))


@dataclass
class _Call:
    name: str = ""
    arguments: str = ""

    def add(self, fragment: _Fragment) -> None:
        self.name += fragment.name or ""
        more = fragment.arguments or ""
        self.arguments += more if isinstance(more, str) else json.dumps(more)

    def parsed(self) -> NativeCall:
        try:  # models leave line breaks in strings
            return NativeCall(self.name, json.loads(self.arguments, strict=False))
        except (ValueError, RecursionError):
            return MALFORMED_CALL


async def relay_reply(
    address: str, headers: dict[str, str], body: dict[str, Any], relay: Relay
) -> None:
    try:
        with _as_our_errors():
            async with (
                _client(address, headers) as client,
                await client.post(
                    "/chat/completions",
                    body=body | {"stream": True},
                    cast_to=object,
                    stream=True,
                    stream_cls=openai.AsyncStream[object],
                ) as stream,
            ):
                await _pass_on(stream, relay)
    except ServerError as error:
        if not _FROM_A_PARSER.search(str(error)):
            raise
        relay.finish(MALFORMED_CALL)  # the model's fault: the same request would fail again


async def _pass_on(stream: openai.AsyncStream[object], relay: Relay) -> None:
    calls, ending, tokens = defaultdict[int, _Call](_Call), None, None
    async for event in stream:
        part = _Part.model_validate(event)
        delta = part.delta or _Delta()
        thinking = delta.reasoning or delta.reasoning_content or ""
        relay.add(encodable(thinking), encodable(delta.content or ""))
        for at, fragment in enumerate(delta.tool_calls or ()):
            calls[at if fragment.index is None else fragment.index].add(fragment)
        ending = part.ending or ending
        tokens = (part.read, part.written or 0) if part.read else tokens
    if ending in (None, "error", "abort"):
        raise ServerError("its reply broke off", IN_MID_STREAM)
    is_complete = ending in ("stop", "tool_calls", "eos", "function_call")
    whole = [call.parsed() for call in calls.values()] if is_complete else []
    relay.finish(*whole, End(is_complete, tokens))


def _client(address: str, headers: dict[str, str]) -> openai.AsyncOpenAI:
    async def send_only_ours(request: Any) -> None:
        """The package adds headers from OPENAI_* variables, which are meant for OpenAI."""
        for name in set(request.headers) - _NEEDED_HEADERS:
            del request.headers[name]
        request.headers.update({"User-Agent": "local-code-interpreter", **headers})

    options = connection.client_options(connection.PATIENCE_SECONDS)
    return openai.AsyncOpenAI(
        base_url=address,
        api_key="unused",
        max_retries=0,
        timeout=openai.Timeout(options["timeout"]),
        http_client=openai.DefaultAsyncHttpxClient(
            event_hooks={"request": [send_only_ours]}, **options
        ),
    )


@contextmanager
def _as_our_errors() -> Iterator[None]:
    """As the rest of our requests would raise them."""
    try:
        yield
    except openai.APIStatusError as error:
        raise ServerError(error.body, error.status_code) from None
    except openai.APIConnectionError as error:
        cause = error.__cause__
        kind = getattr(httpx, type(cause).__name__, httpx.NetworkError)  # its client is a fork
        raise kind(str(cause or "")) from None
    except openai.APIError as error:
        raise ServerError(error.body, IN_MID_STREAM) from None
    except ValueError:
        raise ServerError("its reply broke off", IN_MID_STREAM) from None
