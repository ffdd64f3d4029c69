"""Gets a sandbox ready while the model is still writing."""

import contextlib
import math
import threading

from interpreter import foreground
from interpreter.errors import InterpreterError, SandboxError
from interpreter.sandbox import CORES_AT_WORK, Holder, Sandbox, SandboxProvider

_SECONDS_TO_FINISH_OPENING = 10


class HeadStart:
    """It keeps a fault to itself: the block that needs a sandbox meets it again, and tells."""

    is_waiting = False  # no code may come, so it is not worth queueing for

    def __init__(self, provider: SandboxProvider, owner: Holder) -> None:
        self._owner = owner
        self._sandbox: Sandbox | None = None
        self._wanted = self._abandoned = False
        self._thread = threading.Thread(
            target=self._work, args=[provider], name="sandbox-ahead", daemon=True
        )
        self._thread.start()

    @property
    def idle_since(self) -> float:
        return math.inf if self._thread.is_alive() else self._owner.idle_since

    def give_way(self) -> None:
        self._owner.give_way()

    def take(self) -> Sandbox | None:
        """As warm as it has become."""
        self._wanted = True
        self._thread.join()
        if self._sandbox and self._sandbox.is_still_there():
            return self._sandbox
        self.abandon()
        return None

    def abandon(self) -> None:
        self._abandoned = True
        if not self._sandbox and self._thread is not threading.current_thread():
            self._thread.join(_SECONDS_TO_FINISH_OPENING)
        if self._sandbox:
            self._sandbox.close()

    def _work(self, provider: SandboxProvider) -> None:
        with contextlib.suppress(InterpreterError), foreground.using(CORES_AT_WORK):
            sandbox = self._sandbox = provider.open(self)
            while sandbox.steps_left and not (self._wanted or self._abandoned):
                sandbox.warm_up()
        if self._abandoned:
            with contextlib.suppress(SandboxError):
                self.abandon()
