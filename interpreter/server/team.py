"""Starts the server of a team, and drains it when it is told to stop."""

import asyncio
import contextlib
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, closing
from dataclasses import replace
from types import FrameType

import uvicorn
from anyio import to_thread
from fastapi import APIRouter, FastAPI
from starlette.routing import Route
from starlette.types import ASGIApp

from interpreter.chats.accounts import Accounts
from interpreter.core.threads import POLL_SECONDS
from interpreter.library.runtime import Runtime
from interpreter.library.service.service import ChatService
from interpreter.server import monitoring
from interpreter.server.api import routes as api
from interpreter.server.app import build_app
from interpreter.server.exposure import Exposure
from interpreter.server.gradio_setup import make_cache_folder
from interpreter.server.health import Health
from interpreter.server.listening import RestingServer, config_for, is_public, listen, origin_of
from interpreter.server.model_download import Download
from interpreter.server.page import account_routes
from interpreter.server.refusals import refusal
from interpreter.server.security.middleware import Guard
from interpreter.server.security.sessions import AccountCredentials
from interpreter.server.security.throttle import Throttle
from interpreter.server.state import ServerState

Mcp = tuple[ASGIApp, AbstractAsyncContextManager[object]]
"""Its application, and the context in which that works."""

# An upload holds one for as long as it takes, so the usual 40 would let one user take them all.
_MOST_THREADS = 1000
# Longer than clients and proxies keep a connection, or they would now and then use a closing one.
_SECONDS_TO_KEEP_A_CONNECTION = 120
_SECONDS_TO_STOP, _SECONDS_FOR_LAST_WORDS = 5, 0.2


def serve(
    runtime: Runtime,
    exposure: Exposure,
    seconds_to_drain: float,
    mcp_for: Callable[[ChatService], Mcp],
) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    runtime = replace(runtime, warns_of_remote_models=False)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as opened:
        listener = opened.enter_context(listen(exposure.host, exposure.port))
        exposure.check(is_public(listener))
        make_cache_folder()
        accounts = opened.enter_context(closing(Accounts(runtime.settings.data_dir)))
        service = opened.enter_context(closing(ChatService(runtime, accounts)))
        health = opened.enter_context(closing(Health(service.runtime, always=True)))
        service.hooks.on_refusal = health.note_refusal
        state = ServerState(service, health, Download(), AccountCredentials(accounts))
        mcp, mcp_context = mcp_for(service)
        config = config_for(
            _protected(build_team_app(state, mcp), state, exposure, is_public(listener)),
            exposure.proxies,
            ssl_certfile=exposure.certificate,
            ssl_keyfile=exposure.private_key,
            timeout_keep_alive=_SECONDS_TO_KEEP_A_CONNECTION,
        )
        health.start(service.runtime.settings.model)
        origin = origin_of(listener, "https" if exposure.certificate else "http")
        service.store.lock.publish(origin)
        print(f"The team server is at {origin} (Ctrl-C stops it).", flush=True)
        if not accounts.users():
            print("Nobody can sign in yet. Run: code-interpreter users add NAME", file=sys.stderr)
        _DrainingServer(config, service, seconds_to_drain, mcp_context).run([listener])


def unavailable(why: str) -> Mcp:
    return refusal("/mcp", 501, why), contextlib.nullcontext()


def build_team_app(state: ServerState, mcp: ASGIApp) -> FastAPI:
    return build_app(
        state,
        account_routes.public_router,
        account_routes.router,
        monitoring.router,
        api.router,
        APIRouter(routes=[Route("/mcp", mcp, methods=["GET", "POST", "DELETE"])]),
    )


def _protected(app: ASGIApp, state: ServerState, exposure: Exposure, is_public: bool) -> ASGIApp:
    """A request meets these from the last to the first."""
    has_any_name = exposure.is_meant_for_others and not exposure.names
    throttled = Throttle(app, lambda: state.service.runtime.settings)
    names = None if has_any_name else [exposure.host, *exposure.names]
    guarded = Guard(throttled, state.credentials, names, is_public and not exposure.allows_http)
    return monitoring.Monitor(guarded, state.service)


class _DrainingServer(RestingServer):
    """At the first signal it takes no new work, and finishes what it has. A second stops that."""

    def __init__(
        self,
        config: uvicorn.Config,
        service: ChatService,
        seconds: float,
        context: AbstractAsyncContextManager[object],
    ) -> None:
        super().__init__(config)
        self._service, self._seconds, self._context = service, seconds, context
        self._deadline: float | None = None

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        to_thread.current_default_thread_limiter().total_tokens = _MOST_THREADS
        async with self._context:
            await super().serve(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._service.scheduler.is_draining = True
        self._deadline = time.monotonic() + (self._seconds if self._deadline is None else 0)

    async def on_tick(self, counter: int) -> bool:
        if self._deadline is not None and (self._is_idle or time.monotonic() > self._deadline):
            await self._stop_what_is_left()
            self.should_exit = True
        return await super().on_tick(counter)

    @property
    def _is_idle(self) -> bool:
        service = self._service
        return not any([*service.scheduler.load, *(c.worker.queue for c in service.open_chats)])

    async def _stop_what_is_left(self) -> None:
        """While its clients are still connected, so that they are told."""
        for chat in self._service.open_chats:
            chat.stop()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while not self._is_idle and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)
        await asyncio.sleep(_SECONDS_FOR_LAST_WORDS)
