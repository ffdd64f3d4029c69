"""/v1/models."""

from fastapi import APIRouter

from interpreter.core.errors import ModelError
from interpreter.core.text import listed
from interpreter.library.service.user_chats import UserChats
from interpreter.server.api.objects import Model, Page
from interpreter.server.health import Health
from interpreter.server.refusals import ParameterError
from interpreter.server.state import Mine, Server, ServerState

router = APIRouter(prefix="/models")


@router.get("")
def list_models(server: Server) -> Page[Model]:
    """Those of the model server, the best first."""
    return Page(data=[Model(id=name) for name in _models(server.health)])


@router.get("/{model:path}")
def get_model(model: str, chats: Mine, server: Server) -> Model:
    return Model(id=model_named(model, server, chats))


def model_named(name: str, server: ServerState, chats: UserChats) -> str:
    """As the model server lists it. No name stands for the default one."""
    models = _models(server.health)
    name = name or chats.settings.model or "".join(models[:1])
    if installed := server.health.installed_as(name):
        return installed
    remedy = f"Use one of {listed(models)}." if models else "Ask an administrator to get one."
    raise ParameterError(
        "model", f"There is no {name[:200]!r} here. {remedy}", "model_not_found", 404
    )


def _models(health: Health) -> list[str]:
    if not health.models or health.server_problem:
        health.look_at_server()
    if health.server_problem:
        raise ModelError(health.server_problem)
    return health.models or []
