"""Starts the web server, and keeps it up until it is told to stop."""

import asyncio
import contextlib
import ipaddress
import signal
import socket
import sys
from dataclasses import replace

import uvicorn

import interpreter
from interpreter.library.runtime import Runtime
from interpreter.library.service.service import ChatService
from interpreter.server.app import build_app
from interpreter.server.browser import opened_in_a_browser
from interpreter.server.gradio_setup import make_cache_folder, without_proxies
from interpreter.server.health import Health
from interpreter.server.model_download import Download
from interpreter.server.page import views
from interpreter.server.page.snapshot import ServerState
from interpreter.server.security.credentials import Credentials
from interpreter.server.security.middleware import Guard

_USUAL_PORTS = range(7860, 7960)
_SECONDS_BETWEEN_TICKS = 0.3


class _RestingServer(uvicorn.Server):
    """Uvicorn's own wakes ten times a second, to renew the date and see if it is to stop."""

    async def main_loop(self) -> None:
        while not await self.on_tick(0):
            await asyncio.sleep(_SECONDS_BETWEEN_TICKS)


def serve(
    runtime: Runtime, host: str, port: int | None, names: list[str], open_browser: bool
) -> None:
    """`names` are those that the server answers to, besides its own address."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    make_cache_folder()
    runtime = replace(runtime, warns_of_remote_models=False)
    with (
        contextlib.suppress(KeyboardInterrupt),
        contextlib.closing(ChatService(runtime)) as chats,
        contextlib.closing(Health(chats.runtime)) as health,
        _listen(host, port) as listener,
    ):
        chats.on_refusal = health.note_refusal
        # Or the body of each reply waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        address, port = listener.getsockname()[:2]
        chats.store.lock.publish(origin := _origin(address, port))
        credentials = Credentials(port)
        with without_proxies():
            app = build_app(ServerState(chats, health, Download(), credentials))
        health.start(chats.defaults.model)
        guarded = Guard(app, credentials, [host, address, *names], views.render("visitor.html"))
        _announce(link := f"{origin}/?token={credentials.token}", address)
        config = uvicorn.Config(
            guarded,
            log_level="error",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
            lifespan="off",  # it would only start Gradio's queue, which polls every millisecond
        )
        browser = opened_in_a_browser(link, chats.store.folder)
        with browser if open_browser else contextlib.nullcontext():
            _RestingServer(config).run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    cause = "Give an address, such as 127.0.0.1"
    for candidate in ([port] if port else _USUAL_PORTS) if host.strip() else []:
        try:
            return socket.create_server((host, candidate), family=family)
        except (OSError, TypeError, UnicodeError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (")[0]
    raise interpreter.InputError(
        f"The chat cannot listen on {host!r}, port {port or f'{_USUAL_PORTS[0]} and up'}. "
        f"{cause}. Choose another with --host or --port."
    )


def _origin(address: str, port: int) -> str:
    bound = ipaddress.ip_address(address)
    if bound.is_unspecified:
        address = "::1" if bound.version == 6 else "127.0.0.1"
    return f"http://{f'[{address}]' if bound.version == 6 else address}:{port}"


def _announce(link: str, address: str) -> None:
    print(f"The chat is at {link} (Ctrl-C stops it).", flush=True)
    if not ipaddress.ip_address(address).is_loopback:
        print(
            "Other machines can reach it, with that token. The traffic is not encrypted.",
            file=sys.stderr,
            flush=True,
        )
