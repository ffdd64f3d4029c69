"""Asks Ollama for a reply, and reads its stream."""

import re
from collections import deque
from collections.abc import AsyncIterator
from typing import Any

import httpx
from pydantic import AliasPath, BaseModel, Field, ValidationError

from interpreter.models import connection, wire
from interpreter.models.base import MALFORMED_CALL, TOOL_NAME, End, NativeCall, Request
from interpreter.models.connection import IN_MID_STREAM, ServerError
from interpreter.models.info import ModelInfo
from interpreter.models.stream import Relay
from interpreter.models.tuning import Tuning

# Names and figures have to be copied exactly, which Ollama's own defaults would punish.
_NO_PENALTIES = {"repeat_penalty": 1, "presence_penalty": 0}
# Ollama passes on bare whatever Go's JSON and XML parsers say of a call.
_FROM_A_PARSER = re.compile(
    r"pars\w+ .{0,20}tool call|tool call pars|^(unexpected )?EOF$|^xml\b|XML syntax error"
    r"|^expected element|^json: |^invalid character|^unexpected end of JSON",
    re.IGNORECASE,
)
# Ollama takes about 32 equal tokens for a loop, and hangs up without a word.
_EQUAL_TOKENS = 28
_AVOID_LONG_RUNS = (
    "\n\nDo not repeat a character many times in a row. "
    "Write long numbers with thousands separators."
)


class _Call(BaseModel):
    name: str = Field("", validation_alias=AliasPath("function", "name"))
    arguments: Any = Field(None, validation_alias=AliasPath("function", "arguments"))


class _Part(BaseModel):
    text: str | None = Field(None, validation_alias=AliasPath("message", "content"))
    thinking: str | None = Field(None, validation_alias=AliasPath("message", "thinking"))
    calls: list[_Call] | None = Field(None, validation_alias=AliasPath("message", "tool_calls"))
    error: str | None = None
    done: bool = False
    done_reason: str | None = None
    prompt_eval_count: int | None = None
    eval_count: int | None = None


def launch_options(model: ModelInfo, window: int) -> dict[str, Any]:
    """A request that differs from the last in any of these makes Ollama load the model again."""
    return {
        "model": model.name,
        "keep_alive": "30m",
        # Fail rather than drop messages.
        "truncate": False,
        "shift": False,
        "options": {"num_ctx": window},
    }


def body_for(model: ModelInfo, request: Request, tuning: Tuning) -> dict[str, Any]:
    body = launch_options(model, tuning.window)
    own = model.penalties if tuning.follows_model else ()
    body["options"] |= {name: value for name, value in _NO_PENALTIES.items() if name not in own}
    body["options"] |= {"num_predict": tuning.reply_tokens, "seed": tuning.seed}
    if tuning.temperature is not None:
        body["options"]["temperature"] = tuning.temperature
    if request.offers_tool:
        body["tools"] = [wire.TOOL]
    messages = [_message(each) for each in wire.laid_out(request, model)]
    return body | {"messages": messages, "stream": True, "think": _think(model, tuning.thinking)}


def _think(model: ModelInfo, wanted: bool | None) -> bool | str:
    if model.thinking == "levels":
        return "low" if wanted is False else "medium"
    # Told not to think, one that always does would send its reasoning as the answer.
    return model.thinking == "always" or (model.thinking == "optional" and wanted is not False)


def _message(message: wire.WireMessage) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.images:
        sent["images"] = [wire.in_base64(image) for image in message.images]
    if message.arguments:
        function = {"name": TOOL_NAME, "arguments": message.arguments}
        sent["tool_calls"] = [{"id": message.call_id, "function": function}]
    if message.role == "tool":
        sent |= {"tool_name": TOOL_NAME, "tool_call_id": message.call_id}
    return sent


async def relay_reply(address: str, body: dict[str, Any], relay: Relay) -> None:
    options = connection.client_options(connection.PATIENCE_SECONDS)
    async with httpx.AsyncClient(base_url=address, **options) as http:
        try:
            if await _was_stopped_in_a_run(http, body, relay):
                body["messages"][-1]["content"] += _AVOID_LONG_RUNS
                relay.withdraw()
                await _was_stopped_in_a_run(http, body, relay)
        except ServerError as error:
            if not _FROM_A_PARSER.search(str(error)):
                raise
            relay.finish(MALFORMED_CALL)  # the model's fault: the same request would fail again


async def _was_stopped_in_a_run(
    http: httpx.AsyncClient, body: dict[str, Any], relay: Relay
) -> bool:
    """Relay one response. True if Ollama hung up amid equal tokens, such as the zeros of 10**40."""
    calls: list[NativeCall] = []
    latest = deque[str](maxlen=_EQUAL_TOKENS)
    async with http.stream("POST", "/api/chat", json=body) as response:
        async for part in _parts(response):
            relay.add(thinking := part.thinking or "", text := part.text or "")
            latest.append((thinking + text).strip())
            calls += [NativeCall(call.name, call.arguments) for call in part.calls or ()]
            if part.done:
                tokens = part.prompt_eval_count or 0, part.eval_count or 0
                relay.finish(*calls, End(part.done_reason != "length", tokens))
                return False
    if not calls and len(latest) == _EQUAL_TOKENS and len(set(latest)) == 1:
        return True
    relay.finish(*calls)
    return False


async def _parts(response: httpx.Response) -> AsyncIterator[_Part]:
    if not response.is_success:
        await response.aread()
        raise ServerError(response.text, response.status_code)
    async for line in _lines(response):
        try:
            part = _Part.model_validate_json(line)
        except ValidationError:
            raise ServerError("its reply broke off", IN_MID_STREAM) from None
        if part.error:
            raise ServerError(part.error, IN_MID_STREAM)
        yield part


async def _lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """httpx would also break a line at U+0085 and the like, which JSON allows in a string."""
    rest = b""
    async for piece in response.aiter_bytes():
        *lines, rest = (rest + piece).split(b"\n")
        for line in filter(bytes.strip, lines):
            yield line
    if rest.strip():
        yield rest
