"""The host's record of a running block.

The reading thread fills it and never waits for the caller, so a slow caller can neither stall the
runner nor make a block that finished in time look late.
"""

import threading
import time
from collections.abc import Iterator
from encodings import utf_8
from typing import Final

from pydantic import ValidationError

from interpreter.core.diagnosis import Isolation
from interpreter.core.events import CallEvent, OutputEvent
from interpreter.core.limits import FULL_OUTPUT_BYTES, LARGEST_JSON_BYTES, OUTPUT_BYTES, PIECE
from interpreter.core.results import Execution, Package, Status
from interpreter.sandbox.calls import Calls
from interpreter.sandbox.protocol import (
    Call,
    Chunk,
    Execute,
    Finished,
    Job,
    ProtocolError,
    Reply,
    Stream,
)

PRINTED: Final = "stdout", "stderr"
IN_JSON: Final[tuple[Stream, ...]] = "tables", "formulas", "outline", "report", "observations"


class _Capture:
    """One stream's bytes, decoded so that a character split across two frames stays whole."""

    def __init__(self, data: bytearray) -> None:
        self.data = data
        self._shown = 0
        self._decoder = utf_8.IncrementalDecoder(errors="surrogateescape")

    def unseen(self, final: bool) -> Iterator[bytes]:
        """In pieces that end between characters."""
        for start in range(self._shown, len(self.data), PIECE):
            fresh = self.data[start : start + PIECE]
            self._shown += len(fresh)
            yield self._decoder.decode(fresh).encode(errors="surrogateescape")
        if final and self.data:
            yield self._decoder.decode(b"", final).encode(errors="surrogateescape")


class Block:
    def __init__(self, number: int, job: Job, calls: Calls | None = None) -> None:
        self.number, self.job, self.calls = number, job, calls
        is_full = isinstance(job, Execute) and job.full_output
        text = FULL_OUTPUT_BYTES if is_full else OUTPUT_BYTES
        self.limits: dict[Stream, int] = {"stdout": text, "stderr": text, "value": text}
        self.limits |= dict.fromkeys(IN_JSON, LARGEST_JSON_BYTES)
        self.ended = threading.Event()
        self._started = time.monotonic()
        self.data = {stream: bytearray() for stream in self.limits}
        self._captures = {stream: _Capture(self.data[stream]) for stream in PRINTED}
        self._news = threading.Event()
        # The first wins. A lock could deadlock: garbage collection may close us from any thread.
        self._endings: list[Finished] = []

    @property
    def ending(self) -> Finished | None:
        return self._endings[0] if self._endings else None

    def accept(self, reply: Reply, payload: bytes) -> None:
        is_ours = isinstance(reply, Chunk | Call | Finished) and reply.block == self.number
        if is_ours and isinstance(reply, Call) and self.calls and not self.ending:
            self.calls.accept(reply, payload)
            return
        if self.ending or not (is_ours and isinstance(reply, Chunk | Finished)):
            raise ProtocolError("a frame out of turn")
        if isinstance(reply, Finished):
            self._end(reply)
            return
        data = self.data[reply.stream]
        if len(data) + len(payload) > self.limits[reply.stream]:
            raise ProtocolError("more output than its limit")
        data += payload
        self._news.set()

    def abort(self, status: Status, error: str) -> None:
        """End the block without the runner's word, unless it has ended already."""
        seconds = time.monotonic() - self._started
        self._end(
            Finished(
                type="finished", block=self.number, status=status, error=error, seconds=seconds
            )
        )

    def wait_for_news(self, seconds: float) -> None:
        """Return when there is new output or an ending, or after `seconds`."""
        if self._news.wait(seconds):
            self._news.clear()

    def unseen(self, final: bool = False) -> Iterator[OutputEvent | CallEvent]:
        yield from self.calls.unseen() if self.calls else ()
        for stream in PRINTED:
            for piece in filter(None, self._captures[stream].unseen(final)):
                text = piece.decode(errors="replace")
                raw = None if text.encode() == piece else piece
                yield OutputEvent(stream=stream, text=text, raw=raw)

    def execution(self, isolation: Isolation) -> Execution:
        """Without its tables and files. The block must have ended."""
        ending = self._endings[0]
        stdout, stderr, value = (self.data[s].decode(errors="replace") for s in (*PRINTED, "value"))
        is_typescript = isinstance(self.job, Execute) and self.job.is_typescript
        return Execution(
            code=self.job.code if isinstance(self.job, Execute) else "",
            language="typescript" if is_typescript else self.job.language,
            stdout=stdout,
            stderr=stderr,
            value=value if value and ending.status == "ok" else None,
            truncated=bool(ending.left_out),
            characters_left_out={s: ending.left_out[s] for s in PRINTED if s in ending.left_out},
            isolation=isolation,
            status=ending.status,
            error=ending.error,
            seconds=ending.seconds,
            read_as_attached=ending.read_as_attached,
            missing_package=_package(ending.missing_package),
            calls=self.calls.made if self.calls else [],
        )

    def _end(self, ending: Finished) -> None:
        if self.calls:
            self.calls.close()
        self._endings.append(ending)
        self.ended.set()
        self._news.set()


def _package(claimed: dict[str, str] | None) -> Package | None:
    try:
        return Package.model_validate(claimed) if claimed else None
    except ValidationError:
        return None
