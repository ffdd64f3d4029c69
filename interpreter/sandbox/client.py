"""The host's end of the exchange with a sandbox's runner."""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from queue import Empty, SimpleQueue

from interpreter.core.errors import SandboxError
from interpreter.core.results import Status
from interpreter.core.timers import Timer
from interpreter.sandbox import protocol
from interpreter.sandbox.backends.base import Process
from interpreter.sandbox.block import Block
from interpreter.sandbox.limiter import Slot
from interpreter.sandbox.protocol import Answer, FileRequest, ProtocolError, Report, Run

_log = logging.getLogger(__name__)

_SECONDS_TO_REPORT = 60
_SECONDS_TO_ANSWER = 60
_SECONDS_TO_ANSWER_A_PING = 2
# A removal that began at once would take the processor from a caller who is about to return.
_SECONDS_BEFORE_REMOVAL = 0.003
# Enough to keep the connection busy while the runner is writing.
_REQUESTS_AHEAD = 3


class RefusedError(SandboxError):
    """The work folder did not allow it. The message is only the cause, such as a full folder."""


class Client:
    """It frees the slot once the process is gone."""

    def __init__(self, process: Process, slot: Slot) -> None:
        self.name, self.slot = process.name, slot
        self._process, self._pipe = process, process.pipe
        self._host = os.getpid()  # a forked child must leave its parent's sandbox alone
        self._killed = self._hung_up = False
        self._report: Future[Report | str] = Future()
        self._block: Block | None = None
        self._answers_due = threading.Semaphore(0)
        # Text is the reason why no answer will come.
        self._answers: SimpleQueue[tuple[Answer, bytes] | str] = SimpleQueue()
        threading.Thread(target=self._listen, name="sandbox-reader", daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._killed and self._host == os.getpid()

    def send(self, request: protocol.Request, payload: bytes = b"") -> None:
        self._pipe.write(protocol.encode(request, payload))

    def probe(self, sentinel: str) -> Report | str:
        """The runner's report, or what it did instead."""
        self.send(protocol.Probe(sentinel=sentinel))
        try:
            return self._report.result(_SECONDS_TO_REPORT)
        except TimeoutError:
            return f"it was silent for {_SECONDS_TO_REPORT} s"

    def ping(self) -> bool:
        self._answers_due.release()
        self.send(protocol.Signal(type="ping"))
        with contextlib.suppress(Empty):
            return not isinstance(self._answers.get(timeout=_SECONDS_TO_ANSWER_A_PING), str)
        return False

    def expect(self, block: Block) -> None:
        """From now on, the block ends if the sandbox does."""
        self._block = block
        if not self.alive:
            block.abort("crashed", "The sandbox was lost before the code could run.")

    def run(self, block: Block, timeout: float) -> None:
        self.send(Run(block=block.number, job=block.job, timeout=timeout, limits=block.limits))

    def ask(self, requests: Iterable[tuple[FileRequest, bytes]]) -> list[bytes]:
        """Have things done in the work folder, and return the answers' payloads."""
        answers: list[tuple[Answer, bytes]] = []
        unanswered = 0
        try:
            for request, payload in requests:
                self._answers_due.release()
                unanswered += 1
                with self._answer_deadline():
                    self.send(request, payload)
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

    def kill(self, status: Status, reason: str) -> None:
        """Destroy the sandbox through its back end, and end the running block with `status`."""
        self._end(status, reason)
        if self._host == os.getpid():
            try:
                self._process.kill()
            finally:
                self.slot.free()

    def kill_quietly(self, status: Status, reason: str) -> None:
        with contextlib.suppress(SandboxError):  # the owner's `close` tries again, and tells
            self.kill(status, reason)

    def hang_up(self, status: Status, reason: str) -> None:
        """Like `kill`, but the reading thread waits for the back end in the caller's place."""
        self._end(status, reason)
        self._hung_up = True
        if not self._pipe.stop_reading():
            self.kill_quietly(status, reason)

    def _end(self, status: Status, reason: str) -> None:
        self._killed = self.slot.is_closing = True
        self._answers.put(reason)
        if self._block:
            self._block.abort(status, reason)

    def _next_answer(self) -> tuple[Answer, bytes]:
        with self._answer_deadline():
            answer = self._answers.get() if self.alive else "The sandbox was lost."
        if isinstance(answer, str):
            raise SandboxError(f"{answer} Try again; the conversation goes on in a new one.")
        return answer

    @contextlib.contextmanager
    def _answer_deadline(self) -> Iterator[None]:
        """A runner that has hung neither answers nor reads. Killing it ends both waits."""
        reason = "The sandbox stopped answering."
        timer = Timer(_SECONDS_TO_ANSWER, lambda: self.kill_quietly("crashed", reason))
        try:
            yield
        finally:
            timer.cancel()

    def _listen(self) -> None:
        decoder = protocol.Decoder()
        cause = "it ended unexpectedly"
        try:
            for data in self._pipe.read():
                for reply, payload in decoder.feed(data):
                    self._dispatch(reply, payload)
            if lines := self._pipe.last_words.decode(errors="replace").strip().splitlines():
                cause += f", saying {lines[-1]!r}"
        except ProtocolError as error:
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

    def _dispatch(self, reply: protocol.Reply, payload: bytes) -> None:
        if isinstance(reply, Answer) and self._answers_due.acquire(blocking=False):
            self._answers.put((reply, payload))
        elif self._block:
            self._block.accept(reply, payload)
        elif isinstance(reply, Report) and not self._report.done():
            self._report.set_result(reply)
        else:
            raise ProtocolError("a frame out of turn")
