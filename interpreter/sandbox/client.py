"""The host's end of the conversation with a container's runner."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from queue import Empty, SimpleQueue

from interpreter.core import timers
from interpreter.core.errors import SandboxError
from interpreter.core.limits import FULL_OUTPUT_BYTES, OUTPUT_BYTES
from interpreter.core.results import Status
from interpreter.sandbox.backends.docker.container import Container
from interpreter.sandbox.backends.docker.pipe import Pipe
from interpreter.sandbox.block import Block
from interpreter.sandbox.jobs import Job, RefusedError
from interpreter.sandbox.protocol import Answer, Decoder, Header, Report, WireError, encode

_log = logging.getLogger(__name__)

_SECONDS_TO_REPORT = 60
_SECONDS_TO_ANSWER = 60
_SECONDS_TO_ANSWER_A_PING = 2
# A removal that began at once would take the processor from a caller who is about to return.
_SECONDS_BEFORE_REMOVAL = 0.003
# Enough to keep the connection busy while the runner is writing.
_REQUESTS_AHEAD = 3


class Runner:
    def __init__(self, container: Container, pipe: Pipe) -> None:
        self.name = container.name
        self._killed = self._hung_up = False
        self._container = container
        self._pipe = pipe
        self._report: Future[Report | str] = Future()
        self._block: Block | None = None
        self._blocks_started = 0
        self._answers_due = threading.Semaphore(0)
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

    def ping(self) -> bool:
        self._answers_due.release()
        self._pipe.write(encode({"type": "ping"}))
        with contextlib.suppress(Empty):
            return not isinstance(self._answers.get(timeout=_SECONDS_TO_ANSWER_A_PING), str)
        return False

    def next_block(self, job: Job, is_counted: bool) -> Block:
        """Tracebacks show the number, which must not depend on how warm the sandbox was."""
        self._blocks_started += is_counted
        limit = FULL_OUTPUT_BYTES if job.full_output else OUTPUT_BYTES
        block = self._block = Block(self._blocks_started if is_counted else 0, limit)
        if not self.alive:
            block.abort("crashed", "The sandbox was lost before the code could run.")
        return block

    def run(self, block: Block, job: Job, timeout: float) -> None:
        header = {"type": "run", "block": block.number, "language": job.language}
        header |= {"purpose": job.purpose, "timeout": timeout}
        header |= {"output_limit": block.output_limit, "full_output": job.full_output}
        self._pipe.write(encode(header, job.code.encode()))

    def expect_card(self) -> None:
        self._pipe.write(encode({"type": "expect_card"}))

    def ask(self, requests: Iterable[tuple[dict[str, object], bytes]]) -> list[bytes]:
        """Have things done in the work folder, and return the answers' payloads."""
        answers: list[tuple[Answer, bytes]] = []
        unanswered = 0
        try:
            for header, payload in requests:
                self._answers_due.release()
                unanswered += 1
                with self._patience():
                    self._pipe.write(encode(header, payload))
                if unanswered > _REQUESTS_AHEAD:
                    answers.append(self._next_answer())
                    unanswered -= 1
            while unanswered:
                answers.append(self._next_answer())
                unanswered -= 1
        finally:
            if unanswered:  # after Ctrl-C, say: the answers would go to the next requests
                self.kill("crashed", "The sandbox was given up in the middle of a transfer.")
        if refusal := next((answer.error for answer, _ in answers if answer.error), None):
            raise RefusedError(refusal[:200])
        return [payload for _, payload in answers]

    def interrupt(self, block: Block) -> None:
        self._pipe.write(encode({"type": "interrupt", "block": block.number}))

    def kill(self, status: Status, reason: str) -> None:
        """Destroy the container through the engine, and end the running block with `status`."""
        self._end(status, reason)
        self._container.remove()

    def hang_up(self, status: Status, reason: str) -> None:
        """Like `kill`, but the reading thread waits for the engine in the caller's place."""
        self._end(status, reason)
        self._hung_up = True
        if not self._pipe.stop_reading():
            with contextlib.suppress(SandboxError):
                self._container.remove()

    def _end(self, status: Status, reason: str) -> None:
        self._killed = True
        self._answers.put(reason)
        if self._block:
            self._block.abort(status, reason)

    def _next_answer(self) -> tuple[Answer, bytes]:
        with self._patience():
            answer = self._answers.get() if self.alive else "The sandbox was lost."
        if isinstance(answer, str):
            raise SandboxError(f"{answer} Try again; the conversation goes on in a new one.")
        return answer

    @contextlib.contextmanager
    def _patience(self) -> Iterator[None]:
        """A runner that has hung neither answers nor reads. Closing the pipe ends both waits."""
        timer = timers.after(_SECONDS_TO_ANSWER, self._pipe.close)
        try:
            yield
        finally:
            timer.cancel()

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
            if self._hung_up:
                time.sleep(_SECONDS_BEFORE_REMOVAL)
            try:
                self.kill("crashed", f"The sandbox was lost: {cause}.")
            except SandboxError as error:
                if self._hung_up:  # or else the owner's `close` tries again, and tells
                    _log.warning("%s", error)

    def _dispatch(self, header: Header, payload: bytes) -> None:
        if isinstance(header, Answer) and self._answers_due.acquire(blocking=False):
            self._answers.put((header, payload))
        elif self._block:
            self._block.accept(header, payload)
        elif isinstance(header, Report) and not self._report.done():
            self._report.set_result(header)
        else:
            raise WireError("a frame out of turn")
