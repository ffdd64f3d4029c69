"""The connection to a pod: an `exec` session, whose pipes the runner has taken over."""

from collections.abc import Iterator
from typing import cast

from websocket import ABNF, WebSocket, WebSocketException, frame_buffer

from interpreter.core.timers import Timer
from interpreter.sandbox.backends.socket_pipe import SocketPipe
from interpreter.sandbox.protocol import Signal, encode

# A message begins with the number of its stream.
_STDIN, _STDOUT, _STDERR = b"\0", b"\1", b"\2"
_SECONDS_BETWEEN_HEARTBEATS = 20


class Pipe(SocketPipe):
    """The client's own wrapper would let two threads use one TLS connection at once."""

    def __init__(self, connection: WebSocket) -> None:
        super().__init__(connection.sock)
        self._is_closed = False
        self._unread = memoryview(b"")
        self._heartbeat = Timer(_SECONDS_BETWEEN_HEARTBEATS, self._beat)

    def write(self, data: bytes) -> None:
        self._send(ABNF.create_frame(_STDIN + data, ABNF.OPCODE_BINARY).format())

    def read(self) -> Iterator[bytes]:
        stream = b""
        for frame in self._frames():
            data = cast(bytes, frame.data)
            if frame.opcode == ABNF.OPCODE_BINARY:
                stream, data = data[:1], data[1:]
            if stream == _STDOUT and data:
                yield data
            elif stream == _STDERR:
                self._note_stderr(data)

    def close(self) -> None:
        self._is_closed = True
        self._heartbeat.cancel()
        super().close()

    def _frames(self) -> Iterator[ABNF]:
        """Those that begin or continue a message."""
        frames = frame_buffer(self._take, skip_utf8_validation=True)
        try:
            while (frame := frames.recv_frame()).opcode != ABNF.OPCODE_CLOSE:
                if frame.opcode == ABNF.OPCODE_PING:
                    self._send(ABNF.create_frame(frame.data, ABNF.OPCODE_PONG).format())
                elif frame.opcode in (ABNF.OPCODE_BINARY, ABNF.OPCODE_CONT):
                    yield frame
        except (EOFError, WebSocketException):
            return

    def _take(self, most: int) -> bytes:
        if not (unread := self._unread or self._receive()):
            raise EOFError
        self._unread = unread[most:]
        return bytes(unread[:most])

    def _beat(self) -> None:
        """Without it the runner ends, and a load balancer drops the connection as idle."""
        if not self._is_closed:
            self.write(encode(Signal(type="heartbeat")))
            self._heartbeat = Timer(_SECONDS_BETWEEN_HEARTBEATS, self._beat)
