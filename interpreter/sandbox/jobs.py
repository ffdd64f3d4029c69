"""What the layers above need of a sandbox. They never learn that it is a container."""

import threading
from collections.abc import Generator, Iterable, Iterator
from typing import Literal, NamedTuple, Protocol

from interpreter.core.errors import SandboxError
from interpreter.core.events import NoticeEvent, OutputEvent
from interpreter.core.languages import Language
from interpreter.core.record import Record
from interpreter.core.results import Execution

CORES_AT_WORK = 2
"""What a sandbox at work is taken to need, with the engine's and our own share."""
TEMP_FOLDER = "/tmp/"
"""It is the code's home too. A name that starts with it is a whole path."""


class Job(NamedTuple):
    code: str
    language: Language
    timeout: float | None = None
    purpose: Literal["show", "replay", "card", "warm_up"] = "show"
    """A `replay` draws no charts. For a `card`, the code is a request in JSON, and for a
    `warm_up` the name of a step."""
    full_output: bool = False


class Change(Record):
    """What a block did to a name, by the sandbox's own word."""

    name: str
    kind: Literal["file", "folder", "removed", "other"]
    size: int


class Outcome(NamedTuple):
    execution: Execution
    data: bytes
    """Untrusted JSON: the block's tables, or the card."""
    changes: list[Change]
    temp_changes: list[Change]
    """Those in the temp folder, which a new sandbox is not given."""
    unlisted: int
    """How many more changes there were."""
    lost: list[Language]
    """Those whose variables are gone."""


class RefusedError(SandboxError):
    """The work folder did not allow it. The message is only the cause, such as a full folder."""


class Sandbox(Protocol):
    """A proven, throwaway place to run code. It does one thing at a time, for one owner."""

    @property
    def alive(self) -> bool: ...

    @property
    def steps_left(self) -> int:
        """How many more calls of `warm_up` would gain anything."""

    def is_still_there(self) -> bool:
        """Unlike `alive`, this asks the sandbox, and closes it if no answer comes."""

    def warm_up(self) -> None:
        """Take one short step that the first block is then spared, or raise SandboxError."""

    def execute(self, job: Job, cancel: threading.Event) -> Generator[OutputEvent, None, None]:
        """Yield the block's output as it comes. Closing the generator stops the block."""

    def outcome(self) -> Outcome:
        """That of the last block, even if it was stopped."""

    def expect_card(self) -> None:
        """Have it get ready for a card meanwhile, if no code has run yet."""

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        """Put a file into the work folder, in place of whatever has its name."""

    def read(self, name: str, size: int) -> list[bytes]:
        """The file, in pieces."""

    def make_folder(self, name: str) -> None: ...

    def remove(self, name: str) -> None: ...

    def close(self) -> None:
        """Destroy the sandbox. Any thread may call this, any number of times."""


class Holder(Protocol):
    """Whoever has a sandbox, or is in line for one."""

    @property
    def is_waiting(self) -> bool:
        """False ends its wait in line."""

    @property
    def idle_since(self) -> float:
        """By `time.monotonic`, and infinite while it is at work. The idlest is asked first."""

    def give_way(self) -> bool:
        """Close a sandbox, since others are waiting. False if none can be spared."""


class SandboxProvider(Protocol):
    @property
    def capacity(self) -> int:
        """How many bytes a sandbox's work folder holds."""

    @property
    def is_full(self) -> bool:
        """Whether `open` would have to wait for another sandbox to be closed."""

    def prepare(self, cancel: threading.Event) -> Iterator[NoticeEvent]:
        """Do the slow, one-time work that `open` depends on, or raise SandboxError."""

    def open(self, holder: Holder) -> Sandbox:
        """A sandbox that nobody has used, once it has proven its isolation."""

    def close(self) -> None: ...


def complete(job: Job, sandbox: Sandbox, cancel: threading.Event) -> Outcome:
    """Run a job whose output nobody is watching."""
    for _ in sandbox.execute(job, cancel):
        pass
    return sandbox.outcome()
