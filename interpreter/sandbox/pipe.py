"""The connection to a container's stdin, stdout and stderr."""

import contextlib
import selectors
import socket
import ssl
import struct
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

_T = TypeVar("_T")

# Docker puts this before each piece of a container's output: the stream's number, and a size.
_PIECE = struct.Struct(">BxxxI")
_STDOUT = 1


class Pipe:
    """One thread may read while others write or close."""

    def __init__(self, attachment: Any) -> None:
        self.last_words = b""
        self._attachment = attachment
        # Unix and TCP connections come wrapped in a file; TLS, SSH and named pipes do not.
        self._socket = getattr(attachment, "_sock", attachment)
        self._socket.settimeout(None)
        is_tls = isinstance(self._socket, ssl.SSLSocket)
        self._stream = _SharedTls(self._socket) if is_tls else self._socket
        self._writing = threading.Lock()

    def write(self, data: bytes) -> None:
        """Write to stdin. A broken pipe is left for `read` to report, as the end of output."""
        with self._writing, contextlib.suppress(OSError, ValueError):
            self._stream.sendall(data)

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

    def close(self) -> None:
        # This wakes the threads that are reading or writing.
        with contextlib.suppress(OSError, AttributeError):
            self._stream.shutdown(socket.SHUT_RDWR)
        # The SDK's response owns the connection, where there is one to own it.
        getattr(self._attachment, "_response", self._attachment).close()
        self._socket.close()

    def _receive(self) -> bytes:
        # Each transport has its own exception for a connection that is gone.
        with contextlib.suppress(Exception):
            return bytes(self._stream.recv(1 << 16))
        return b""


class _SharedTls:
    """OpenSSL lets one thread at a time use a connection, so the waiting is done outside it."""

    def __init__(self, connection: ssl.SSLSocket) -> None:
        connection.setblocking(False)
        self._connection = connection
        self._in_use = threading.Lock()

    def recv(self, size: int) -> bytes:
        return self._when_ready(partial(self._connection.recv, size))

    def sendall(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._when_ready(partial(self._connection.send, rest)) :]

    def shutdown(self, how: int) -> None:
        # Not SSLSocket's own, which turns TLS off first: a writer would then send plain text.
        socket.socket.shutdown(self._connection, how)

    def _when_ready(self, call: Callable[[], _T]) -> _T:
        while True:
            try:
                with self._in_use:
                    return call()
            except ssl.SSLWantReadError:
                event = selectors.EVENT_READ
            except ssl.SSLWantWriteError:
                event = selectors.EVENT_WRITE
            with selectors.DefaultSelector() as selector:
                selector.register(self._connection, event)
                selector.select(timeout=0.5)  # a socket that is closed meanwhile gives no event
