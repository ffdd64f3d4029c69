"""The host's end of the conversation with a container's runner."""

import contextlib
import threading
from concurrent.futures import Future
from queue import Empty, SimpleQueue

from interpreter.errors import SandboxError
from interpreter.results import Status
from interpreter.sandbox import Job, LostError, RefusedError
from interpreter.sandbox.block import OUTPUT_LIMIT, Block
from interpreter.sandbox.container import Container
from interpreter.sandbox.pipe import Pipe
from interpreter.sandbox.wire import Answer, Decoder, Header, Report, WireError, encode

_SECONDS_TO_REPORT = 60
_SECONDS_TO_ANSWER = 60


class Runner:
    def __init__(self, container: Container, pipe: Pipe) -> None:
        self.name = container.name
        self._killed = False
        self._container = container
        self._pipe = pipe
        self._report: Future[Report | str] = Future()
        self._block: Block | None = None
        self._blocks_started = 0
        self._is_asked = False
        # Text is the reason why no answer will come.
        self._answers: SimpleQueue[tuple[Answer, bytes] | str] = SimpleQueue()
        threading.Thread(target=self._listen, name="sandbox-reader", daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._killed and self._container.is_ours

    def probe(self, sentinel: str) -> Report | str:
        """The runner's report, or what it did instead."""
        self._pipe.write(encode({"type": "probe", "sentinel": sentinel}))
        try:
            return self._report.result(_SECONDS_TO_REPORT)
        except TimeoutError:
            return f"it was silent for {_SECONDS_TO_REPORT} s"

    def next_block(self) -> Block:
        self._blocks_started += 1
        block = self._block = Block(self._blocks_started)
        if not self.alive:
            block.abort("crashed", "The sandbox was lost before the code could run.")
        return block

    def run(self, block: Block, job: Job, timeout: float) -> None:
        header = {"type": "run", "block": block.number, "language": job.language}
        header |= {"purpose": job.purpose, "timeout": timeout, "output_limit": OUTPUT_LIMIT}
        self._pipe.write(encode(header, job.code.encode()))

    def ask(self, request: dict[str, object], payload: bytes = b"") -> bytes:
        """Have something done in the work folder, and return the answer's payload."""
        answer: tuple[Answer, bytes] | str = "The sandbox was lost: it stopped answering."
        try:
            self._is_asked = True
            # On a thread, since a runner that has hung would not take the payload either.
            frame = [encode(request, payload)]
            threading.Thread(target=self._pipe.write, args=frame, daemon=True).start()
            with contextlib.suppress(Empty):
                answer = self._answers.get(self.alive, _SECONDS_TO_ANSWER)
        finally:
            if isinstance(answer, str):  # after Ctrl-C too, or the answer would go to the next
                self.kill("crashed", answer)
        if isinstance(answer, str):
            raise LostError(f"{answer} Try again; the conversation goes on in a new one.")
        if answer[0].error:
            raise RefusedError(answer[0].error[:200])
        return answer[1]

    def interrupt(self, block: Block) -> None:
        self._pipe.write(encode({"type": "interrupt", "block": block.number}))

    def kill(self, status: Status, reason: str) -> None:
        """Destroy the container through the engine, and end the running block with `status`."""
        self._killed = True
        self._answers.put(reason)
        if self._block:
            self._block.abort(status, reason)
        self._container.remove()

    def _listen(self) -> None:
        decoder = Decoder()
        cause = "it ended unexpectedly"
        try:
            for data in self._pipe.read():
                for header, payload in decoder.feed(data):
                    self._dispatch(header, payload)
            if lines := self._pipe.last_words.decode(errors="replace").strip().splitlines():
                cause += f", saying {lines[-1]!r}"
        except WireError as error:
            cause = f"it sent {error}"
        finally:
            if not self._report.done():
                self._report.set_result(cause)
            with contextlib.suppress(SandboxError):  # the owner's `close` tries again, and tells
                self.kill("crashed", f"The sandbox was lost: {cause}.")

    def _dispatch(self, header: Header, payload: bytes) -> None:
        if isinstance(header, Answer) and self._is_asked:
            self._is_asked = False
            self._answers.put((header, payload))
        elif self._block:
            self._block.accept(header, payload)
        elif isinstance(header, Report) and not self._report.done():
            self._report.set_result(header)
        else:
            raise WireError("a frame out of turn")
