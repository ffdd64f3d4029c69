"""The model's part of a diagnosis: the server, and where a prompt would go."""

from collections.abc import Iterator
from typing import Final

from interpreter.core import diagnosis
from interpreter.core.diagnosis import Finding
from interpreter.core.errors import ModelError
from interpreter.core.settings import Settings
from interpreter.models.select import server_for
from interpreter.models.server import Server
from interpreter.models.tuning import capabilities_of

_MODEL: Final = "services", "model", "ready to chat"


def examine(settings: Settings) -> Iterator[Finding]:
    server = server_for(settings)
    name = server.title.removeprefix("The ")
    try:
        yield diagnosis.passed("services", name, "running", _describe_server(server))
    except ModelError as error:
        yield diagnosis.failed("services", name, "running", "not usable", error)
        yield diagnosis.not_tried(*_MODEL)
        return
    try:
        yield diagnosis.passed(*_MODEL, _describe_model(server))
    except ModelError as error:
        yield diagnosis.failed(*_MODEL, "not usable", error)


def _describe_server(server: Server) -> str:
    is_remote = server.privacy_warning(None)
    place = "not loopback: prompts cross the network" if is_remote else "on this machine"
    return server.without_key(f"{server.describe()} at {server.address}, {place}")


def _describe_model(server: Server) -> str:
    model = server.choose()
    able = capabilities_of(model, server.settings)
    is_guessed = not (model.usual_window or server.settings.context_tokens)
    facts = {
        model.name: True,
        "in a cloud: prompts leave": model.in_cloud,
        "runs locally": not server.privacy_warning(model.name),
        f"{able.window:,} tokens{' (assumed)' if is_guessed else ''}": True,
        "tools": able.tools,
        "vision": able.vision,
        "thinking": model.thinking not in ("never", "unknown"),
    }
    return ", ".join(fact for fact, holds in facts.items() if holds)
