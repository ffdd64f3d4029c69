"""Closes what a pod leaves open and an engine would have closed, and reports how that went."""

import contextlib
import os
import resource
import signal
import time
from typing import Any

from . import landlock, probe, processes, seccomp, session
from .channel import Channel

_SECONDS_OF_SILENCE = 300


class Pod:
    def __init__(self, most_processes: int) -> None:
        self._log = {_identity(stream) for stream in (1, 2)}
        processes.lower_own_oom_score()
        # Linux counts a user's processes all over the node, so each pod has a user of its own.
        with contextlib.suppress(OSError, ValueError):  # the proof tells
            resource.setrlimit(resource.RLIMIT_NPROC, (most_processes, most_processes))
        seccomp.install()
        self._session = session.take_over()
        processes.OURS.add(self._session)
        landlock.restrict(no_programs_in=("/work", "/tmp", "/dev"), apart_from_others=True)

    def end_with_the_host(self, channel: Channel) -> None:
        """A host that loses its power or its network closes no connection. Its heartbeat stops."""

        def look(*_: object) -> None:
            if time.monotonic() > channel.last_heard + _SECONDS_OF_SILENCE:
                os._exit(0)

        signal.signal(signal.SIGALRM, look)
        signal.setitimer(signal.ITIMER_REAL, _SECONDS_OF_SILENCE / 20, _SECONDS_OF_SILENCE / 20)

    def report(self) -> dict[str, Any]:
        held = {_identity(int(name)) for name in os.listdir("/proc/self/fd")}
        return {
            "holds_the_log": bool(held & self._log),
            "session_status": probe.read(f"/proc/{self._session}/status") or "",
            "session_is_open": probe.can_open(f"/proc/{self._session}/mem", os.O_RDWR),
            "runs_programs_in": [top for top in probe.SCRATCH if probe.runs_a_program_in(top)],
            "counts_only_ours": _can_fork_with_room_for(1) and not _can_fork_with_room_for(0),
        }


def _identity(descriptor: int) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        found = os.fstat(descriptor)
        return found.st_dev, found.st_ino
    return None


def _can_fork_with_room_for(more: int) -> bool:
    """Under a limit of so many more processes than the pod has."""
    limits = resource.getrlimit(resource.RLIMIT_NPROC)
    try:
        resource.setrlimit(resource.RLIMIT_NPROC, (processes.tasks() + more, limits[1]))
        try:
            os.waitpid(os.fork() or os._exit(0), 0)
        finally:
            resource.setrlimit(resource.RLIMIT_NPROC, limits)
    except (OSError, ValueError):
        return False
    return True
