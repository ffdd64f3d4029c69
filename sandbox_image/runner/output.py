"""Passes a block's output on as it comes, and past the limit keeps only the end."""

from collections.abc import Callable

# Room for the note that stands where output was left out.
_NOTE_SIZE = 64
_END_SIZE = 500_000
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))  # in UTF-8, each character has one other


class Relay:
    def __init__(self, limit: int, send: Callable[[bytes], None]) -> None:
        self._send = send
        self._head_room = limit - _END_SIZE
        self._tail_size = _END_SIZE - _NOTE_SIZE
        self._tail = bytearray()
        self.left_out = 0
        """In characters."""
        self.last_words = b""

    def write(self, data: bytes) -> None:
        self.last_words = (self.last_words + data)[-8192:]
        head, rest = data[: self._head_room], data[self._head_room :]
        if head:
            self._head_room -= len(head)
            self._send(head)
        self._tail += rest
        excess = max(0, len(self._tail) - self._tail_size)
        if excess:  # at least one, or cutting binary data would pass for cutting nothing
            self.left_out += len(self._tail[:excess].translate(None, _CONTINUATION_BYTES)) or 1
        del self._tail[:excess]

    def finish(self) -> None:
        if self.left_out:
            self._send(f"\n[... {self.left_out:,} characters left out ...]\n".encode())
        if self._tail:
            self._send(bytes(self._tail))
