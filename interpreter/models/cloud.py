"""Ollama forwards some models to its cloud, by either of its APIs. That needs an opt-in."""

import re

from interpreter.core.errors import ModelError
from interpreter.core.settings import Settings


def is_in_a_cloud(name: str) -> bool:
    return bool(re.search(r":(.*-)?cloud$", name, re.IGNORECASE))


def refuse_cloud_name(name: str, settings: Settings) -> None:
    if is_in_a_cloud(name):
        refuse_cloud(name, settings)


def refuse_cloud(name: str, settings: Settings) -> None:
    if not settings.allow_cloud:
        raise ModelError(
            f"Ollama would send your prompts for {name} to a cloud service. Choose a local model, "
            "or opt in with allow_cloud=True, --allow-cloud or INTERPRETER_ALLOW_CLOUD=true."
        )
