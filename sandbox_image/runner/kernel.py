"""A language's long-lived process, as the runner sees it. The code owns it, so it is untrusted."""

import contextlib
import fcntl
import json
import os
import signal
from typing import Any

from .channel import Header, Outbox
from .processes import send_signal

_COMMANDS = {
    "python": ["python3", "-B", "-P", "-m", "python_kernel"],
    "javascript": ["node", "/opt/kernels/node_kernel"],
}
_STDOUT, _STDERR, _REQUESTS, _MESSAGES = 1, 2, 3, 4
_LARGEST_PIPE = 1 << 20
_MOST_HELPERS = 3


def read_available(descriptor: int) -> bytes:
    with contextlib.suppress(BlockingIOError):
        return os.read(descriptor, _LARGEST_PIPE)
    return b""


class Kernel:
    """Takes a job as a line of JSON on descriptor 3, and sends messages likewise on 4."""

    def __init__(self, language: str, *arguments: str) -> None:
        pipes = {number: _pipe() for number in (_STDOUT, _STDERR, _REQUESTS, _MESSAGES)}
        # Holding the kernel's ends too means that ours never report an end of file: only its exit
        # tells us that a kernel is gone, whatever its children do with the pipes.
        self._descriptors = [end for pipe in pipes.values() for end in pipe]
        plumbing: list[tuple[Any, ...]] = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
        for number, (read_end, write_end) in pipes.items():
            its_end = read_end if number == _REQUESTS else write_end
            plumbing.append((os.POSIX_SPAWN_DUP2, its_end, number))
        command = [*_COMMANDS[language], *arguments]
        try:
            self.pid = os.posix_spawnp(
                command[0], command, os.environ, file_actions=plumbing, setsid=True
            )
        except OSError:
            self.close()
            raise
        self.requests = Outbox(pipes[_REQUESTS][1])
        self.messages = pipes[_MESSAGES][0]
        self.outputs = {"stdout": pipes[_STDOUT][0], "stderr": pipes[_STDERR][0]}
        for descriptor in (self.messages, *self.outputs.values()):
            os.set_blocking(descriptor, False)
        self.exit_code: int | None = None
        self.blocks_run = 0
        self.helpers: list[int] = []
        self._partial_line = b""

    @property
    def processes(self) -> set[int]:
        """Those that last from block to block, frozen in between."""
        return {self.pid, *self.helpers} if self.exit_code is None else set()

    def submit(self, block: int, job: Header) -> None:
        self.blocks_run += block > 0  # a warm-up has the number 0
        for pid in self.processes:
            send_signal(pid, signal.SIGCONT)
        self.requests.put(json.dumps({"block": block, **job}).encode() + b"\n")

    def read_messages(self, block: int) -> list[Header]:
        """Those about `block` that have come. Any other line is the code's, not the kernel's."""
        *lines, rest = (self._partial_line + read_available(self.messages)).split(b"\n")
        self._partial_line = rest[-_LARGEST_PIPE:]
        messages = []
        for line in lines:
            with contextlib.suppress(ValueError, RecursionError):
                messages.append(json.loads(line) if line.startswith(b"{") else {})
        return [message for message in messages if message.get("block") == block]

    def keep_helpers(self, claimed: object) -> None:
        pids = claimed[:_MOST_HELPERS] if isinstance(claimed, list) else []
        self.helpers = [pid for pid in pids if isinstance(pid, int) and 1 < pid < 2**31]

    def close(self) -> None:
        for descriptor in self._descriptors:
            os.close(descriptor)


def _pipe() -> list[int]:
    """A pipe whose ends cannot be overwritten while the kernel's descriptors are put in place."""
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, _MESSAGES + 1) for end in ends]
    for end in ends:
        os.close(end)
    return moved
