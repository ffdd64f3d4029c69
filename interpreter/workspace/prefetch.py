"""Gets a sandbox ready while the model is still writing."""

import contextlib
import os
import threading

from interpreter.core import cpu_usage
from interpreter.core.errors import InterpreterError
from interpreter.core.threads import POLL_SECONDS
from interpreter.sandbox.jobs import CORES_AT_WORK, Holder, Sandbox, SandboxProvider

_SECONDS_TO_FINISH_OPENING = 10


class Prefetch:
    """It keeps a fault to itself: the block that needs a sandbox meets it again, and tells."""

    is_waiting = False  # no code may come, so it is not worth queueing for

    def __init__(self, provider: SandboxProvider, owner: Holder) -> None:
        self.sandbox: Sandbox | None = None
        self._owner, self._process = owner, os.getpid()
        self._wanted = self._abandoned = False
        self._done = threading.Event()  # after Ctrl-C, `Thread.join` would not wait again
        threading.Thread(
            target=self._work, args=[provider], name="sandbox-ahead", daemon=True
        ).start()

    @property
    def idle_since(self) -> float:
        return self._owner.idle_since

    def give_way(self) -> bool:
        return self._owner.give_way()

    def take(self, cancel: threading.Event) -> Sandbox | None:
        """As warm as it has become."""
        self._wanted = True
        while not self._done.wait(POLL_SECONDS):
            if cancel.is_set():
                break
        if self._done.is_set() and self.sandbox and self.sandbox.is_still_there():
            return self.sandbox
        self.abandon()
        return None

    def abandon(self) -> None:
        self._abandoned = True
        if not self.sandbox and self._process == os.getpid():
            self._done.wait(_SECONDS_TO_FINISH_OPENING)
        if self.sandbox:
            self.sandbox.close()

    def _work(self, provider: SandboxProvider) -> None:
        try:
            with contextlib.suppress(InterpreterError), cpu_usage.using(CORES_AT_WORK):
                sandbox = self.sandbox = provider.open(self)
                while sandbox.steps_left and not (self._wanted or self._abandoned):
                    sandbox.warm_up()
                if self._abandoned:
                    sandbox.close()
        finally:
            self._done.set()
