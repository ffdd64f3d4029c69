"""The folder for Gradio's cache. Its default is one that all the machine's users share."""

from pathlib import Path

import platformdirs

import interpreter
from interpreter.core.version import APP_NAME


def cache_folder() -> Path:
    return platformdirs.user_cache_path(APP_NAME, appauthor=False) / "page"


def make_cache_folder() -> None:
    try:
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise interpreter.InputError(
            f"The chat cannot make its cache folder, {cache_folder()}: {error.strerror}. "
            "Make it writable, or point XDG_CACHE_HOME at a folder that is."
        ) from error
