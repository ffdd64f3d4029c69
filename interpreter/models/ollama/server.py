"""Ollama, by its own API. Its OpenAI-compatible one cannot set the window, and drops messages."""

from collections.abc import Generator

from pydantic import BaseModel

from interpreter.core.events import NoticeEvent
from interpreter.core.settings import Settings
from interpreter.models import connection
from interpreter.models.base import Request
from interpreter.models.info import ModelInfo
from interpreter.models.ollama import catalog, chat
from interpreter.models.ollama.pull import pull
from interpreter.models.server import Server
from interpreter.models.stream import Relay
from interpreter.models.tuning import Tuning, capabilities_of


class _Version(BaseModel):
    version: str


class OllamaServer(Server):
    title = "Ollama"
    downloads = True
    when_down = (
        "Ollama is not running at {address}. Start it (`ollama serve`, or open the Ollama app), "
        "install it from https://ollama.com/download, or set OLLAMA_HOST to where it runs."
    )
    when_foreign = (
        "What answers at {address} is not Ollama. Set OLLAMA_HOST to where Ollama runs, or "
        "base_url for an OpenAI-compatible server."
    )
    when_refused = (
        "Ollama at {address} wants you to sign in. For a cloud model, run `ollama signin`. "
        "For a server that needs a key, set base_url and api_key."
    )
    after_a_failure = (
        "Check that the model is installed (`ollama list`) and fits in memory, lower "
        "context_tokens, or restart Ollama."
    )
    for_more_room = "raise context_tokens"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, settings.ollama_host)
        self._in_cloud: dict[str, bool] = {}

    def describe(self) -> str:
        with self.connected(10) as http:
            stated = _Version.model_validate_json(connection.discover(http, "/api/version"))
        return f"Ollama {stated.version[:40]}"

    def models(self) -> list[str]:
        with self.connected(10) as http:
            self._in_cloud = catalog.chat_models(http, self.settings)
        return list(self._in_cloud)

    def stands_for(self, given: str, listed: str) -> bool:
        return catalog.stands_for(given, listed)

    def choose(self) -> ModelInfo:
        with self.connected(60) as http:
            model = catalog.choose(http, self.settings)
        self._in_cloud[model.name] = model.in_cloud
        return model

    def load(self, model: ModelInfo) -> None:
        if not model.in_cloud:
            launch = chat.launch_options(model, capabilities_of(model, self.settings).window)
            with self.connected(connection.PATIENCE_SECONDS) as http:
                connection.fetch(http, "/api/generate", launch | {"stream": False})

    def pull(self) -> Generator[NoticeEvent, None, None]:
        with self.connected(connection.PATIENCE_SECONDS) as http:
            yield from pull(http, self.settings)

    async def chat(self, model: ModelInfo, request: Request, tuning: Tuning, relay: Relay) -> None:
        await chat.relay_reply(self.address, chat.body_for(model, request, tuning), relay)

    def is_in_a_cloud(self, name: str) -> bool:
        return self._in_cloud.get(name) or super().is_in_a_cloud(name)

    def advice_on(self, model: ModelInfo) -> str:
        if not model.billions or model.billions >= catalog.SMALL_BELOW_BILLIONS:
            return ""
        return (
            "It is a small model and often wrong;"
            f" `code-interpreter pull` downloads {catalog.DEFAULT_MODEL}, a larger one."
        )
