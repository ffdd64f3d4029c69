"""Keeps proxy variables away from libraries that would use them even for loopback."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_EXEMPT = "no_proxy"  # this spelling wins over the one in capitals


@contextmanager
def without_proxies() -> Iterator[None]:
    """Gradio and Ollama make HTTP clients as they load, and fail to if a SOCKS proxy is set."""
    before = os.environ.get(_EXEMPT)
    os.environ[_EXEMPT] = "*"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_EXEMPT, None)
        else:
            os.environ[_EXEMPT] = before
