"""A server with OpenAI's chat API."""

from collections.abc import Generator
from difflib import get_close_matches
from typing import Any

import httpx

from interpreter.core.errors import InputError, ModelError
from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.models import cloud, connection, wire
from interpreter.models.base import Request
from interpreter.models.connection import ServerError
from interpreter.models.info import ModelInfo
from interpreter.models.openai import catalog, llama_cpp, lm_studio
from interpreter.models.openai.body import amended, body_for
from interpreter.models.server import Server
from interpreter.models.stream import Relay
from interpreter.models.tuning import Tuning

_LLAMA_CPP, _VLLM = "llamacpp", "vllm"
_TITLES = {_LLAMA_CPP: "llama.cpp", _VLLM: "vLLM"}


class OpenAIServer(Server):
    title = "The model server"
    downloads = False
    when_down = (
        "No model server is running at {address}. Start it, or correct base_url. "
        "To use Ollama, leave base_url unset."
    )
    when_foreign = (
        "What answers at {address} is not an OpenAI-compatible server. Correct base_url, "
        "which usually ends in /v1."
    )
    when_refused = (
        "The model server at {address} refused the key, or needs one. Set the right one as "
        "api_key: in the settings file, or in the variable INTERPRETER_API_KEY."
    )
    after_a_failure = "Look at its log, or restart it."
    for_more_room = "serve the model with a larger window"

    def __init__(self, settings: Settings) -> None:
        key = settings.api_key.get_secret_value() if settings.api_key else ""
        super().__init__(settings, str(settings.base_url), key)

    def describe(self) -> str:
        with self.connected(10) as http:
            return _TITLES.get(_listing(http)[0], "An OpenAI-compatible server")

    def models(self) -> list[str]:
        with self.connected(10) as http:
            return [model.name for model in self._allowed(_listing(http)[1])]

    def stands_for(self, given: str, listed: str) -> bool:
        return catalog.stands_for(given, listed)

    def choose(self) -> ModelInfo:
        cloud.refuse_cloud_name(self.settings.model or "", self.settings)
        with self.connected(60) as http:
            maker, models = _listing(http)
            model = self._among(self._allowed(models))
            if maker == _VLLM:
                return model._replace(tools=_takes_tools(http, model))
            return llama_cpp.described(http, model)  # a proxy may hide whose server it is

    def load(self, model: ModelInfo) -> None:
        if not model.is_loaded:
            with self.connected(connection.PATIENCE_SECONDS) as http:
                _ask_for_a_token(http, model)

    def pull(self) -> Generator[NoticeEvent, None, None]:
        raise InputError(
            "Only Ollama can be told to download a model, and base_url names another server. "
            "Download it with that server's own tools, or leave base_url unset."
        )

    async def chat(self, model: ModelInfo, request: Request, tuning: Tuning, relay: Relay) -> None:
        # The package takes most of a second to import, and only a reply needs it.
        from interpreter.models.openai.chat import relay_reply  # noqa: PLC0415

        body: dict[str, Any] | None = body_for(model, request, tuning)
        while body:
            relay.rewind()
            try:
                return await relay_reply(self.address, self.headers, body, relay)
            except ServerError as error:
                if not (body := amended(body, error, tuning)):
                    raise
        return None

    def _allowed(self, models: list[ModelInfo]) -> list[ModelInfo]:
        return [model for model in models if self.settings.allow_cloud or not model.in_cloud]

    def _among(self, models: list[ModelInfo]) -> ModelInfo:
        wanted, it = self.settings.model, self.without_key(f"{self.title} at {self.address}")
        if not models:
            raise ModelError(f"{it} has no chat model. Load one in the server.")
        for model in sorted(models, key=lambda model: model.name != wanted):
            if not wanted or self.stands_for(wanted, model.name):
                return model
        names = get_close_matches(str(wanted), [model.name for model in models], n=5, cutoff=0)
        raise ModelError(f"{it} has no model {wanted}. Choose one that it has: {', '.join(names)}.")


def _listing(http: httpx.Client) -> tuple[str, list[ModelInfo]]:
    """Whose server it is, and its chat models, with those that are in memory first."""
    listed = catalog.listed_models(http)
    maker = (listed[0].owned_by or "") if listed else ""
    models = [model.info for model in listed]
    if maker not in _TITLES:
        models = lm_studio.described(http, models)
    return maker, sorted(models, key=lambda model: (model.in_cloud, not model.is_loaded))


def _takes_tools(http: httpx.Client, model: ModelInfo) -> bool:
    """vLLM says that it was started without a parser for calls only by refusing a request."""
    try:
        _ask_for_a_token(http, model, tools=[wire.TOOL])
    except ServerError as error:
        if error.status not in (400, 422):
            raise
        return False
    return True


def _ask_for_a_token(http: httpx.Client, model: ModelInfo, **more: object) -> None:
    body = {"model": model.name, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}
    connection.fetch(http, "/chat/completions", body | more)
