"""The connection to a container's stdin, stdout and stderr."""

import struct
from collections.abc import Iterator
from typing import Any

from interpreter.sandbox.backends.docker.transport import CONNECTION_FAULTS
from interpreter.sandbox.backends.socket_pipe import SocketPipe

# Docker puts this before each piece of a container's output: the stream's number, and a size.
_PIECE = struct.Struct(">BxxxI")
_STDOUT = 1


class Pipe(SocketPipe):
    # A named pipe on Windows raises RuntimeError once it is closed, and shutting it down closes it.
    _gone = (*CONNECTION_FAULTS, ValueError, RuntimeError)

    def __init__(self, attachment: Any) -> None:
        self._attachment = attachment
        # Most connections come wrapped in a file; TLS and named pipes do not.
        super().__init__(getattr(attachment, "_sock", attachment))

    def write(self, data: bytes) -> None:
        self._send(data)

    def read(self) -> Iterator[bytes]:
        buffer = bytearray()
        while data := self._receive():
            buffer += data
            while len(buffer) >= _PIECE.size:
                stream, size = _PIECE.unpack_from(buffer)
                end = _PIECE.size + size
                if len(buffer) < end:
                    break
                piece = bytes(memoryview(buffer)[_PIECE.size : end])
                del buffer[:end]
                if stream == _STDOUT:
                    yield piece
                else:
                    self._note_stderr(piece)

    def _release(self) -> None:
        # The SDK's response owns the connection, where there is one to own it.
        getattr(self._attachment, "_response", self._attachment).close()
        super()._release()
