"""The page's routes for settings and models."""

from functools import partial
from typing import Any

from interpreter import InputError
from interpreter.core.limits import MIB
from interpreter.library.service.configuration import PERSONAL, Form
from interpreter.library.service.user_chats import UserChats
from interpreter.server.health import Health
from interpreter.server.page.arguments import Text, ThisChat, private_router
from interpreter.server.state import Mine, Server

_DOWNLOAD = "download models"

router = private_router()


@router.get("/settings")
def settings(chats: Mine, server: Server) -> dict[str, Any]:
    """The key itself never goes back to the page."""
    now = chats.settings
    mebibytes = (now.scratch or 0) // MIB
    shown = {*PERSONAL, *(("base_url", "ollama_host") if chats.user.is_admin else ())}
    return now.model_dump(include=shown) | {
        "has_key": bool(now.api_key and now.base_url),
        "scratch": f"{mebibytes}m"
        if mebibytes % 1024
        else f"{mebibytes // 1024}g" * bool(mebibytes),
        "given": sorted(server.service.given.model_fields_set & {*Form.model_fields}),
    }


@router.post("/chats/{chat_id}/settings")
def configure(chat: ThisChat, chats: Mine, server: Server, form: Form) -> None:
    chats.configure(chat, form)
    if chats.user.is_admin:
        server.health.follow(server.service.runtime)


@router.post("/chats/{chat_id}/pull")
def pull(chat: ThisChat, chats: Mine, server: Server, model: Text) -> None:
    chats.require_admin(_DOWNLOAD)
    if not (model := model.strip()) and server.health.models:
        raise InputError("Name the model to download, as Ollama's library does: NAME:TAG.")
    server.download.start(
        chats.settings, model or None, partial(_use, server.health, chats, chat.id)
    )


@router.post("/chats/{chat_id}/follow-download")
def follow_download(chat: ThisChat, chats: Mine, server: Server) -> None:
    """The tab that asked for the model has moved to this chat."""
    chats.require_admin(_DOWNLOAD)
    server.download.then = partial(_use, server.health, chats, chat.id)


@router.post("/dismiss-download")
def dismiss_download(chats: Mine, server: Server) -> None:
    chats.require_admin(_DOWNLOAD)
    server.download.dismiss()


def _use(health: Health, chats: UserChats, chat_id: str, model: str) -> None:
    health.look_at_server()
    if installed := health.installed_as(model):
        chats.choose(chats.open(chat_id), {"model": installed})
