"""What the back ends' pipes share: a socket that several threads use, and that a fork lets go."""

import contextlib
import os
import selectors
import socket
import ssl
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from interpreter.core.threads import after_fork

_T = TypeVar("_T")

_SECONDS_TO_WAKE = 2


class SocketPipe:
    """One thread may read while others write or close."""

    _gone: tuple[type[Exception], ...] = OSError, ValueError
    """What the socket raises once it is broken or closed."""

    def __init__(self, connection: Any) -> None:
        self.last_words = b""
        self._socket = connection
        self._socket.settimeout(None)
        is_tls = isinstance(self._socket, ssl.SSLSocket)
        self._stream = _SharedTls(self._socket) if is_tls else self._socket
        # Re-entrant, because garbage collection may close us from a thread that holds one.
        self._reading, self._writing = threading.RLock(), threading.RLock()
        self._closing = threading.RLock()
        self._received = memoryview(bytearray(1 << 18))
        _open_pipes.add(self)

    def stop_reading(self) -> None:
        """Wake the reader. Only a Unix socket is sure to do so without stirring the engine."""
        family = getattr(self._socket, "family", None)
        is_unix = hasattr(socket, "AF_UNIX") and family == socket.AF_UNIX
        if self._closing.acquire(blocking=False):  # or another thread is waking it already
            try:
                self._shut_down(socket.SHUT_RD if is_unix else socket.SHUT_RDWR)
            finally:
                self._closing.release()

    def close(self) -> None:
        self._shut_down(socket.SHUT_RDWR)
        # Readers and writers must be out first, or they could go on with a reused descriptor.
        with contextlib.ExitStack() as held:
            for lock in (self._reading, self._writing, self._closing):
                if lock.acquire(timeout=_SECONDS_TO_WAKE):
                    held.callback(lock.release)
            self._release()

    def disown(self) -> None:
        """Drop a forked child's copy, or the sandbox's stdin would outlast its owner."""
        with contextlib.suppress(OSError, AttributeError):
            os.close(self._socket.detach())

    def _release(self) -> None:
        self._socket.close()

    def _note_stderr(self, piece: bytes) -> None:
        self.last_words = (self.last_words + piece)[-500:]

    def _send(self, data: bytes) -> None:
        with self._writing, contextlib.suppress(*self._gone):
            self._stream.sendall(data)

    def _shut_down(self, how: int) -> None:
        with contextlib.suppress(*self._gone):
            self._stream.shutdown(how)

    def _receive(self) -> memoryview:
        """Not with `recv`, which on a named pipe takes the end of a write for its own."""
        with self._reading, contextlib.suppress(*self._gone):
            return self._received[: self._stream.recv_into(self._received)]
        return self._received[:0]


_open_pipes: weakref.WeakSet[SocketPipe] = weakref.WeakSet()


def _disown_all() -> None:
    for pipe in _open_pipes:
        pipe.disown()


after_fork(_disown_all)


class _SharedTls:
    """OpenSSL lets one thread at a time use a connection, so the waiting is done outside it."""

    def __init__(self, connection: ssl.SSLSocket) -> None:
        connection.setblocking(False)
        self._connection = connection
        self._in_use = threading.Lock()

    def recv_into(self, buffer: memoryview) -> int:
        return self._when_ready(partial(self._connection.recv_into, buffer))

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
                selector.select(timeout=0.5)  # the other thread may have read what we wait for
