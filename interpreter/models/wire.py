"""Lays messages out as chat APIs take them, and describes the one tool."""

import json
from base64 import b64encode
from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal, NamedTuple

from interpreter.core.messages import Image, Message, Role, Text, ToolCall, ToolResult
from interpreter.models.base import TOOL_NAME, Request
from interpreter.models.info import ModelInfo

TOOL: dict[str, Any] = {
    "type": "function",
    "function": {
        "name": TOOL_NAME,
        "description": "Run a program. Python by default.",
        "parameters": {
            "type": "object",
            "properties": {
                "code": {"type": "string"},
                "language": {"type": "string", "enum": ["python", "javascript", "typescript"]},
            },
            "required": ["code"],
        },
    },
}


class WireMessage(NamedTuple):
    role: Role | Literal["tool"]
    text: str
    images: tuple[Image, ...] = ()
    arguments: dict[str, str] | None = None
    """Those of the call that an assistant's message ends with."""
    call_id: str = ""
    """On a call and on its result."""


def laid_out(request: Request, model: ModelInfo) -> Iterator[WireMessage]:
    """A call is sent as one only together with its result: servers refuse either alone."""
    messages = [
        Message(role, tuple(part for message in same for part in message.parts))
        for role, same in groupby(request.messages, lambda message: message.role)
    ]
    is_native = request.offers_tool and model.renders_calls
    calls, awaits_result = 0, False
    for at, (role, parts) in enumerate(messages):
        if awaits_result:
            yield from _result(Message(role, parts), _call_id(calls))
            awaits_result = False
            continue
        if is_native and (call := _answered_call(messages[at : at + 2])):
            calls, awaits_result = calls + 1, True
            said = Message(role, parts[:-1]).text
            yield WireMessage(role, said, (), _arguments(call), _call_id(calls))
            continue
        if request.offers_tool and model.tags_calls:
            parts = tuple(_tagged(part) if isinstance(part, ToolCall) else part for part in parts)
        images = tuple(part for part in parts if isinstance(part, Image))
        yield WireMessage(role, Message(role, parts).text, images)


def in_base64(image: Image) -> str:
    return b64encode(image.data).decode()


def _result(message: Message, call_id: str) -> Iterator[WireMessage]:
    """Some templates refuse a user's message after a result, but only that takes a picture."""
    yield WireMessage("tool", message.text, call_id=call_id)
    if images := tuple(part for part in message.parts if isinstance(part, Image)):
        yield WireMessage("assistant", "Show me the chart.")
        yield WireMessage("user", "Here it is.", images)


def _answered_call(pair: list[Message]) -> ToolCall | None:
    match [message.parts for message in pair]:
        case [(*_, ToolCall() as call), (ToolResult(), *_)]:
            return call
    return None


def _call_id(number: int) -> str:
    """The same in every request, for the server's cache. Mistral's templates need nine places."""
    return f"call{number:05}"


def _arguments(call: ToolCall) -> dict[str, str]:
    return {"code": call.code} | ({} if call.language == "python" else {"language": call.language})


def _tagged(call: ToolCall) -> Text:
    written = json.dumps({"name": TOOL_NAME, "arguments": _arguments(call)}, ensure_ascii=False)
    return Text(f"<tool_call>\n{written}\n</tool_call>")
