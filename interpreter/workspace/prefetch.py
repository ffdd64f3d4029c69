"""Gets a sandbox ready while the model is still writing."""

import os
import threading
from concurrent.futures import wait

from interpreter.core import cpu_usage
from interpreter.core.threads import POLL_SECONDS, in_the_background
from interpreter.sandbox.limiter import Holder
from interpreter.sandbox.provider import Provider
from interpreter.sandbox.sandbox import Sandbox

_SECONDS_TO_FINISH_OPENING = 10


class Prefetch:
    """It keeps a fault to itself: the block that needs a sandbox meets it again, and tells."""

    def __init__(self, provider: Provider, holder: Holder) -> None:
        self.sandbox: Sandbox | None = None
        self._process = os.getpid()
        self._wanted = self._abandoned = False
        self._work = in_the_background(lambda: self._get_ready(provider, holder), "sandbox-ahead")

    def take(self, cancel: threading.Event) -> Sandbox | None:
        """As warm as it has become."""
        self._wanted = True
        while not (self._work.done() or cancel.is_set()):
            wait([self._work], POLL_SECONDS)
        if self._work.done() and self.sandbox and self.sandbox.is_still_there():
            return self.sandbox
        self.abandon()
        return None

    def abandon(self) -> None:
        self._abandoned = True
        if not self.sandbox and self._process == os.getpid():
            wait([self._work], _SECONDS_TO_FINISH_OPENING)
        if self.sandbox:
            self.sandbox.close()

    def _get_ready(self, provider: Provider, holder: Holder) -> None:
        with cpu_usage.using(cpu_usage.CORES_OF_A_SANDBOX):
            # No code may come, so it is not worth waiting in line for.
            sandbox = self.sandbox = provider.open(holder, gives_up=lambda: True)
            while sandbox.steps_left and not (self._wanted or self._abandoned):
                sandbox.warm_up()
            if self._abandoned:
                sandbox.close()
