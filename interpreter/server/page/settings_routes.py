"""The page's routes for settings and models."""

from typing import Any

from interpreter import InputError
from interpreter.core.limits import MIB
from interpreter.library.service.configuration import Form
from interpreter.server.page.arguments import Server, Text, ThisChat, private_router

router = private_router()


@router.get("/settings")
def settings(server: Server) -> dict[str, Any]:
    """The key itself never goes back to the page."""
    now = server.chats.runtime.settings
    mebibytes = (now.scratch or 0) // MIB
    return now.model_dump(include={"base_url", "ollama_host", "thinking", "instructions"}) | {
        "has_key": bool(now.api_key and now.base_url),
        "scratch": f"{mebibytes}m"
        if mebibytes % 1024
        else f"{mebibytes // 1024}g" * bool(mebibytes),
        "given": sorted(server.chats.given.model_fields_set & {*Form.model_fields}),
    }


@router.post("/chats/{chat_id}/settings")
def configure(chat: ThisChat, server: Server, form: Form) -> None:
    server.chats.configure(chat, form)
    server.health.follow(server.chats.runtime)


@router.post("/chats/{chat_id}/pull")
def pull(chat: ThisChat, server: Server, model: Text) -> None:
    def use_it(chat_id: str) -> None:
        server.health.look_at_server()
        if installed := server.health.installed_as(model):
            server.chats.choose(server.chats.open(chat_id), {"model": installed})

    if not (model := model.strip()) and server.health.models:
        raise InputError("Name the model to download, as Ollama's library does: NAME:TAG.")
    server.download.start(server.chats.runtime.settings, model or None, chat.id, use_it)


@router.post("/chats/{chat_id}/follow-download")
def follow_download(chat: ThisChat, server: Server) -> None:
    """The tab that asked for the model has moved to this chat."""
    server.download.chat = chat.id


@router.post("/dismiss-download")
def dismiss_download(server: Server) -> None:
    server.download.dismiss()
