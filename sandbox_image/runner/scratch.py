"""Holds a work folder that is on the disk to its limit, which the engine does not do for us."""

import array
import contextlib
import os
import resource
import signal
import stat
import time
from typing import Any

from . import landlock, probe, processes
from .folder import WORK_FOLDER

SECONDS_BETWEEN_LOOKS = 0.01
_SECONDS_BETWEEN_COUNTS = 1.0
_SMALLEST_FILE, _MOST_FILES = 4096, 40_000


class _HiddenError(Exception):
    """The code may hold files that we cannot count."""


class Scratch:
    """Its files cannot have grown by more than the disk's have, and that is quick to ask.

    Other programs write to that disk too. So past the limit, the code is paused for a true count.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._at_most, self._on_the_disk, self._counted_at = 0, _used_on_the_disk(), 0.0
        with contextlib.suppress(OSError, ValueError):  # the proof tells
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        landlock.restrict(no_programs_in=[WORK_FOLDER])

    def is_exceeded(self) -> bool:
        before, self._on_the_disk = self._on_the_disk, _used_on_the_disk()
        self._at_most += max(self._on_the_disk - before, 0)
        # Some disks are slow to report, and what others delete may cover what the code writes.
        if time.monotonic() > self._counted_at + _SECONDS_BETWEEN_COUNTS:
            try:
                self._at_most = max(self._at_most, sum(_named_files().values()))
            except (OSError, _HiddenError):
                self._at_most = self.limit + 1
            self._counted_at = time.monotonic()
        if self._at_most > self.limit:
            with processes.paused(), contextlib.suppress(OSError, _HiddenError):
                self._at_most = _count()
        return self._at_most > self.limit

    def report(self) -> dict[str, Any]:
        ways = {"deleted files": False, "files sent over a socket": True}
        unseen = [way for way, sends in ways.items() if not _notices_a_hidden_file(sends)]
        runs_programs = probe.runs_a_program_in(WORK_FOLDER)
        return {"limit": self.limit, "unseen": unseen, "runs_programs": runs_programs}


def _used_on_the_disk() -> int:
    disk = os.statvfs(WORK_FOLDER)
    return (disk.f_blocks - disk.f_bfree) * disk.f_frsize


def _count() -> int:
    """A file that is deleted keeps its space for as long as a process holds it."""
    sizes, device = _named_files(), os.stat(WORK_FOLDER).st_dev
    mapped = set()
    for pid in processes.others():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for task in os.listdir(f"/proc/{pid}/task"):  # a thread may have its own descriptors
                if processes.state_of(f"{pid}/task/{task}") not in "ZX":
                    sizes |= _open_files(f"/proc/{pid}/task/{task}", device)
                    mapped |= _mapped_and_deleted(f"/proc/{pid}/task/{task}")
    if mapped - sizes.keys():
        raise _HiddenError
    return sum(sizes.values())


def _named_files() -> dict[int, int]:
    """Their sizes on the disk, by inode."""
    sizes: dict[int, int] = {}
    folders, names = [WORK_FOLDER], 0
    while folders:
        with contextlib.suppress(FileNotFoundError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                found = entry.stat(follow_symlinks=False)
                sizes[found.st_ino] = max(found.st_blocks * 512, _SMALLEST_FILE)
                folders += [entry.path] if stat.S_ISDIR(found.st_mode) else []
                if (names := names + 1) > _MOST_FILES:
                    raise _HiddenError
    return sizes


def _open_files(task: str, device: int) -> dict[int, int]:
    sizes = {}
    for descriptor in os.listdir(f"{task}/fd"):
        with contextlib.suppress(FileNotFoundError):
            found = os.stat(f"{task}/fd/{descriptor}")
            if stat.S_ISSOCK(found.st_mode):
                with open(f"{task}/fdinfo/{descriptor}") as facts:
                    if "scm_fds: 0\n" not in facts.read():
                        raise _HiddenError
            elif found.st_dev == device and not found.st_nlink:
                sizes[found.st_ino] = found.st_blocks * 512
    return sizes


def _mapped_and_deleted(task: str) -> set[int]:
    with open(f"{task}/maps", errors="replace") as maps:
        fields = (line.split(maxsplit=5) for line in maps if line.endswith(" (deleted)\n"))
        return {int(each[4]) for each in fields if each[5].startswith(f"{WORK_FOLDER}/")}


def _notices_a_hidden_file(sends_it: bool) -> bool:
    import socket

    (ours, its), size = socket.socketpair(), 16 * _SMALLEST_FILE
    with ours, its, open(canary := f"{WORK_FOLDER}/.canary", "wb") as file:
        os.unlink(canary)
        file.write(os.urandom(size))
        file.flush()
        if sends_it:
            rights = socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [file.fileno()])
            ours.sendmsg([b" "], [rights])
        held = its.fileno() if sends_it else file.fileno()
        child = os.posix_spawn(
            "/bin/sleep", ["sleep", "9"], {}, file_actions=[(os.POSIX_SPAWN_DUP2, held, 0)]
        )
    try:
        deadline = time.monotonic() + 1
        while time.monotonic() < deadline:
            with contextlib.suppress(PermissionError):  # it has not quite started
                return _count() >= size and not sends_it
    except _HiddenError:
        return sends_it
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    return False
