"""A proven container, which runs blocks and is killed if its runner lets one overstay."""

import contextlib
import threading
import time
from collections.abc import Generator, Iterable
from functools import partial

from interpreter.core import timers
from interpreter.core.diagnosis import Isolation
from interpreter.core.errors import SandboxError
from interpreter.core.events import OutputEvent
from interpreter.core.results import Execution, Status
from interpreter.core.threads import POLL_SECONDS
from interpreter.sandbox import warm_up
from interpreter.sandbox.block import Block
from interpreter.sandbox.client import Runner
from interpreter.sandbox.jobs import TEMP_FOLDER, Holder, Job, Outcome, RefusedError
from interpreter.sandbox.limiter import Seat
from interpreter.sandbox.policy import Policy
from interpreter.sandbox.protocol import LARGEST_PAYLOAD

# How long the runner gets to stop a block itself before the host kills the container.
_DEADLINE_GRACE = 3.0
_INTERRUPT_GRACE = 1.5
_STOPPED = "The code was stopped on request."
_CLOSED = "The sandbox was closed."


class DockerSandbox:
    def __init__(self, runner: Runner, proof: Isolation, policy: Policy, seat: Seat) -> None:
        self.name = runner.name
        self._runner = runner
        self.proof = proof
        self._timeout = policy.timeout
        self._seat = seat
        self._steps = warm_up.steps_for(policy)
        self._removed_in_background = False
        self._last: tuple[Job, Block] | None = None

    @property
    def alive(self) -> bool:
        return self._runner.alive

    @property
    def steps_left(self) -> int:
        return len(self._steps)

    def is_still_there(self) -> bool:
        has_answered = False
        try:
            return (has_answered := self.alive and self._runner.ping())
        finally:
            if not has_answered:  # after Ctrl-C too: the answer would go to the next request
                self.hang_up()

    def warm_up(self) -> None:
        for _ in self._run(self._steps.pop(0), threading.Event(), is_counted=False):
            pass
        outcome = self.outcome()
        # An error is one that the code would meet as well. Anything else leaves work half done.
        if outcome.execution.status not in ("ok", "error") or outcome.lost:
            self.hang_up()
            raise SandboxError(f"A sandbox could not be warmed up: {outcome.execution.error}")

    def hand_to(self, holder: Holder, timeout: float, removed_in_background: bool) -> None:
        self._seat.holder = holder
        self._timeout, self._removed_in_background = timeout, removed_in_background

    def execute(self, job: Job, cancel: threading.Event) -> Generator[OutputEvent, None, None]:
        return self._run(job, cancel, is_counted=True)

    def _run(
        self, job: Job, cancel: threading.Event, is_counted: bool
    ) -> Generator[OutputEvent, None, None]:
        timeout = job.timeout or self._timeout
        block = self._runner.next_block(job, is_counted)
        self._last = job, block
        stop_wanted = threading.Event()
        watch = partial(self._watch, block, timeout, cancel, stop_wanted)
        # On its own thread, so that the deadline and `cancel` hold while the caller is elsewhere.
        timer = timers.after(POLL_SECONDS, watch)
        try:
            self._runner.run(block, job, timeout)
            while not block.ending:
                block.wait_for_news(POLL_SECONDS)
                yield from block.unseen_output()
        finally:
            stop_wanted.set()
            if not block.ended.wait(2 * _INTERRUPT_GRACE) or not self.alive:
                self._kill("cancelled", _STOPPED)  # returns once the container is removed
            timer.cancel()
        yield from block.unseen_output(final=True)

    def outcome(self) -> Outcome:
        assert self._last is not None
        job, block = self._last
        ending = block.ending
        assert ending is not None
        execution = Execution(
            code=job.code,
            language=job.language,
            stdout=block.text("stdout"),
            stderr=block.text("stderr"),
            isolation=self.proof,
            **ending.model_dump(include={"status", "value", "error", "truncated", "seconds"}),
        )
        in_work = [change for change in ending.changes if not change.name.startswith(TEMP_FOLDER)]
        in_temp = [change for change in ending.changes if change.name.startswith(TEMP_FOLDER)]
        return Outcome(execution, block.data, in_work, in_temp, ending.unlisted, ending.lost)

    def expect_card(self) -> None:
        self._runner.expect_card()

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        self._runner.ask([({"type": "create", "name": name}, b"")])
        self._runner.ask(({"type": "append", "name": name}, piece) for piece in pieces)

    def read(self, name: str, size: int) -> list[bytes]:
        offsets = range(0, size, LARGEST_PAYLOAD)
        pieces = self._runner.ask(
            ({"type": "read", "name": name, "offset": n}, b"") for n in offsets
        )
        if sum(map(len, pieces)) != size:
            raise RefusedError("it is not of the size that was announced")
        return pieces

    def make_folder(self, name: str) -> None:
        self._runner.ask([({"type": "make_folder", "name": name}, b"")])

    def remove(self, name: str) -> None:
        self._runner.ask([({"type": "remove", "name": name}, b"")])

    def close(self) -> None:
        # Between blocks everything in it is frozen. Running code is seen to its end.
        is_at_rest = self._last is None or self._last[1].ending is not None
        if self._removed_in_background and is_at_rest:
            self.hang_up()
        else:
            self._runner.kill("cancelled", _CLOSED)

    def hang_up(self) -> None:
        """Close it, without waiting until it is gone."""
        self._seat.holder = None
        self._runner.hang_up("cancelled", _CLOSED)

    def _watch(self, block: Block, timeout: float, *stop_signs: threading.Event) -> None:
        """Kill the container if the runner does not end the block in time, or when asked to."""
        deadline, late = time.monotonic() + timeout, False
        while not block.ended.wait(POLL_SECONDS):
            if any(sign.is_set() for sign in stop_signs):
                # Writing to a runner that has hung could block this thread too.
                threading.Thread(target=self._runner.interrupt, args=(block,), daemon=True).start()
                if not block.ended.wait(_INTERRUPT_GRACE):
                    self._kill("cancelled", _STOPPED)
            elif time.monotonic() > deadline and not late:
                # Counted from now: if this process was suspended, the ending may be waiting for us.
                deadline, late = time.monotonic() + _DEADLINE_GRACE, True
            elif time.monotonic() > deadline:
                self._kill("timeout", f"The sandbox was killed at the time limit of {timeout:g} s.")

    def _kill(self, status: Status, reason: str) -> None:
        with contextlib.suppress(SandboxError):  # the owner's `close` tries again, and tells
            self._runner.kill(status, reason)
