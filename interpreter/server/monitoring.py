"""Tells an operator what a team server does: probes, Prometheus metrics and the audit log."""

import hashlib
import math
from collections.abc import Callable
from typing import Any

import prometheus_client as prometheus
from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from interpreter.chats.audit import AuditLog
from interpreter.core.turns import Step
from interpreter.library.service.service import ChatService
from interpreter.library.service.tenant import Work
from interpreter.server.state import Server

_SECONDS = 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600
_OURS: dict[str, Any] = {"namespace": "code_interpreter"}
_LONGEST_LOGGED_PATH = 200

router = APIRouter()


@router.get("/healthz")
async def is_alive() -> dict[str, bool]:
    return {"alive": True}


@router.get("/readyz")
async def is_ready(server: Server) -> Response:
    """It gives no reasons, since anybody may ask."""
    health = server.health
    checks = {
        "takes_work": not server.service.scheduler.is_draining,
        "sandbox": health.has_proven_a_sandbox,
        "model": bool(health.models) and not health.server_problem,
    }
    return JSONResponse(checks, 200 if all(checks.values()) else 503)


@router.get("/metrics")
def metrics() -> Response:
    return Response(prometheus.generate_latest(), media_type=prometheus.CONTENT_TYPE_LATEST)


class Monitor:
    """It stands before the guard, to count what that refuses too. No metric names a user."""

    def __init__(self, app: ASGIApp, service: ChatService) -> None:
        self._app, self._audit = app, AuditLog(service.store.folder)
        self._requests = prometheus.Counter(
            "requests", "HTTP requests.", ["interface", "status"], **_OURS
        )
        self._turns = prometheus.Counter(
            "turns", "Questions, blocks and files that have ended.", ["kind", "ending"], **_OURS
        )
        self._waiting = prometheus.Histogram(
            "wait_seconds", "Time spent in line.", buckets=_SECONDS, **_OURS
        )
        self._working = prometheus.Histogram(
            "work_seconds", "Time from the end of the line on.", ["kind"], buckets=_SECONDS, **_OURS
        )
        _add_gauges(service)
        service.hooks.on_start, service.hooks.on_end = self._on_start, self._on_end

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._on_response(scope, message["status"], Headers(raw=message["headers"]))
            await send(message)

        await self._app(scope, receive, noting)

    def _on_response(self, scope: Scope, status: int, headers: Headers) -> None:
        first = scope["path"][1:].partition("/")[0]
        interface = {"api": "page", "v1": "openai", "mcp": "mcp"}.get(first, "other")
        self._requests.labels(interface, status).inc()
        is_of_note = scope["method"] != "GET" or "content-disposition" in headers
        if (user := scope.get("user")) and is_of_note and status != 429:
            self._audit.record(
                "request",
                user.name,
                key=user.key or None,
                address=(scope["client"] or [None])[0],
                method=scope["method"],
                path=scope["path"][:_LONGEST_LOGGED_PATH],
                status=status,
            )

    def _on_start(self, work: Work) -> None:
        self._waiting.observe(work.seconds)
        turn = work.tries[0]
        self._audit.record("started", work.user, chat=work.chat, turn=turn.id, kind=turn.kind)

    def _on_end(self, work: Work) -> None:
        first, last = work.tries[0], work.tries[-1]
        self._turns.labels(first.kind, last.ending).inc()
        self._working.labels(first.kind).observe(work.seconds)
        self._audit.record(
            "ended",
            work.user,
            chat=work.chat,
            turn=first.id,
            kind=first.kind,
            ending=last.ending,
            seconds=round(work.seconds, 3),
            blocks=[_without_data(step) for turn in work.tries for step in turn.finished_steps],
        )


def _add_gauges(service: ChatService) -> None:
    scheduler, limiter = service.scheduler, service.runtime.manager.limiter
    gauges: dict[str, tuple[str, Callable[[], float]]] = {
        "turns_running": ("Those at work.", lambda: scheduler.load[0]),
        "turns_waiting": ("Those in line.", lambda: scheduler.load[1]),
        "open_chats": ("Chats that are held in memory.", lambda: len(service.open_chats)),
        "sandboxes": ("Containers, with the spares.", lambda: len(limiter.taken)),
        "sandbox_memory_bytes": (
            "The sum of their memory limits.",
            lambda: sum(slot.memory for slot in limiter.taken.copy()),
        ),
        "engine_memory_bytes": (
            "What that sum may reach.",
            lambda: limiter.memory if limiter.memory < math.inf else math.nan,
        ),
    }
    for name, (meaning, read) in gauges.items():
        prometheus.Gauge(name, meaning, **_OURS).set_function(read)


def _without_data(step: Step) -> dict[str, str]:
    """Code may quote the data, so only its digest is told."""
    digest = hashlib.sha256(step.code.encode(errors="replace")).hexdigest()
    return {"language": step.language, "status": step.status, "sha256": digest}
