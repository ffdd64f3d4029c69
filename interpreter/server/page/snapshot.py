"""All that a tab needs to bring itself up to date."""

from typing import Any

import interpreter
from interpreter.core.transcript import SavedFile, Turn
from interpreter.library.service.chat import Chat
from interpreter.library.service.service import Chats
from interpreter.models.ollama import names
from interpreter.server.health import Services
from interpreter.server.model_download import Download
from interpreter.server.page import views
from interpreter.server.security.credentials import Credentials


def snapshot(
    chat: Chat,
    since: str,
    chats: Chats,
    services: Services,
    download: Download,
    credentials: Credentials,
) -> dict[str, Any]:
    def link(file: SavedFile) -> views.Link:
        if not chats.archive.files.has(chat.id, file):
            return views.MISSING
        return views.Link(credentials.signed(f"/api/chats/{chat.id}/files/{file.key}"))

    transcript, heading = chat.transcript, chats.archive.heading(chat.id)
    with transcript.lock:
        turns, changed = transcript.turns, transcript.changed_since(since)
        return {
            "mark": transcript.mark,
            "title": heading.title if heading else "",
            "order": [turn.id for turn in turns],
            "turns": {t.id: views.draw_turn(t, link, chat.worker.activity(t)) for t in changed},
            "working": bool(chat.worker.queue),
            "answering": chat.is_answering,
            "controls": _controls(chat, services),
            "panels": {
                "alerts": _alerts(chat, services, download),
                "badge": views.render("badge.html", proof=proof_for(chat, services)[0]),
                "meter": views.render("meter.html", context=_context(turns)),
            },
        }


def proof_for(chat: Chat, services: Services) -> tuple[interpreter.Isolation | None, bool]:
    """That of the sandbox that ran the chat's last block, else of a trial; and which it is."""
    trial = services.proof(chat.transcript.options.profile)
    if services.docker_problem or services.building:
        return trial, False
    latest_first = (step for turn in chat.transcript.turns[::-1] for step in turn.executions[::-1])
    own = next((step.isolation for step in latest_first if step.isolation.checks), None)
    return own or trial, own is not None


def _controls(chat: Chat, services: Services) -> dict[str, Any]:
    options = chat.transcript.options
    model = options.model and (services.installed_as(options.model) or options.model)
    models = list(dict.fromkeys(filter(None, [*(services.models or []), model])))
    return options.model_dump() | {"model": model or services.best_model(), "models": models}


def _alerts(chat: Chat, services: Services, download: Download) -> str:
    model = chat.transcript.options.model
    is_missing = not services.installed_as(model) if model else not services.models
    is_known = services.models is not None and not services.ollama_problem
    needs_no_download = bool(model and names.is_in_a_cloud(model))
    problems = services.docker_problem, services.ollama_problem, chat.transcript.problem
    return views.render(
        "alerts.html",
        problems=dict.fromkeys(filter(None, problems)),
        building=services.building,
        download=download,
        offers_download=is_known and is_missing and not needs_no_download,
        model=model,
    )


def _context(turns: list[Turn]) -> tuple[int, int] | None:
    return next((turn.context for turn in reversed(turns) if turn.context), None)
