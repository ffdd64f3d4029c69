"""Chooses among the installed models."""

import re
from difflib import get_close_matches

import httpx
from pydantic import AliasPath, BaseModel, Field

from interpreter.core.errors import MissingModelError, ModelError
from interpreter.core.settings import Settings
from interpreter.models.cloud import is_in_a_cloud, refuse_cloud, refuse_cloud_name
from interpreter.models.connection import ServerError, discover, fetch
from interpreter.models.info import ModelInfo, billions_in
from interpreter.models.ollama.description import Description

DEFAULT_MODEL = "qwen3.5:4b"
DEFAULT_MODEL_SIZE = "about 3.4 GB"
SMALL_BELOW_BILLIONS = 3
_TOO_SLOW_ABOVE_BILLIONS = 35
# Its cache takes about 2 GB for a model of 4B to 8B, which a laptop can bear.
_USUAL_WINDOW = 16_384
_GOOD_AT_CODE = re.compile(r"qwen3|qwen2\.5-coder|gpt-oss")
_NOT_TUNED_FOR_CHAT = re.compile(r":(.*-)?(base|text)\b")


class _Installed(BaseModel):
    name: str
    digest: str = ""
    remote_host: str = ""
    family: str = Field("", validation_alias=AliasPath("details", "family"))
    size: str = Field("", validation_alias=AliasPath("details", "parameter_size"))

    @property
    def is_in_cloud(self) -> bool:
        return bool(self.remote_host) or is_in_a_cloud(self.name)

    @property
    def billions(self) -> float | None:
        return billions_in(self.size)


class _Listing(BaseModel):
    models: list[_Installed]


# Ollama reads a model's file to describe it, and the chat page lists the models every few seconds.
_described: dict[tuple[str, str, str], Description] = {}


def choose(http: httpx.Client, settings: Settings) -> ModelInfo:
    """The model that is asked for, or else the best local chat model."""
    installed = _installed(http)
    if not settings.model:
        return _best(http, installed)
    model = _find(settings.model, installed, settings)
    description = _describe(http, model)
    if description.remote_host:
        refuse_cloud(model.name, settings)
    if "completion" not in description.capabilities:
        raise ModelError(f"The model {model.name} cannot chat. Choose one such as {DEFAULT_MODEL}.")
    return _info(model, description)


def chat_models(http: httpx.Client, settings: Settings) -> dict[str, bool]:
    """Those that may be used, the best first, and whether each is in a cloud."""
    installed = _installed(http)
    local = {model.name: False for model in _local_chat_models(http, installed)}
    return local | {m.name: True for m in installed if m.is_in_cloud and settings.allow_cloud}


def stands_for(given: str, installed: str) -> bool:
    return installed.lower() in (given.lower(), f"{given.lower()}:latest")


def _installed(http: httpx.Client) -> list[_Installed]:
    return _Listing.model_validate_json(discover(http, "/api/tags")).models


def _find(name: str, installed: list[_Installed], settings: Settings) -> _Installed:
    refuse_cloud_name(name, settings)
    for model in installed:
        if stands_for(name, model.name):
            if model.remote_host:
                refuse_cloud(name, settings)
            return model
    if is_in_a_cloud(name):
        return _Installed(name=name)  # these need no download
    nearest = ", ".join(get_close_matches(name, [model.name for model in installed], n=5, cutoff=0))
    raise MissingModelError(
        f"The model {name} is not installed. Download it with `code-interpreter pull {name}`"
        + (f", or choose one that is: {nearest}." if nearest else "."),
        model=name,
    )


def _best(http: httpx.Client, installed: list[_Installed]) -> ModelInfo:
    if usable := _local_chat_models(http, installed):
        return usable[0]
    raise MissingModelError(
        f"No local chat model is installed. Download {DEFAULT_MODEL} ({DEFAULT_MODEL_SIZE}) "
        "with `code-interpreter pull`.",
        model=DEFAULT_MODEL,
    )


def _local_chat_models(http: httpx.Client, installed: list[_Installed]) -> list[ModelInfo]:
    usable = []
    for model in [model for model in installed if not model.is_in_cloud]:
        try:
            description = _describe(http, model)
        except ServerError:
            continue  # one damaged model must not hide the others
        if "completion" in description.capabilities and not description.remote_host:
            usable.append(_info(model, description))
    return sorted(usable, key=_merit, reverse=True)


def _info(model: _Installed, description: Description) -> ModelInfo:
    stated = description.stated
    return ModelInfo(
        name=model.name,
        identity=model.digest,
        billions=model.billions,
        longest_window=description.context_tokens,
        usual_window=_USUAL_WINDOW,
        tools="tools" in description.capabilities,
        vision="vision" in description.capabilities,
        thinking="levels" if model.family == "gptoss" else description.thinking,
        has_temperature="temperature" in stated,
        temperature=stated.get("temperature"),
        penalties=tuple(name for name in stated if name.endswith("_penalty")),
        in_cloud=model.is_in_cloud or bool(description.remote_host),
    )


def _merit(model: ModelInfo) -> tuple[bool, bool, bool, bool, float]:
    billions = model.billions or 0
    quick_enough = billions <= _TOO_SLOW_ABOVE_BILLIONS
    return (
        not _NOT_TUNED_FOR_CHAT.search(model.name),
        billions >= SMALL_BELOW_BILLIONS,
        quick_enough,
        # One that cannot stop thinking takes minutes over each step.
        bool(_GOOD_AT_CODE.search(model.name)) and model.thinking != "always",
        billions if quick_enough else -billions,
    )


def _describe(http: httpx.Client, model: _Installed) -> Description:
    key = str(http.base_url), model.name, model.digest
    if not model.digest or key not in _described:
        shown = fetch(http, "/api/show", {"model": model.name})
        _described[key] = Description.model_validate_json(shown)
    return _described[key]
