"""A language's long-lived process, as the runner sees it. The code owns it, so it is untrusted."""

import contextlib
import copy
import fcntl
import json
import os
import select
import signal
from typing import Any

from .channel import Header, Outbox
from .processes import KILLED_FIRST, send_signal, set_oom_score

PICTURES = "pictures"
"""It is spoken to as a kernel is, but lasts for one job and holds no variables."""
_NODE_KERNEL = "/opt/kernels/node_kernel"
_COMMANDS = {
    "python": ["python3", "-B", "-P", "-m", "python_kernel"],
    "javascript": ["node", f"--test-reporter={_NODE_KERNEL}/test_reporter.js", _NODE_KERNEL],
    PICTURES: ["python3", "-B", "-I", "-m", "python_kernel.pictures"],
}
# So that a set of texts comes out in the same order in each of a conversation's sandboxes.
_HASH_SEED = {"PYTHONHASHSEED": "0"}
_STDOUT, _STDERR, _REQUESTS, _MESSAGES, _RETURNS = 1, 2, 3, 4, 5
_LARGEST_PIPE = 1 << 20
_LONGEST_LINE = 2 << 20
_MOST_HELPERS = 3


def read_available(descriptor: int) -> bytes:
    with contextlib.suppress(BlockingIOError):
        return os.read(descriptor, _LARGEST_PIPE)
    return b""


class Kernel:
    """Takes a job as a line of JSON on descriptor 3, and sends messages likewise on 4.

    What the host's functions return comes on 5, where a late result cannot be taken for a job.
    """

    def __init__(self, language: str, *arguments: str) -> None:
        pipes = {number: _pipe() for number in range(_STDOUT, _RETURNS + 1)}
        # Holding the kernel's ends too means that ours never report an end of file: only its exit
        # tells us that a kernel is gone, whatever its children do with the pipes.
        self._descriptors = [end for pipe in pipes.values() for end in pipe]
        plumbing: list[tuple[Any, ...]] = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
        for number, (read_end, write_end) in pipes.items():
            its_end = read_end if number in (_REQUESTS, _RETURNS) else write_end
            plumbing.append((os.POSIX_SPAWN_DUP2, its_end, number))
        command = [*_COMMANDS[language], *arguments]
        try:
            self.pid = os.posix_spawnp(
                command[0], command, os.environ | _HASH_SEED, file_actions=plumbing, setsid=True
            )
        except OSError:
            self.close()
            raise
        set_oom_score(self.pid, KILLED_FIRST)  # rather than the runner
        self._connect()
        self.exit_code: int | None = None
        self.blocks_run = 0
        self._partial_line = b""
        self.helpers: list[int] = []

    @property
    def processes(self) -> set[int]:
        """Those that last from block to block, frozen in between."""
        return {self.pid, *self.helpers} if self.exit_code is None else set()

    def submit(self, block: int, job: Header) -> None:
        self.blocks_run += block > 0 and job["type"] != "parse"  # a warm-up has the number 0
        for pid in self.processes:
            send_signal(pid, signal.SIGCONT)
        self.requests.put(json.dumps({"block": block, **job}).encode() + b"\n")

    def read_messages(self, block: int) -> list[Header]:
        """Those about `block` that have come. Any other line is the code's, not the kernel's."""
        *lines, rest = (self._partial_line + read_available(self.messages)).split(b"\n")
        self._partial_line = rest[-_LONGEST_LINE:]
        messages = []
        for line in lines:
            with contextlib.suppress(ValueError, RecursionError):
                messages.append(json.loads(line) if line.startswith(b"{") else {})
        return [message for message in messages if message.get("block") == block]

    def keep_helpers(self, claimed: object) -> None:
        pids = claimed[:_MOST_HELPERS] if isinstance(claimed, list) else []
        self.helpers = [pid for pid in pids if isinstance(pid, int) and 1 < pid < 2**31]

    def forked_as(self, pid: int) -> "Kernel":
        """Its fork, which has the same pipes."""
        fork = copy.copy(self)
        fork.pid, fork._descriptors = pid, [_moved(each) for each in self._descriptors]
        fork._connect()
        return fork

    def empty_pipes(self) -> None:
        """Of whatever the process that shared them has left there."""
        _empty(self._descriptors[2 * _REQUESTS - 2], self.messages, *self.outputs.values())

    def discard_returns(self) -> None:
        """Those that an earlier block did not wait for."""
        self.returns.pending.clear()
        _empty(self._descriptors[2 * _RETURNS - 2])

    def close(self) -> None:
        for descriptor in self._descriptors:
            os.close(descriptor)

    def _connect(self) -> None:
        stdout, _, stderr, _, _, requests, self.messages, _, _, returns = self._descriptors
        self.requests, self.returns = Outbox(requests), Outbox(returns)
        self.outputs = {"stdout": stdout, "stderr": stderr}
        for descriptor in (self.messages, stdout, stderr):
            os.set_blocking(descriptor, False)


def _empty(*descriptors: int) -> None:
    for descriptor in descriptors:
        while select.select([descriptor], [], [], 0)[0]:
            read_available(descriptor)


def _pipe() -> list[int]:
    ends = os.pipe()
    moved = [_moved(end) for end in ends]
    for end in ends:
        os.close(end)
    return moved


def _moved(descriptor: int) -> int:
    """A copy that cannot be overwritten while a kernel's descriptors are put in place."""
    return fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _RETURNS + 1)
