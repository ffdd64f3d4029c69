"""Gets a sandbox ready while the model is still writing."""

import os
import threading
from concurrent.futures import wait

from interpreter.core import cpu_usage
from interpreter.core.threads import has_finished, in_the_background
from interpreter.sandbox.limiter import Holder
from interpreter.sandbox.provider import Provider
from interpreter.sandbox.sandbox import Sandbox

# It is over sooner, unless garbage collection has called us from the very thread that we wait for.
_SECONDS_TO_GIVE_UP = 10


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
        is_ready = has_finished(self._work, cancel.is_set)
        if is_ready and (sandbox := self.sandbox) and sandbox.is_still_there(cancel.is_set):
            sandbox.heed(cancel.is_set)
            return sandbox
        self.abandon()
        return None

    def abandon(self) -> None:
        self._abandoned = True
        if not self.sandbox and self._process == os.getpid():
            wait([self._work], _SECONDS_TO_GIVE_UP)
        if self.sandbox:
            self.sandbox.close()

    def _get_ready(self, provider: Provider, holder: Holder) -> None:
        with cpu_usage.using(cpu_usage.CORES_OF_A_SANDBOX):
            # No code may come, so it is not worth waiting in line for.
            sandbox = self.sandbox = provider.open(holder, lambda: self._abandoned, waits=False)
            while sandbox.steps_left and not (self._wanted or self._abandoned):
                sandbox.warm_up()
            if self._abandoned:
                sandbox.close()
