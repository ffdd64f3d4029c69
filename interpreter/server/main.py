"""Starts the chat of one person, and keeps it up until it is told to stop."""

import contextlib
import signal
import sys
from dataclasses import replace

from interpreter.chats.accounts import ONLY_USER
from interpreter.library.runtime import Runtime
from interpreter.library.service.service import ChatService
from interpreter.server.app import build_app
from interpreter.server.browser import opened_in_a_browser
from interpreter.server.gradio_setup import make_cache_folder
from interpreter.server.health import Health
from interpreter.server.listening import RestingServer, config_for, is_public, listen, origin_of
from interpreter.server.model_download import Download
from interpreter.server.page import views
from interpreter.server.security.credentials import TokenCredentials
from interpreter.server.security.middleware import Guard
from interpreter.server.state import ServerState


def serve(
    runtime: Runtime, host: str, port: int | None, names: list[str], open_browser: bool
) -> None:
    """`names` are those that the server answers to, besides its own address."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    make_cache_folder()
    runtime = replace(runtime, warns_of_remote_models=False)
    with (
        contextlib.suppress(KeyboardInterrupt),
        contextlib.closing(ChatService(runtime)) as service,
        contextlib.closing(Health(service.runtime)) as health,
        listen(host, port) as listener,
    ):
        service.hooks.on_refusal = health.note_refusal
        address, port = listener.getsockname()[:2]
        service.store.lock.publish(origin := origin_of(listener))
        credentials = TokenCredentials(port, views.render("visitor.html"))
        app = build_app(ServerState(service, health, Download(), credentials))
        health.start(service.tenant(ONLY_USER).defaults.model)
        _announce(link := f"{origin}/?token={credentials.token}", is_public(listener))
        browser = opened_in_a_browser(link, service.store.folder)
        with browser if open_browser else contextlib.nullcontext():
            guarded = Guard(app, credentials, [host, address, *names])
            RestingServer(config_for(guarded)).run([listener])


def _announce(link: str, is_reachable: bool) -> None:
    print(f"The chat is at {link} (Ctrl-C stops it).", flush=True)
    if is_reachable:
        print(
            "Other machines can reach it, with that token. The traffic is not encrypted.",
            file=sys.stderr,
            flush=True,
        )
