"""Chooses among the installed models."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

import httpx
from pydantic import AliasPath, BaseModel, Field
from tenacity import Retrying

from interpreter.core.errors import MissingModelError, ModelError
from interpreter.core.settings import Settings
from interpreter.models.ollama.connection import ServerError, connected, retry_options

DEFAULT_MODEL = "qwen3.5:4b"
DEFAULT_MODEL_SIZE = "about 3.4 GB"
SMALL_BELOW_BILLIONS = 3
_TOO_SLOW_ABOVE_BILLIONS = 35
_GOOD_AT_CODE = re.compile(r"qwen3|qwen2\.5-coder|gpt-oss")
_NOT_TUNED_FOR_CHAT = re.compile(r":(.*-)?(base|text)\b")


class Choice(NamedTuple):
    name: str
    billions: float | None
    context_tokens: int | None
    family: str
    in_cloud: bool
    digest: str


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
        size = re.fullmatch(r"(\d+(?:\.\d+)?)([MBT])", self.size)
        return float(size[1]) * {"M": 1e-3, "B": 1, "T": 1e3}[size[2]] if size else None


class _Listing(BaseModel):
    models: list[_Installed]


class _Description(BaseModel):
    remote_host: str = ""
    capabilities: list[str] = ["completion"]
    model_info: dict[str, Any] | None = None

    @property
    def context_tokens(self) -> int | None:
        info = self.model_info or {}
        length = info.get(f"{info.get('general.architecture')}.context_length")
        return length if isinstance(length, int) else None


# Ollama reads a model's file to describe it, and the chat page lists the models every few seconds.
_described: dict[tuple[str, str, str], _Description] = {}


def choose(settings: Settings) -> Choice:
    """The model that is asked for, or else the best local chat model."""
    with connected(settings.ollama_host, 60) as http:
        installed = _installed(http)
        if settings.model:
            model = _find(settings.model, installed, settings)
            description = _describe(http, model)
            if description.remote_host:
                _refuse_cloud(model.name, settings)
            if "completion" not in description.capabilities:
                raise ModelError(
                    f"The model {model.name} cannot chat. Choose one such as {DEFAULT_MODEL}."
                )
        else:
            model, description = _best(http, installed)
    in_cloud = model.is_in_cloud or bool(description.remote_host)
    window, family = description.context_tokens, model.family
    return Choice(model.name, model.billions, window, family, in_cloud, model.digest)


def chat_models(settings: Settings) -> list[str]:
    """Those that may be used, the best first."""
    with connected(settings.ollama_host, 10) as http:
        installed = _installed(http)
        local = [model.name for model, _ in _local_chat_models(http, installed)]
    in_cloud = [model.name for model in installed if model.is_in_cloud and settings.allow_cloud]
    return local + in_cloud


def is_in_a_cloud(name: str) -> bool:
    return bool(re.search(r":(.*-)?cloud$", name, re.IGNORECASE))


def stands_for(given: str, installed: str) -> bool:
    return installed.lower() in (given.lower(), f"{given.lower()}:latest")


def refuse_cloud_name(name: str, settings: Settings) -> None:
    if is_in_a_cloud(name):
        _refuse_cloud(name, settings)


def _installed(http: httpx.Client) -> list[_Installed]:
    return _Listing.model_validate_json(_fetch(http, "GET", "/api/tags")).models


def _find(name: str, installed: list[_Installed], settings: Settings) -> _Installed:
    refuse_cloud_name(name, settings)
    for model in installed:
        if stands_for(name, model.name):
            if model.remote_host:
                _refuse_cloud(name, settings)
            return model
    if is_in_a_cloud(name):
        return _Installed(name=name)  # these need no download
    nearest = ", ".join(get_close_matches(name, [model.name for model in installed], n=5, cutoff=0))
    raise MissingModelError(
        f"The model {name} is not installed. Download it with `code-interpreter pull {name}`"
        + (f", or choose one that is: {nearest}." if nearest else "."),
        model=name,
    )


def _best(http: httpx.Client, installed: list[_Installed]) -> tuple[_Installed, _Description]:
    if best := next(_local_chat_models(http, installed), None):
        return best
    raise MissingModelError(
        f"No local chat model is installed. Download {DEFAULT_MODEL} ({DEFAULT_MODEL_SIZE}) "
        "with `code-interpreter pull`.",
        model=DEFAULT_MODEL,
    )


def _local_chat_models(
    http: httpx.Client, installed: list[_Installed]
) -> Iterator[tuple[_Installed, _Description]]:
    for model in sorted(installed, key=_merit, reverse=True):
        if model.is_in_cloud:
            continue
        try:
            description = _describe(http, model)
        except ServerError:
            continue  # one damaged model must not hide the others
        if "completion" in description.capabilities and not description.remote_host:
            yield model, description


def _merit(model: _Installed) -> tuple[bool, bool, bool, bool, float]:
    billions = model.billions or 0
    quick_enough = billions <= _TOO_SLOW_ABOVE_BILLIONS
    return (
        not _NOT_TUNED_FOR_CHAT.search(model.name),
        billions >= SMALL_BELOW_BILLIONS,
        quick_enough,
        bool(_GOOD_AT_CODE.search(model.name)),
        billions if quick_enough else -billions,
    )


def _refuse_cloud(name: str, settings: Settings) -> None:
    if not settings.allow_cloud:
        raise ModelError(
            f"Ollama would send your prompts for {name} to a cloud service. Choose a local model, "
            "or opt in with allow_cloud=True, --allow-cloud or INTERPRETER_ALLOW_CLOUD=true."
        )


def _describe(http: httpx.Client, model: _Installed) -> _Description:
    key = str(http.base_url), model.name, model.digest
    if not model.digest or key not in _described:
        shown = _fetch(http, "POST", "/api/show", model.name)
        _described[key] = _Description.model_validate_json(shown)
    return _described[key]


@Retrying(**retry_options(attempts=3)).wraps
def _fetch(http: httpx.Client, method: str, path: str, model: str | None = None) -> bytes:
    response = http.request(method, path, json={"model": model} if model else None)
    if response.is_error and (model or response.is_server_error):
        raise ServerError(response.text, response.status_code)
    return response.raise_for_status().content
