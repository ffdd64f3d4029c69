"""A sandbox that has proven its isolation. It is killed if its runner lets a block overstay."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from interpreter.core.diagnosis import Isolation
from interpreter.core.errors import SandboxError
from interpreter.core.events import CallEvent, OutputEvent
from interpreter.core.limits import PIECE
from interpreter.core.results import Execution
from interpreter.core.threads import POLL_SECONDS, in_the_background
from interpreter.core.timers import Timer
from interpreter.sandbox import warm_up
from interpreter.sandbox.block import IN_JSON, Block
from interpreter.sandbox.calls import Calls, Respond
from interpreter.sandbox.client import SECONDS_OF_SILENCE, Client, RefusedError
from interpreter.sandbox.limiter import Holder
from interpreter.sandbox.policy import Policy
from interpreter.sandbox.protocol import (
    FileRequest,
    Finished,
    Interrupt,
    Job,
    Return,
    Signal,
    Stream,
)

# How long the runner gets to stop a block itself before the host kills the sandbox.
_DEADLINE_GRACE = 3.0
_INTERRUPT_GRACE = 1.5
_SECONDS_BETWEEN_PINGS = 0.25
_BYTES_READ_AT_ONCE = 16 * PIECE
_STOPPED = "The code was asked to stop, and no answer came."
_CLOSED = "The code was cut off before it could finish."
_KILLED = "The sandbox was killed."
_UNCONFIRMED = (
    "{0} has not confirmed that the sandbox is gone, so the code may still be running in it. "
    "It will be removed as soon as {0} answers."
)

Running = Generator[OutputEvent | CallEvent, None, None]


class Outcome(NamedTuple):
    execution: Execution
    json: dict[Stream, bytes]
    """Untrusted: what it sent besides text, such as the block's tables or the file's card."""
    ending: Finished


class Sandbox:
    """It does one thing at a time, for one holder."""

    def __init__(self, client: Client, proof: Isolation, policy: Policy) -> None:
        self.name, self.proof = client.name, proof
        self.steps_left = warm_up.steps_for(policy)
        self._client = client
        self._timeout = policy.timeout
        self._removed_in_background = False
        self._blocks_run = 0
        self._last: Block | None = None
        self._deadline = math.inf
        self._is_stopping: Callable[[], bool] = lambda: False

    @property
    def alive(self) -> bool:
        return self._client.alive

    def is_still_there(
        self, gives_up: Callable[[], bool] = lambda: False, seconds: float = SECONDS_OF_SILENCE
    ) -> bool:
        """Unlike `alive`, this asks the sandbox, and closes it if no answer comes."""
        has_answered = False
        try:
            return (has_answered := self.alive and self._client.ping(seconds, gives_up))
        finally:
            if not has_answered:  # after Ctrl-C too: the answer would go to the next request
                self.hang_up()

    def heed(self, is_stopping: Callable[[], bool]) -> None:
        """While that holds, a transfer is given up as soon as the sandbox falls silent.

        Running a job replaces it with that job's `cancel`.
        """
        self._is_stopping = is_stopping

    def warm_up(self) -> None:
        """Take one short step that the first block is then spared."""
        # Its number is 0. Tracebacks show the others, which must not depend on the warm-up.
        self._last = block = Block(0, self.steps_left.pop(0))
        timeout = block.job.timeout or self._timeout
        deadline = time.monotonic() + timeout + _DEADLINE_GRACE
        self._client.expect(block)
        self._client.run(block, timeout)
        # A caller may be waiting for this sandbox or its slot, so a hang must show at once.
        while not block.ended.wait(_SECONDS_BETWEEN_PINGS):
            if time.monotonic() > deadline or not self.is_still_there():
                self.hang_up()
        ending = self.outcome().ending
        # An error is one that the code would meet as well. Anything else leaves work half done.
        if ending.status not in ("ok", "error") or ending.lost:
            self.hang_up()
            raise SandboxError(f"A sandbox could not be warmed up: {ending.error}")

    def hand_to(self, holder: Holder, timeout: float, removed_in_background: bool) -> None:
        self._client.supervisor.slot.holder = holder
        self._timeout, self._removed_in_background = timeout, removed_in_background

    def stream(self, job: Job, cancel: threading.Event, respond: Respond | None = None) -> Running:
        """Yield the job's output and calls as they come. Closing the generator stops the job."""
        self._blocks_run += 1
        self.heed(cancel.is_set)
        return self._run(Block(self._blocks_run, job, Calls(respond) if respond else None), cancel)

    def run(self, job: Job, cancel: threading.Event, respond: Respond | None = None) -> Outcome:
        for _ in self.stream(job, cancel, respond):
            pass
        return self.outcome()

    def outcome(self) -> Outcome:
        """That of the last job, even if it was stopped."""
        block = self._last
        assert block
        assert block.ending
        json: dict[Stream, bytes] = {stream: bytes(block.data[stream]) for stream in IN_JSON}
        done = block.execution(self.proof)
        if self._client.cut_off is block:
            if not self._client.supervisor.is_gone:
                doubt = _UNCONFIRMED.format(self._client.supervisor.process.engine_name)
                done = done.model_copy(update={"error": f"{done.error} {doubt}"})
            elif done.status in ("timeout", "cancelled"):
                done = done.model_copy(update={"error": f"{done.error} {_KILLED}"})
        return Outcome(done, json, block.ending)

    def expect_load(self) -> None:
        """Have it import pandas while a file is on its way, if no code has run yet."""
        self._client.send(Signal(type="expect_load"))

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        """Put a file into the work folder, in place of whatever has its name."""
        self._ask(FileRequest(type="create", name=name))
        append = FileRequest(type="append", name=name)
        self._client.ask(((append, piece) for piece in pieces), self._is_stopping)

    def read(self, name: str, size: int) -> Iterator[bytes]:
        """The file, in pieces."""
        for start in range(0, size, _BYTES_READ_AT_ONCE):
            offsets = range(start, end := min(start + _BYTES_READ_AT_ONCE, size), PIECE)
            requests = (FileRequest(type="read", name=name, offset=offset) for offset in offsets)
            pieces = self._client.ask(((request, b"") for request in requests), self._is_overdue)
            if sum(map(len, pieces)) != end - start:
                raise RefusedError("it is not of the size that was announced")
            yield from pieces

    def make_folder(self, name: str) -> None:
        self._ask(FileRequest(type="make_folder", name=name))

    def remove(self, name: str) -> None:
        self._ask(FileRequest(type="remove", name=name))

    def close(self) -> None:
        """Destroy the sandbox. Any thread may call this, any number of times."""
        # Between blocks everything in it is frozen. Running code is seen to its end.
        is_at_rest = not self._last or self._last.ending
        self.hang_up()
        if not (self._removed_in_background and is_at_rest):
            self._client.supervisor.confirm()

    def hang_up(self) -> None:
        """Close it, without waiting until it is gone."""
        self._client.hang_up("cancelled", _CLOSED)

    def _ask(self, request: FileRequest) -> None:
        self._client.ask([(request, b"")], self._is_stopping)

    def _is_overdue(self) -> bool:
        """A block's files are part of its result, so its deadline counts for them too."""
        return self._is_stopping() or time.monotonic() > self._deadline

    def _run(self, block: Block, cancel: threading.Event) -> Running:
        self._last, timeout = block, block.job.timeout or self._timeout
        self._deadline = time.monotonic() + timeout
        self._client.expect(block)
        stop_wanted = threading.Event()
        watch = partial(self._watch, block, timeout, cancel, stop_wanted)
        # On its own thread, so that the deadline and `cancel` hold while the caller is elsewhere.
        timer = Timer(POLL_SECONDS, watch)
        try:
            self._client.run(block, timeout)
            if block.calls:
                send = partial(self._client.send, Return(block=block.number))
                in_the_background(partial(block.calls.serve, send), "functions")
            while not block.ending:
                block.wait_for_news(POLL_SECONDS)
                yield from block.unseen()
        finally:
            stop_wanted.set()
            if not block.ended.wait(2 * _INTERRUPT_GRACE):
                self._client.hang_up("cancelled", _STOPPED)
            timer.cancel()
            if not self.alive:
                self._client.supervisor.confirm(in_a_hurry=True)
        yield from block.unseen(final=True)

    def _watch(self, block: Block, timeout: float, *stop_signs: threading.Event) -> None:
        """Kill the sandbox if the runner does not end the block in time, or when asked to."""
        deadline, late = time.monotonic() + timeout, False
        while not block.ended.wait(POLL_SECONDS):
            if any(sign.is_set() for sign in stop_signs):
                # Writing to a runner that has hung could block this thread too.
                in_the_background(partial(self._client.send, Interrupt(block=block.number)))
                if not block.ended.wait(_INTERRUPT_GRACE):
                    self._client.hang_up("cancelled", _STOPPED)
            elif time.monotonic() > deadline and not late:
                # Counted from now: if this process was suspended, the ending may be waiting for us.
                deadline, late = time.monotonic() + _DEADLINE_GRACE, True
            elif time.monotonic() > deadline:
                reason = f"No result came within the time limit of {timeout:g} s."
                self._client.hang_up("timeout", reason)
