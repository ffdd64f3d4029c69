"""Stands between us and a real server, and makes the connection hang or break."""

import re
import socket
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

# Docker never ends an attachment to a container that was removed before it started.
_SECONDS_TO_ANSWER_A_CALLER_WHO_LEFT = 10


class Proxy:
    """It passes bytes on unchanged. `target` is a Unix socket's path, or a host and a port."""

    def __init__(self, target: str | tuple[str, int]) -> None:
        self._target = target
        self._folder = None
        if isinstance(target, str):
            self._folder = tempfile.TemporaryDirectory(dir="/tmp")  # a socket's path must be short
            path = str(Path(self._folder.name, "socket"))
            self._listener = socket.create_server(path, family=socket.AF_UNIX)
            self.address = f"unix://{path}"
        else:
            self._listener = socket.create_server(("127.0.0.1", 0))
            self.address = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_holding = threading.Event()
        """Set once some bytes are being held back."""
        self.meddle: Callable[[bytes, bool], None] = lambda data, is_request: None
        """Called before each piece is passed on, in one thread for each connection and direction.

        It may raise OSError to break the connection.
        """
        self._flowing = threading.Event()
        self._flowing.set()
        self._sockets: set[socket.socket] = set()
        threading.Thread(target=self._accept, name="proxy", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.resume()
        _shut_down(self._listener)
        self._listener.close()
        for each in self._sockets.copy():
            _shut_down(each)
        if self._folder:
            self._folder.cleanup()

    def hang(self) -> None:
        """Go on accepting connections, but pass nothing on until `resume`."""
        self._flowing.clear()

    def hang_at(self, pattern: bytes) -> None:
        """Hang once a request matches, before that is passed on."""

        def meddle(data: bytes, is_request: bool) -> None:
            if is_request and re.search(pattern, data):
                self.hang()

        self.meddle = meddle

    def resume(self) -> None:
        self.meddle = lambda data, is_request: None
        self.is_holding.clear()
        self._flowing.set()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(
                    target=self._serve, args=[client], name="proxy", daemon=True
                ).start()

    def _serve(self, client: socket.socket) -> None:
        with client, socket.socket(client.family) as server, suppress(OSError):
            server.connect(self._target)
            self._sockets |= {client, server}
            back = threading.Thread(
                target=self._copy, args=[server, client, False], name="proxy", daemon=True
            )
            back.start()
            self._copy(client, server, True)
            back.join(_SECONDS_TO_ANSWER_A_CALLER_WHO_LEFT)
            _shut_down(server)
            back.join()
            self._sockets -= {client, server}

    def _copy(self, source: socket.socket, destination: socket.socket, is_request: bool) -> None:
        try:
            while data := source.recv(1 << 16):
                self.meddle(data, is_request)
                if not self._flowing.is_set():
                    self.is_holding.set()
                    self._flowing.wait()
                destination.sendall(data)
        except OSError:
            _shut_down(source)
        self._flowing.wait()
        # As a server that had hung would, it still gets to answer a caller who has left.
        _shut_down(destination, socket.SHUT_WR if is_request else socket.SHUT_RDWR)


def _shut_down(connection: socket.socket, how: int = socket.SHUT_RDWR) -> None:
    with suppress(OSError):
        connection.shutdown(how)
