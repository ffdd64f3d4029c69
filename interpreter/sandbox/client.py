"""The host's end of the exchange with a sandbox's runner."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, InvalidStateError
from queue import Empty, SimpleQueue

from interpreter.core.errors import SandboxError
from interpreter.core.results import Status
from interpreter.core.threads import POLL_SECONDS, has_finished
from interpreter.core.timers import Timer
from interpreter.sandbox import protocol
from interpreter.sandbox.backends.base import Loss, Pipe
from interpreter.sandbox.block import Block
from interpreter.sandbox.protocol import Answer, FileRequest, ProtocolError, Report, Run
from interpreter.sandbox.supervisor import Supervisor

SECONDS_OF_SILENCE = 2.0
"""A runner that somebody is waiting for has hung if it says nothing for this long."""
_SECONDS_TO_REPORT = 60
_SECONDS_TO_ANSWER = 60
# Enough to keep the connection busy while the runner is writing.
_REQUESTS_AHEAD = 3
_SILENT = "The sandbox stopped answering."


class RefusedError(SandboxError):
    """The work folder did not allow it. The message is only the cause, such as a full folder."""


class Client:
    def __init__(self, supervisor: Supervisor) -> None:
        self.name, self.supervisor = supervisor.process.name, supervisor
        self.cut_off: Block | None = None
        """The block that was running when we hung up."""
        self._hung_up = False
        self._report: Future[Report | str] = Future()
        self._block: Block | None = None
        self._bytes_heard = 0
        self._answers_due = threading.Semaphore(0)
        # Text is the reason why no answer will come.
        self._answers: SimpleQueue[tuple[Answer, bytes] | str] = SimpleQueue()

    @property
    def alive(self) -> bool:
        return not self._hung_up and self.supervisor.is_ours

    def start(self, gives_up: Callable[[], bool]) -> bool:
        return self.supervisor.start(self._listen, gives_up)

    def send(self, request: protocol.Request, payload: bytes = b"") -> None:
        self.supervisor.process.pipe.write(protocol.encode(request, payload))

    def probe(self, request: protocol.Probe, gives_up: Callable[[], bool]) -> Report | None:
        """The runner's report, or None if the caller gave up.

        Raise ProtocolError with what the runner did instead.
        """
        self.send(request)
        silent = f"it was silent for {_SECONDS_TO_REPORT} s"
        timer = Timer(_SECONDS_TO_REPORT, lambda: self._note_report(silent))
        try:
            report = self._report.result() if has_finished(self._report, gives_up) else None
        finally:
            timer.cancel()
        if isinstance(report, str):
            raise ProtocolError(report)
        return report

    def ping(self, seconds: float, gives_up: Callable[[], bool]) -> bool:
        """If it returns False, hang up: the answer would go to the next request."""
        self._answers_due.release()
        self.send(protocol.Signal(type="ping"))
        for _ in range(round(seconds / POLL_SECONDS)):
            with contextlib.suppress(Empty):
                return not isinstance(self._answers.get(timeout=POLL_SECONDS), str)
            if gives_up():
                break
        return False

    def expect(self, block: Block) -> None:
        """From now on, the block ends if the sandbox does."""
        self._block = block
        if not self.alive:
            block.abort("crashed", "The sandbox was lost before the code could run.")

    def run(self, block: Block, timeout: float) -> None:
        self.send(Run(block=block.number, job=block.job, timeout=timeout, limits=block.limits))

    def ask(
        self, requests: Iterable[tuple[FileRequest, bytes]], is_urgent: Callable[[], bool]
    ) -> list[bytes]:
        """Have things done in the work folder, and return the answers' payloads.

        While it is urgent, the transfer goes on only as long as the runner keeps talking.
        """
        answers: list[tuple[Answer, bytes]] = []
        unanswered = 0
        try:
            for request, payload in requests:
                self._answers_due.release()
                unanswered += 1
                with self._answer_deadline(is_urgent):
                    self.send(request, payload)
                if unanswered > _REQUESTS_AHEAD:
                    answers.append(self._next_answer(is_urgent))
                    unanswered -= 1
            while unanswered:
                answers.append(self._next_answer(is_urgent))
                unanswered -= 1
        finally:
            if unanswered:  # after Ctrl-C, say: the answers would go to the next requests
                self.hang_up("crashed", "The sandbox was given up in the middle of a transfer.")
                self.supervisor.confirm(in_a_hurry=True)
        if refusal := next((answer.error for answer, _ in answers if answer.error), None):
            raise RefusedError(refusal[:200])
        return [payload for _, payload in answers]

    def hang_up(self, status: Status, reason: str) -> None:
        """End the running block with `status`, and have the sandbox removed. This never waits."""
        self._hung_up = True
        self._answers.put(reason)
        if (block := self._block) and not block.ending:
            self.cut_off = block
            block.abort(status, reason)
        self.supervisor.stop()

    def _next_answer(self, is_urgent: Callable[[], bool]) -> tuple[Answer, bytes]:
        with self._answer_deadline(is_urgent):
            answer = self._answers.get() if self.alive else "The sandbox was lost."
        if isinstance(answer, str):
            raise SandboxError(f"{answer} Try again; the conversation goes on in a new one.")
        return answer

    @contextlib.contextmanager
    def _answer_deadline(self, is_urgent: Callable[[], bool]) -> Iterator[None]:
        """A runner that has hung neither answers nor reads. Hanging up ends both waits."""
        is_over = threading.Event()

        def watch() -> None:
            # Counted in rounds, so that time in which this process was suspended does not count.
            waited, silence, heard = 0.0, 0.0, self._bytes_heard
            while not is_over.wait(POLL_SECONDS):
                waited += POLL_SECONDS
                silence = silence + POLL_SECONDS if heard == self._bytes_heard else 0
                heard = self._bytes_heard
                if waited > _SECONDS_TO_ANSWER or (silence > SECONDS_OF_SILENCE and is_urgent()):
                    return self.hang_up("crashed", _SILENT)
            return None

        timer = Timer(POLL_SECONDS, watch)
        try:
            yield
        finally:
            timer.cancel()
            is_over.set()

    def _listen(self, pipe: Pipe) -> None:
        decoder = protocol.Decoder()
        status: Status = "crashed"
        cause = "its connection ended unexpectedly"
        try:
            for data in pipe.read():
                self._bytes_heard += len(data)
                for reply, payload in decoder.feed(data):
                    self._dispatch(reply, payload)
            if lines := pipe.last_words.decode(errors="replace").strip().splitlines():
                cause = f"it ended unexpectedly, saying {lines[-1]!r}"
            elif loss := self._ask_why():
                status, cause = loss
        except ProtocolError as error:
            cause = f"it sent {error}"
        finally:
            self._note_report(cause)
            self.hang_up(status, f"The sandbox was lost: {cause}.")

    def _ask_why(self) -> Loss | None:
        """Only if somebody is waiting to hear it, since it takes time."""
        is_awaited = not self._report.done() or (self._block and not self._block.ending)
        return self.supervisor.process.cause_of_loss() if is_awaited and self.alive else None

    def _dispatch(self, reply: protocol.Reply, payload: bytes) -> None:
        if isinstance(reply, Answer) and self._answers_due.acquire(blocking=False):
            self._answers.put((reply, payload))
        elif self._block:
            is_spent = isinstance(reply, protocol.Finished) and reply.exceeded_scratch
            self._hung_up |= is_spent  # before anybody hears of the ending
            self._block.accept(reply, payload)
            if is_spent:
                self.hang_up("crashed", "The sandbox has used up its scratch space.")
        elif isinstance(reply, Report) and not self._report.done():
            self._note_report(reply)
        else:
            raise ProtocolError("a frame out of turn")

    def _note_report(self, report: Report | str) -> None:
        with contextlib.suppress(InvalidStateError):  # the first counts
            self._report.set_result(report)
