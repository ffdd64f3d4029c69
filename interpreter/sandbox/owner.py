"""Marks containers and temp folders with their process, so that orphans can be told apart.

Any doubt counts as alive: an orphan can wait for the next sweep, but a removal cannot be undone.
"""

import contextlib
import hashlib
import os
import re
import shutil
import socket
import stat
import tempfile
import uuid
from pathlib import Path
from typing import NamedTuple, Self

import psutil

from interpreter.core.errors import SandboxError
from interpreter.core.version import APP_NAME

LABEL = APP_NAME
OWNER_LABEL = f"{LABEL}.owner"
HOST_LABEL = f"{LABEL}.host"
PREFIX = f"{LABEL}-"
"""The names of our containers and temp folders begin with this."""


class Owner(NamedTuple):
    place: str
    """A hash of the machine, the user and the namespaces: where `pid` has a meaning."""
    boot: str
    pid: int
    started: int
    """Tells a process from a later one with the same id. Off Linux it is 0."""

    def __str__(self) -> str:
        return "-".join(map(str, self))

    @classmethod
    def parse(cls, mark: str) -> Self | None:
        parts = re.fullmatch(r"([0-9a-f]{12})-([0-9a-f]{12})-([0-9]{1,9})-([0-9]{1,20})", mark)
        return cls(parts[1], parts[2], int(parts[3]), int(parts[4])) if parts else None

    def has_ended(self, *, container_runs: bool = False) -> bool:
        here = this_process()
        if self.place != here.place:
            return False
        if self.boot != here.boot:
            # The machine has restarted, or this is its clone, using the same remote engine.
            return not container_runs
        return not self._is_alive()

    def _is_alive(self) -> bool:
        try:
            if psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE:
                return False
        except psutil.NoSuchProcess:
            return False
        except psutil.Error:
            return True
        return not self.started or _start_of(self.pid) in (self.started, 0)


def this_process() -> Owner:
    user = os.getuid() if hasattr(os, "getuid") else os.environ.get("USERNAME")
    machine = socket.gethostname(), _read("/etc/machine-id")
    place = _hash(*machine, user, _namespace("pid"), _namespace("time"))
    boot = _hash(_read("/proc/sys/kernel/random/boot_id"))
    return Owner(place, boot, os.getpid(), _start_of(os.getpid()))


def this_host() -> str:
    return _hash(socket.gethostname())


def new_sandbox_name() -> str:
    """Chosen in advance, so that it can be removed even if the engine's answer is lost."""
    return f"{PREFIX}{uuid.uuid4().hex[:12]}"


def private_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix=f"{PREFIX}{this_process()}-")
    except OSError as error:
        raise SandboxError(
            f"A temp folder could not be made: {error}. "
            "Free some disk space, or point TMPDIR at a folder that you can write to."
        ) from error


def remove_orphaned_folders() -> list[str]:
    removed = []
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        owner = Owner.parse(folder.name.removeprefix(PREFIX).rpartition("-")[0])
        with contextlib.suppress(OSError):  # another sweep was quicker, or it is for a later one
            if owner and _is_the_users_own(folder) and owner.has_ended():
                shutil.rmtree(folder)
                removed.append(str(folder))
    return sorted(removed)


def _is_the_users_own(folder: Path) -> bool:
    """Anybody can put a name in a shared temp folder, or a link."""
    found = folder.lstat()
    return stat.S_ISDIR(found.st_mode) and (os.name == "nt" or found.st_uid == os.getuid())


def _start_of(pid: int) -> int:
    """In ticks since boot. psutil's `create_time` moves whenever the clock is set."""
    fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
    return int(fields[19]) if len(fields) > 19 else 0


def _read(path: str) -> bytes:
    with contextlib.suppress(OSError):
        return Path(path).read_bytes()
    return b""


def _namespace(kind: str) -> str:
    with contextlib.suppress(OSError):
        return os.readlink(f"/proc/self/ns/{kind}")
    return ""


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
