"""One container: its life in the engine, and the pipe to its first process."""

import contextlib
import socket
import struct
import threading
import time
import uuid
from collections.abc import Iterator
from typing import Any

import docker.errors

from interpreter.errors import SandboxError
from interpreter.sandbox.engine import Engine

# Docker puts this before each piece of a container's output: the stream's number, and a size.
_PIECE = struct.Struct(">BxxxI")
_STDOUT = 1
_SECONDS_TO_DISAPPEAR = 30


class Container:
    def __init__(self, engine: Engine) -> None:
        # Named in advance, so that it can be removed even if `start` is interrupted.
        self.name = f"local-code-interpreter-{uuid.uuid4().hex[:12]}"
        self.warnings: list[str] = []
        self.last_words = b""
        self._engine = engine
        self._attachment: Any = None
        self._socket: Any = None
        self._writing = threading.Lock()
        self._removing = threading.RLock()
        self._removed = False

    def start(self, options: dict[str, Any]) -> None:
        api = self._engine.api
        with self._engine.explained("start a sandbox"):
            host_config = api.create_host_config(**options["host_config"])
            created = api.create_container(
                **{**options, "host_config": host_config}, name=self.name
            )
            self.warnings = list(created.get("Warnings") or [])
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            self._attachment = api.attach_socket(self.name, params=streams)
            # Unix and TCP connections come wrapped in a file; TLS, SSH and named pipes do not.
            self._socket = getattr(self._attachment, "_sock", self._attachment)
            self._socket.settimeout(None)
            api.start(self.name)

    def write(self, data: bytes) -> None:
        """Write to stdin. A broken pipe is left for `read` to report, as the end of output."""
        with self._writing, contextlib.suppress(OSError):
            self._socket.sendall(data)

    def read(self) -> Iterator[bytes]:
        """Yield stdout until the container ends. The end of stderr is kept in `last_words`."""
        buffer = bytearray()
        while data := self._receive():
            buffer += data
            while len(buffer) >= _PIECE.size:
                stream, size = _PIECE.unpack_from(buffer)
                end = _PIECE.size + size
                if len(buffer) < end:
                    break
                piece = bytes(buffer[_PIECE.size : end])
                del buffer[:end]
                if stream == _STDOUT:
                    yield piece
                else:
                    self.last_words = (self.last_words + piece)[-500:]

    def remove(self) -> None:
        """Kill the container, and return once the engine no longer knows it."""
        if self._removed:  # before the lock too: at exit, a frozen thread may hold it for good
            return
        with self._removing:
            if self._removed:
                return
            self._hang_up()
            with self._engine.explained(f"remove the sandbox {self.name}"):
                self._remove_from_engine()
            self._removed = True

    def _receive(self) -> bytes:
        # Each transport has its own exception for a connection that is gone.
        with contextlib.suppress(Exception):
            return bytes(self._socket.recv(1 << 16))
        return b""

    def _hang_up(self) -> None:
        if self._socket is None:
            return
        with contextlib.suppress(OSError, AttributeError):
            self._socket.shutdown(socket.SHUT_RDWR)  # wakes threads that are reading or writing
        # The SDK's response owns the connection, where there is one to own it.
        getattr(self._attachment, "_response", self._attachment).close()
        self._socket.close()

    def _remove_from_engine(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_DISAPPEAR
        while time.monotonic() < deadline:
            try:
                self._engine.api.remove_container(self.name, force=True, v=True)
            except docker.errors.NotFound:
                return
            except docker.errors.APIError as error:
                if error.status_code != 409:  # 409: the engine is already removing it
                    raise
                time.sleep(0.005)
        raise SandboxError(
            f"Docker did not remove the sandbox {self.name}. "
            f"Run `docker rm --force {self.name}`, or restart Docker."
        )
