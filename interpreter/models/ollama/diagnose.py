"""The model's part of a diagnosis: the server, and where a prompt would go."""

import ipaddress
from collections.abc import Iterator
from typing import Final
from urllib.parse import urlsplit

from pydantic import BaseModel

from interpreter.core import diagnosis
from interpreter.core.diagnosis import Finding
from interpreter.core.errors import ModelError
from interpreter.core.settings import Settings
from interpreter.models.ollama.catalog import choose
from interpreter.models.ollama.connection import connected

_SERVER: Final = "services", "Ollama", "running"
_MODEL: Final = "services", "model", "ready to chat"


class _Version(BaseModel):
    version: str


def examine(settings: Settings) -> Iterator[Finding]:
    try:
        yield diagnosis.passed(*_SERVER, _describe_server(settings.ollama_host))
    except ModelError as error:
        yield diagnosis.failed(*_SERVER, "not usable", error)
        yield diagnosis.not_tried(*_MODEL)
        return
    try:
        yield diagnosis.passed(*_MODEL, _describe_model(settings))
    except ModelError as error:
        yield diagnosis.failed(*_MODEL, "not usable", error)


def _describe_server(host: str) -> str:
    with connected(host, 10) as http:
        content = http.get("/api/version").raise_for_status().content
        version = _Version.model_validate_json(content).version
    place = "on this machine" if _is_loopback(host) else "not loopback: prompts cross the network"
    return f"Ollama {version[:40]} at {host}, {place}"


def _describe_model(settings: Settings) -> str:
    choice = choose(settings)
    return f"{choice.name}, {'in a cloud: prompts leave' if choice.in_cloud else 'runs locally'}"


def _is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
