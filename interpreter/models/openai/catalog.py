"""Lists a server's models. OpenAI's API gives only their names; some servers add more."""

import re
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import TypeVar

import httpx
from pydantic import AliasPath, BaseModel, Field, ValidationError

from interpreter.models.cloud import is_in_a_cloud
from interpreter.models.connection import ServerError, discover, fetch
from interpreter.models.info import ModelInfo, billions_in

_Form = TypeVar("_Form", bound=BaseModel)
_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|\btts\b", re.IGNORECASE)


class Listed(BaseModel):
    id: str
    owned_by: str | None = None
    # llama.cpp's
    parameters: int | None = Field(None, validation_alias=AliasPath("meta", "n_params"))
    bytes: int | None = Field(None, validation_alias=AliasPath("meta", "size"))
    status: str | None = Field(None, validation_alias=AliasPath("status", "value"))
    modalities: list[str] = Field(
        [], validation_alias=AliasPath("architecture", "input_modalities")
    )
    # vLLM's
    root: str | None = None
    max_model_len: int | None = None

    @property
    def info(self) -> ModelInfo:
        origin = _file_name(self.root or self.id)
        return ModelInfo(
            name=self.id,
            identity=f"{self.root or self.id} {self.parameters} {self.bytes}",
            billions=self.parameters / 1e9 if self.parameters else billions_in(origin),
            longest_window=self.max_model_len,
            usual_window=self.max_model_len,
            vision="image" in self.modalities,
            thinking="levels" if "gpt-oss" in origin.lower() else "unknown",
            has_temperature=True,
            is_loaded=self.status in (None, "loaded", "sleeping"),
            in_cloud=is_in_a_cloud(self.id),
        )


class _Listing(BaseModel):
    data: list[Listed] | None


def listed_models(http: httpx.Client) -> list[Listed]:
    listed = _Listing.model_validate_json(discover(http, "/models")).data or []
    return [model for model in listed if not _NOT_FOR_CHAT.search(_file_name(model.id))]


def stands_for(given: str, listed: str) -> bool:
    """Where the name is a path, its last part will do."""
    name = _file_name(listed).lower()
    return given.lower() in (listed.lower(), name, name.removesuffix(".gguf"))


def beside_the_api(http: httpx.Client, path: str, form: type[_Form]) -> _Form | None:
    """What a server's own API says, which is next to /v1. None from a server that has none."""
    root = str(http.base_url).rstrip("/").removesuffix("/v1")
    try:
        with suppress(ValidationError):
            return form.model_validate_json(fetch(http, root + path))
    except ServerError as error:
        if error.is_loading:
            raise
    return None


def _file_name(name: str) -> str:
    return PureWindowsPath(name).name  # which knows both kinds of slash
