"""Keeps Gradio away from proxies, even for loopback, and from its cache that all users share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

import interpreter
from interpreter.core.version import APP_NAME

_EXEMPT = "no_proxy"  # this spelling wins over the one in capitals


@contextmanager
def without_proxies() -> Iterator[None]:
    """Gradio makes HTTP clients as it loads, and fails to if a SOCKS proxy is set."""
    before = os.environ.get(_EXEMPT)
    os.environ[_EXEMPT] = "*"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_EXEMPT, None)
        else:
            os.environ[_EXEMPT] = before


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
