"""What a back end must offer. The pool, the deadlines, the files and the proof are built on it."""

import threading
from collections.abc import Callable, Collection, Hashable, Iterator
from typing import NamedTuple, Protocol

from interpreter.core.diagnosis import Check, Cleanup
from interpreter.core.errors import SandboxError
from interpreter.core.events import NoticeEvent
from interpreter.core.results import Status
from interpreter.sandbox.isolation.facts import Facts
from interpreter.sandbox.packages import Packages
from interpreter.sandbox.policy import Policy


class UnreachableError(SandboxError):
    """The engine gave no answer, which is not the same as refusing."""


class Loss(NamedTuple):
    status: Status
    cause: str


class Pipe(Protocol):
    """A private, unlogged channel to a process. One thread may read while others write."""

    last_words: bytes
    """The end of what the process wrote to stderr."""

    def write(self, data: bytes) -> None:
        """A broken pipe is left for `read` to report, as the end of output."""

    def read(self) -> Iterator[bytes]:
        """Yield the process's output until it ends."""

    def stop_reading(self) -> None:
        """End `read`, without waiting for anything. Any thread may call this, many times."""


class Process(Protocol):
    """The runner of one sandbox. It must end when its host does.

    One thread starts it and later kills it. Both may block for long if the engine hangs.
    """

    name: str
    engine_name: str
    """What messages call the engine or the cluster."""
    seconds_to_go: float
    """A removal that has taken less than this is no sign of trouble."""

    def start(self, is_given_up: Callable[[], bool]) -> None:
        """It must be killed afterwards even if this raises, since it may have half started."""

    @property
    def pipe(self) -> Pipe: ...

    def checks(self, facts: Facts) -> list[Check]:
        """What it adds to the proof. One with an allowance replaces the check of the same name."""

    def cause_of_loss(self) -> Loss | None:
        """Why it ended by itself, if the engine knows. That may take a few seconds."""

    def kill(self) -> None:
        """Return once it is gone, or raise SandboxError. After UnreachableError, call it again."""


class Backend(Protocol):
    """It keeps no connection open, so any thread or forked child may use it."""

    image: str
    builds_images: bool
    """If not, whether the image exists shows only when a sandbox starts."""
    key: Hashable
    """Equal for back ends whose sandboxes can stand in for each other."""

    @property
    def cpus(self) -> float:
        """It is infinite, like `memory`, where finding room is left to a scheduler."""

    @property
    def memory(self) -> float:
        """In bytes, for all sandboxes together."""

    def describe(self) -> str:
        """Its kind, version and address."""

    def image_id(self) -> str | None:
        """It changes when the image is built again, and is None if there is no image."""

    def build_image(self, cancel: threading.Event) -> Iterator[NoticeEvent]: ...

    def change_packages(
        self, change: Callable[[Packages], Packages], cancel: threading.Event
    ) -> Iterator[NoticeEvent]: ...

    def build_server_image(self) -> Iterator[NoticeEvent]: ...

    def process(self, policy: Policy) -> Process:
        """One that is yet to be started. This asks nothing of the engine."""

    def remedy(self, failed: Check, among: list[Check]) -> str: ...

    def sandboxes(self) -> Collection[str]:
        """The names of all that have not ended, whichever program started them."""

    def sweep(self) -> Cleanup:
        """Remove what this user's ended processes left behind."""
