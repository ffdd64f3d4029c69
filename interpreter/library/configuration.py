"""What the settings say about chats."""

from pathlib import Path
from typing import Any, NamedTuple

from interpreter.core.settings import load_settings
from interpreter.core.transcript import Options


class Configuration(NamedTuple):
    data_dir: Path
    choices: dict[str, Any]
    """Those of a chat's options that a setting gives."""


def configuration(settings: dict[str, Any]) -> Configuration:
    loaded = load_settings(settings)
    given = loaded.model_fields_set & Options.model_fields.keys()
    return Configuration(loaded.data_dir, loaded.model_dump(include=given))
