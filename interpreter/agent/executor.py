"""What the loop needs of whatever runs its code."""

import threading
from collections.abc import Generator
from contextlib import AbstractContextManager
from typing import Protocol

from interpreter.core.events import Event
from interpreter.core.results import Execution
from interpreter.core.turns import Step


class Executor(Protocol):
    def expecting_a_block(self) -> AbstractContextManager[None]:
        """The model is writing meanwhile, which is time to get ready."""

    def execute(self, step: Step, cancel: threading.Event) -> Generator[Event, None, Execution]:
        """The last event is an `ExecutionEvent`."""

    def take_losses(self) -> list[str]:
        """What could not be restored since the last call, even for a block of the user's own."""
