"""What LM Studio says of its models, at /api/v1/models."""

import httpx
from pydantic import AliasPath, BaseModel, Field

from interpreter.models.info import ModelInfo, Thinking, billions_in
from interpreter.models.openai.catalog import beside_the_api


class _Instance(BaseModel):
    id: str
    window: int = Field(validation_alias=AliasPath("config", "context_length"))


class _Model(BaseModel):
    key: str
    size_bytes: int | None = None
    params_string: str | None = None
    loaded_instances: list[_Instance]
    vision: bool = Field(False, validation_alias=AliasPath("capabilities", "vision"))
    tools: bool = Field(False, validation_alias=AliasPath("capabilities", "trained_for_tool_use"))
    reasoning: list[str] = Field(
        [], validation_alias=AliasPath("capabilities", "reasoning", "allowed_options")
    )


class _Listing(BaseModel):
    models: list[_Model]


def described(http: httpx.Client, models: list[ModelInfo]) -> list[ModelInfo]:
    """Any other server's models come back as they are."""
    listing = beside_the_api(http, "/api/v1/models", _Listing)
    known = {
        name: each
        for each in (listing.models if listing else ())
        for name in (each.key, *(instance.id for instance in each.loaded_instances))
    }
    return [_with(known[model.name], model) if model.name in known else model for model in models]


def _with(stated: _Model, model: ModelInfo) -> ModelInfo:
    # A model is often loaded with far less than it was trained for.
    windows = {instance.id: instance.window for instance in stated.loaded_instances}
    window = windows.get(model.name) or min(windows.values(), default=None)
    return model._replace(
        identity=f"{stated.key} {stated.size_bytes}",
        billions=billions_in(stated.params_string or "") or model.billions,
        longest_window=window,
        usual_window=window,
        tools=stated.tools,
        vision=stated.vision,
        thinking=_thinking(stated.reasoning) or model.thinking,
        is_loaded=bool(windows),
    )


def _thinking(options: list[str]) -> Thinking | None:
    if not options:
        return None  # earlier releases say nothing even of a model that thinks
    return "optional" if "off" in options else "levels" if "low" in options else "always"
