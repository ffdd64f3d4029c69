"""Listens on an address, and runs a web application there."""

import asyncio
import ipaddress
import socket
from collections.abc import Iterable
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from interpreter.core.errors import InputError

USUAL_PORTS = range(7860, 7960)
_SECONDS_BETWEEN_TICKS = 0.3


class RestingServer(uvicorn.Server):
    """Uvicorn's own wakes ten times a second, to renew the date and see if it is to stop."""

    async def main_loop(self) -> None:
        while not await self.on_tick(0):
            await asyncio.sleep(_SECONDS_BETWEEN_TICKS)


def config_for(app: ASGIApp, proxies: Iterable[str] = (), **more: Any) -> uvicorn.Config:
    """The `proxies` are believed when they say where a request came from."""
    return uvicorn.Config(
        app,
        log_level="error",
        proxy_headers=bool(proxies),
        forwarded_allow_ips=[*proxies],
        timeout_graceful_shutdown=2,
        lifespan="off",  # it would only start Gradio's queue, which polls every millisecond
        **more,
    )


def listen(host: str, port: int | None) -> socket.socket:
    """Without a port, on the first of the usual ones that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    cause = "Give an address, such as 127.0.0.1"
    for candidate in ([port] if port else USUAL_PORTS) if host.strip() else []:
        try:
            listener = socket.create_server((host, candidate), family=family)
        except (OSError, TypeError, UnicodeError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        else:
            # Or the body of each reply waits 40 ms for its headers to be acknowledged.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            return listener
    raise InputError(
        f"The chat cannot listen on {host!r}, port {port or f'{USUAL_PORTS[0]} and up'}. "
        f"{cause}. Choose another with --host or --port."
    )


def is_public(listener: socket.socket) -> bool:
    return not ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def origin_of(listener: socket.socket, scheme: str = "http") -> str:
    address, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(address)
    if bound.is_unspecified:
        address = "::1" if bound.version == 6 else "127.0.0.1"
    return f"{scheme}://{f'[{address}]' if bound.version == 6 else address}:{port}"
