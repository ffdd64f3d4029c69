"""Chooses among Ollama, an OpenAI-compatible server and a caller's own model."""

# Each is imported when it is chosen, to keep `import interpreter` light.
# ruff: noqa: PLC0415

from typing import TYPE_CHECKING

from interpreter.core.settings import Settings
from interpreter.models.base import Driver
from interpreter.models.custom import CustomDriver, Model
from interpreter.models.info import ModelInfo

if TYPE_CHECKING:
    from interpreter.models.server import Server


def server_for(settings: Settings) -> "Server":
    if settings.base_url:
        from interpreter.models.openai.server import OpenAIServer

        return OpenAIServer(settings)
    from interpreter.models.ollama.server import OllamaServer

    return OllamaServer(settings)


def driver_for(settings: Settings, custom: Model | None = None, warns: bool = True) -> Driver:
    """`warns` is whether it says, when first prepared, that prompts leave this machine."""
    if custom is not None:
        return CustomDriver(custom, settings.context_tokens)
    from interpreter.models.driver import ServerDriver

    return ServerDriver(server_for(settings), warns)


def chosen_model(settings: Settings) -> ModelInfo:
    """The one that a question would go to, with its `name` and `identity`."""
    from interpreter.models.driver import ServerDriver

    return ServerDriver(server_for(settings)).ready_model()


def load_model(settings: Settings) -> None:
    server_for(settings).load(chosen_model(settings))
