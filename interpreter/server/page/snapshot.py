"""All that a tab needs to bring itself up to date."""

from functools import partial
from typing import Any

from interpreter.chats.accounts import User
from interpreter.chats.store import Options
from interpreter.core.diagnosis import Isolation
from interpreter.core.turns import FileRef
from interpreter.library.service.chat import Chat
from interpreter.library.service.user_chats import UserChats
from interpreter.library.service.view import ChatView
from interpreter.server.health import Health
from interpreter.server.model_download import Download
from interpreter.server.page import views
from interpreter.server.state import ServerState


def snapshot(chat: Chat, since: str, chats: UserChats, server: ServerState) -> dict[str, Any]:
    view, health, user = chat.view(since), server.health, chats.user
    link = partial(link_to, chat, user, server)
    doubts = views.open_doubts(view.attachments.values())
    listed = _model_in_use(view.options, health)
    model = listed or view.options.model
    privacy = health.server.privacy_warning(model)
    return {
        "mark": view.mark,
        "title": view.title,
        "order": view.order,
        "turns": {each.tries[0].id: views.draw_turn(each, link, doubts) for each in view.changed},
        "working": view.is_working,
        "answering": view.is_answering,
        "refused": view.refused,
        "is_private": not privacy,
        "downloads": health.server.downloads and user.is_admin,
        "user": user.name,
        "is_admin": user.is_admin,
        "controls": _controls(view.options, health, model),
        "panels": {
            "alerts": _alerts(view, health, server.download, listed, privacy, user),
            "badge": views.render("badge.html", proof=proof_for(view, health)[0]),
            "meter": views.render("meter.html", context=view.context),
        },
    }


def link_to(chat: Chat, user: User, server: ServerState, file: FileRef) -> views.Link:
    if not chat.transcript.has(file):
        return views.MISSING
    return views.Link(server.credentials.signed(user, f"/api/chats/{chat.id}/files/{file.key}"))


def proof_for(view: ChatView, health: Health) -> tuple[Isolation | None, bool]:
    """That of the sandbox that ran the chat's last block, else of a trial; and which it is."""
    trial = health.proof(view.options.profile)
    if health.sandbox_problem or health.building or not view.proof:
        return trial, False
    return view.proof, True


def _controls(options: Options, health: Health, model: str | None) -> dict[str, Any]:
    models = list(dict.fromkeys(filter(None, [*(health.models or []), model])))
    return options.model_dump() | {"model": model, "models": models}


def _model_in_use(options: Options, health: Health) -> str | None:
    """As the server lists it."""
    model = options.model
    return health.installed_as(model) if model else next(iter(health.models or []), None)


def _alerts(
    view: ChatView,
    health: Health,
    download: Download,
    listed: str | None,
    privacy: str | None,
    user: User,
) -> str:
    model, server = view.options.model, health.server
    is_known = health.models is not None and not health.server_problem
    needs_no_download = bool(model and server.is_in_a_cloud(model))
    problems = health.sandbox_problem, health.server_problem, view.problem
    return views.render(
        "alerts.html",
        problems=dict.fromkeys(filter(None, problems)),
        privacy=privacy,
        building=health.building,
        download=download,
        lacks_model=is_known and not listed and not needs_no_download,
        can_download=server.downloads and user.is_admin,
        model=model,
    )
