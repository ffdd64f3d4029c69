"""The settings as keyword arguments, for editors and type checkers. `settings` validates them."""

import os
from collections.abc import Callable, Mapping
from typing import Literal, TypedDict

from interpreter.core.events import CodeEvent
from interpreter.models.custom import Model, checked_model


class SettingsDict(TypedDict, total=False):
    """Every setting. One that is left out, or None, comes from the environment or the file."""

    model: str | Model | None
    """The name of an Ollama model, or a model of your own. Default: the best installed."""
    ollama_host: str | None
    """Where Ollama runs. Default: http://127.0.0.1:11434."""
    allow_cloud: bool | None
    """Permit a model that Ollama forwards to a cloud."""
    context_tokens: int | None
    """The size of the model's window. Default: 8192."""
    instructions: str | None
    """Added to the system prompt."""
    max_steps: int | None
    """The most blocks to run for a question. Default: 8."""
    approve: Callable[[CodeEvent], bool] | None
    """Sees each of the model's blocks, and returns whether to run it."""
    profile: Literal["standard", "strict"] | None
    """A set of values for `timeout`, `memory`, `cpus` and `pids`."""
    timeout: float | None
    """The time limit for a block, in seconds."""
    memory: str | int | None
    """The memory limit, such as "512m" or "4g", or in bytes."""
    cpus: float | None
    """The CPU limit."""
    pids: int | None
    """The limit on processes and threads."""
    image: str | None
    """The sandbox image's name. It is built if it is missing, and never pulled."""
    runtime: str | None
    """A container runtime that the engine knows, such as "crun"."""
    fresh: bool | None
    """Use a new sandbox for each block: files last, and variables do not."""
    full_output: bool | None
    """Keep up to 512 MB of each output stream, rather than 1 MB."""
    pool_size: int | None
    """How many sandboxes to keep started ahead. Default: 2."""
    max_sandboxes: int | None
    """The most sandboxes that this process has at once. Default: 16."""
    idle_timeout: float | None
    """Seconds after which an unused sandbox is released. Default: 1800."""
    data_dir: str | os.PathLike[str] | None
    """Where chats and scores are kept."""


def without_own_model(keywords: Mapping[str, object]) -> Mapping[str, object]:
    """To the settings, a model is only ever a name."""
    is_own = checked_model(keywords.get("model")) is not None
    return {**keywords, "model": None} if is_own else keywords
