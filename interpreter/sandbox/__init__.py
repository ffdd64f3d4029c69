"""What the layers above need of a sandbox. They never learn that it is a container."""

import threading
from collections.abc import Generator, Iterator
from typing import Protocol

from interpreter.events import Event, NoticeEvent
from interpreter.results import Execution, Language


class Sandbox(Protocol):
    """A proven, throwaway place to run code. It runs one block at a time, for one owner."""

    @property
    def alive(self) -> bool: ...

    def execute(
        self, code: str, language: Language, timeout: float | None, cancel: threading.Event
    ) -> Generator[Event, None, Execution]:
        """Yield the block's output as it comes. Closing the generator stops the block."""

    def close(self) -> None:
        """Destroy the sandbox. Any thread may call this, any number of times."""


class SandboxProvider(Protocol):
    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        """Do the slow, one-time work that `open` depends on, or raise SandboxError."""

    def open(self) -> Sandbox:
        """A sandbox that nobody has used, once it has proven its isolation."""

    def close(self) -> None: ...
