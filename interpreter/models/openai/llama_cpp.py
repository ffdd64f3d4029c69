"""What llama.cpp's server says of its model, at /props."""

import math
import re
from urllib.parse import quote

import httpx
from pydantic import AliasPath, BaseModel, Field

from interpreter.models.info import ModelInfo, Thinking
from interpreter.models.openai.catalog import beside_the_api

# What it uses if neither the model's file nor its command line has one.
_FALLBACK_TEMPERATURE = 0.8
_DEFAULTS = "default_generation_settings"
_SWITCH = re.compile(r"enable_thinking|\bif thinking\b")


class _Properties(BaseModel):
    window: int = Field(gt=0, validation_alias=AliasPath(_DEFAULTS, "n_ctx"))
    temperature: float = Field(
        _FALLBACK_TEMPERATURE, validation_alias=AliasPath(_DEFAULTS, "params", "temperature")
    )
    vision: bool = Field(False, validation_alias=AliasPath("modalities", "vision"))
    chat_template: str = ""
    shows_tools: bool = Field(
        False, validation_alias=AliasPath("chat_template_caps", "supports_tools")
    )
    renders_calls: bool | None = Field(
        None, validation_alias=AliasPath("chat_template_caps", "supports_tool_calls")
    )


def described(http: httpx.Client, model: ModelInfo) -> ModelInfo:
    """A server with several models would load one in order to describe it."""
    path = f"/props?model={quote(model.name, safe='')}"
    if not model.is_loaded or not (stated := beside_the_api(http, path, _Properties)):
        return model
    drops_calls = stated.renders_calls is False
    return model._replace(
        longest_window=stated.window,
        usual_window=stated.window,
        tools=stated.shows_tools and bool(stated.renders_calls),
        renders_calls=not drops_calls,
        tags_calls=drops_calls and "<tool_call>" in stated.chat_template,
        vision=model.vision or stated.vision,
        thinking=_thinking(stated.chat_template),
        has_temperature=not math.isclose(stated.temperature, _FALLBACK_TEMPERATURE, abs_tol=1e-4),
        temperature=stated.temperature,
    )


def _thinking(template: str) -> Thinking:
    if _SWITCH.search(template):
        return "optional"
    if "reasoning_effort" in template:
        return "levels"
    _, opens_a_reply, opening = template.rpartition("add_generation_prompt")
    if opens_a_reply and "<think>" in opening:
        return "always"
    # Its model may start by itself. Or the template only strips another model's thoughts.
    return "unknown" if re.search("think|reasoning", template, re.IGNORECASE) else "never"
