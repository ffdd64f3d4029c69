"""The runner's end of the wire format, on stdin and stdout."""

import contextlib
import fcntl
import json
import os
import select
import struct
import time
from collections import deque
from typing import Any

_LENGTHS = struct.Struct(">II")
_PIPE_BYTES = 1 << 20

Header = dict[str, Any]


class Outbox:
    """Bytes on their way into a pipe. It never blocks: a stalled reader can't delay a deadline."""

    def __init__(self, descriptor: int) -> None:
        os.set_blocking(descriptor, False)
        self._descriptor = descriptor
        self.pending = bytearray()

    def fileno(self) -> int:
        return self._descriptor

    def put(self, data: bytes) -> None:
        self.pending += data
        self.flush()

    def flush(self) -> None:
        with contextlib.suppress(BlockingIOError):
            try:
                del self.pending[: os.write(self._descriptor, self.pending)]
            except BrokenPipeError:
                self.pending.clear()


class Channel:
    """Frames from and to the host."""

    def __init__(self) -> None:
        self.outbox = Outbox(1)
        self.requests: deque[tuple[Header, bytes]] = deque()
        self.last_heard = time.monotonic()
        self._received = bytearray()
        self._buffer = memoryview(bytearray(_PIPE_BYTES))
        for pipe in (self, self.outbox):
            with contextlib.suppress(OSError):  # a large file then travels in fewer steps
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def fileno(self) -> int:
        return 0

    def send(self, header: Header, payload: bytes = b"") -> None:
        """It leaves, with any others, before the runner next waits."""
        encoded = json.dumps(header).encode()
        self.outbox.pending += _LENGTHS.pack(len(encoded), len(payload)) + encoded
        self.outbox.pending += payload

    def answer(self, payload: bytes = b"", error: str | None = None) -> None:
        self.send({"type": "answer", "error": error}, payload)

    def receive(self) -> None:
        """Queue the requests that have arrived, or end the container if the host is gone."""
        if not (size := os.readv(self.fileno(), [self._buffer])):
            os._exit(0)
        self.last_heard = time.monotonic()
        self._received += self._buffer[:size]
        while len(self._received) >= _LENGTHS.size:
            header_size, payload_size = _LENGTHS.unpack_from(self._received)
            payload_start = _LENGTHS.size + header_size
            end = payload_start + payload_size
            if len(self._received) < end:
                return
            header = json.loads(self._received[_LENGTHS.size : payload_start])
            if header["type"] != "heartbeat":
                self.requests.append((header, bytes(memoryview(self._received)[payload_start:end])))
            del self._received[:end]

    def next_request(self) -> tuple[Header, bytes]:
        if self.outbox.pending:
            self.outbox.flush()
        while not self.requests:
            unsent = [self.outbox] if self.outbox.pending else []
            readable, writable, _ = select.select([self], unsent, [])
            if writable:
                self.outbox.flush()
            if readable:
                self.receive()
        return self.requests.popleft()
