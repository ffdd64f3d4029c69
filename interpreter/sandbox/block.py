"""The host's record of a running block.

The reading thread fills it and never waits for the caller, so a slow caller can neither stall the
runner nor make a block that finished in time look late.
"""

import codecs
import threading
import time
from collections.abc import Iterator
from typing import Literal

from interpreter.core.events import OutputEvent
from interpreter.core.limits import PIECE
from interpreter.core.results import Status
from interpreter.sandbox.protocol import Finished, Header, Output, WireError


class _Capture:
    """One stream's bytes, decoded so that a character split across two frames stays whole."""

    def __init__(self) -> None:
        self.data = bytearray()
        self._shown = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="surrogateescape")

    def unseen(self, final: bool) -> Iterator[bytes]:
        """In pieces that end between characters."""
        for start in range(self._shown, len(self.data), PIECE):
            fresh = self.data[start : start + PIECE]
            self._shown += len(fresh)
            yield self._decoder.decode(fresh).encode(errors="surrogateescape")
        if final:
            yield self._decoder.decode(b"", final).encode(errors="surrogateescape")


class Block:
    def __init__(self, number: int, output_limit: int) -> None:
        self.number = number
        self.output_limit = output_limit
        self.data = b""
        self.ended = threading.Event()
        self._started = time.monotonic()
        self._captures: dict[Literal["stdout", "stderr"], _Capture] = {
            "stdout": _Capture(),
            "stderr": _Capture(),
        }
        self._news = threading.Event()
        # The first wins. A lock could deadlock: garbage collection may close us from any thread.
        self._endings: list[Finished] = []

    @property
    def ending(self) -> Finished | None:
        return self._endings[0] if self._endings else None

    def accept(self, header: Header, payload: bytes) -> None:
        if self.ending or not isinstance(header, Output | Finished) or header.block != self.number:
            raise WireError("a frame out of turn")
        if isinstance(header, Finished):
            self.data = payload
            self._end(header)
            return
        data = self._captures[header.stream].data
        if len(data) + len(payload) > self.output_limit:
            raise WireError("more output than its limit")
        data += payload
        self._news.set()

    def abort(self, status: Status, error: str) -> None:
        """End the block without the runner's word, unless it has ended already."""
        self._end(
            Finished(
                type="finished",
                block=self.number,
                status=status,
                value=None,
                error=error,
                truncated=False,
                lost=[],
                seconds=time.monotonic() - self._started,
            )
        )

    def wait_for_news(self, seconds: float) -> None:
        """Return when there is new output or an ending, or after `seconds`."""
        if self._news.wait(seconds):
            self._news.clear()

    def unseen_output(self, final: bool = False) -> Iterator[OutputEvent]:
        for stream, capture in self._captures.items():
            for piece in filter(None, capture.unseen(final)):
                text = piece.decode(errors="replace")
                raw = None if text.encode() == piece else piece
                yield OutputEvent(stream=stream, text=text, raw=raw)

    def text(self, stream: Literal["stdout", "stderr"]) -> str:
        return self._captures[stream].data.decode(errors="replace")

    def _end(self, ending: Finished) -> None:
        self._endings.append(ending)
        self.ended.set()
        self._news.set()
