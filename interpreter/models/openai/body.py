"""Writes a request for a reply, and amends one that the server has refused."""

import json
import re
from typing import Any

from interpreter.models import wire
from interpreter.models.base import TOOL_NAME, Request
from interpreter.models.connection import ServerError
from interpreter.models.info import ModelInfo
from interpreter.models.tuning import Tuning

# Most servers ignore what they do not know. A strict one names it, and we can do without these.
_OPTIONAL = "chat_template_kwargs", "reasoning_effort", "stream_options", "seed", "temperature"


def body_for(model: ModelInfo, request: Request, tuning: Tuning) -> dict[str, Any]:
    body = {
        "model": model.name,
        "messages": [_message(each) for each in wire.laid_out(request, model)],
        "max_tokens": tuning.reply_tokens,
        "seed": tuning.seed,
        "stream_options": {"include_usage": True},
    }
    if tuning.temperature is not None:
        body["temperature"] = tuning.temperature
    if request.offers_tool:
        body["tools"] = [wire.TOOL]
    return body | _thinking(model, tuning.thinking)


def amended(body: dict[str, Any], error: ServerError, tuning: Tuning) -> dict[str, Any] | None:
    """Each amendment can be made only once. None if there is none to make."""
    complaint = str(error)
    if error.is_an_overflow:
        # vLLM counts the longest reply as if it were written already.
        counts_the_reply = re.search(r"max_tokens|completion|output", complaint)
        can_shrink = body.get("max_tokens", 0) > tuning.reply_room
        return body | {"max_tokens": tuning.reply_room} if counts_the_reply and can_shrink else None
    if error.status not in (400, 422):
        return None
    if "max_completion_tokens" in complaint and "max_tokens" in body:
        return {name.replace("max_", "max_completion_"): value for name, value in body.items()}
    refused = {name for name in _OPTIONAL if name in body and name in complaint}
    return {name: value for name, value in body.items() if name not in refused} if refused else None


def _thinking(model: ModelInfo, wanted: bool | None) -> dict[str, Any]:
    """Told not to think, one that always does would send its reasoning as the answer."""
    if wanted is None or model.thinking in ("never", "always"):
        return {}
    if model.thinking == "levels":
        return {"reasoning_effort": "medium" if wanted else "low"}
    # Templates differ in the name of their switch, and some servers heed only the effort.
    switches = {"chat_template_kwargs": {"enable_thinking": wanted, "thinking": wanted}}
    return switches | ({} if wanted else {"reasoning_effort": "none"})


def _message(message: wire.WireMessage) -> dict[str, Any]:
    sent: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.images:
        urls = [f"data:{image.mime};base64,{wire.in_base64(image)}" for image in message.images]
        sent["content"] = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        sent["content"] += [{"type": "text", "text": message.text}] if message.text else []
    if message.arguments:
        arguments = json.dumps(message.arguments, ensure_ascii=False)
        function = {"name": TOOL_NAME, "arguments": arguments}
        sent["tool_calls"] = [{"id": message.call_id, "type": "function", "function": function}]
    if message.role == "tool":
        sent["tool_call_id"] = message.call_id
    return sent
