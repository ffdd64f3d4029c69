"""How Ollama is reached, which of its faults are worth another try, and what the rest mean."""

import json
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import httpx
from tenacity import retry_if_exception, stop_after_attempt, wait_exponential

from interpreter.core.errors import ModelError

# On a laptop's CPU, loading a model and reading a long prompt can take many minutes.
PATIENCE_SECONDS = 30 * 60.0


class ServerError(Exception):
    """Ollama's own complaint. Its status is -1 if it came in mid-stream."""

    def __init__(self, message: str, status: int) -> None:
        with suppress(ValueError, LookupError, TypeError):  # it is JSON, unless a proxy wrote it
            message = str(json.loads(message)["error"])
        super().__init__(message)
        self.status = status


def client_options(patience: float) -> dict[str, Any]:
    """Prompts go to the chosen address only: through no proxy or redirect."""
    return {
        "timeout": httpx.Timeout(patience, connect=5),
        "trust_env": False,
        "follow_redirects": False,
        "verify": _trusted_certificates(),
    }


def retry_options(attempts: int) -> dict[str, Any]:
    return {
        "retry": retry_if_exception(_is_temporary),
        "stop": stop_after_attempt(attempts),
        "wait": wait_exponential(multiplier=0.25),
        "reraise": True,
    }


@contextmanager
def connected(host: str, patience: float) -> Iterator[httpx.Client]:
    with explained(host), httpx.Client(base_url=host, **client_options(patience)) as http:
        yield http


@contextmanager
def explained(host: str) -> Iterator[None]:
    """Turn whatever the client raises into a ModelError with a remedy."""
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout, ConnectionError) as error:
        raise ModelError(
            f"Ollama is not running at {host}. Start it (`ollama serve`, or open the Ollama app), "
            "install it from https://ollama.com/download, or set OLLAMA_HOST to where it runs."
        ) from error
    except httpx.TimeoutException as error:
        raise ModelError(
            f"Ollama at {host} has stopped answering. Restart it, or choose a smaller model."
        ) from error
    except (httpx.TransportError, ServerError) as error:
        cause = str(error).strip(" .\n")[:300] or "the connection broke"
        raise ModelError(
            f"Ollama at {host} failed: {cause}. Check that the model is installed (`ollama list`) "
            "and fits in memory, or restart Ollama."
        ) from error
    except (httpx.HTTPError, ValueError) as error:
        raise ModelError(
            f"What answers at {host} is not Ollama. Set OLLAMA_HOST to where Ollama runs."
        ) from error


def _is_temporary(error: BaseException) -> bool:
    if isinstance(error, ServerError):
        return error.status in (-1, 429) or error.status >= 500
    return isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError | ConnectionError)


@cache
def _trusted_certificates() -> ssl.SSLContext:
    return ssl.create_default_context()
