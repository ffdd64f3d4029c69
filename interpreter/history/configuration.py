"""What the settings say about chats."""

from pathlib import Path
from typing import Any, NamedTuple

from interpreter.api import load
from interpreter.history.records import Options


class Configuration(NamedTuple):
    data_dir: Path
    options: Options


def configuration(settings: dict[str, Any]) -> Configuration:
    loaded = load(settings)
    return Configuration(loaded.data_dir, Options(model=loaded.model, profile=loaded.profile))
