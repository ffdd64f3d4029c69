"""Forks the kernel. The copy waits, and can take its place with every value as it was."""

import contextlib
import ctypes
import os
import re
import sys
import threading
from pathlib import Path

_PAUSE_HARD = 2
_MADV_POPULATE_WRITE = 23
_WRITABLE = re.compile(r"^(\w+)-(\w+) rw-p(?:.*\n)+?Anonymous: +(\d+)", re.MULTILINE)
_keeps_the_copy_waiting: list[int] = []


def fork() -> int | None:
    """The copy's process id, or None if it would not work. In the copy it is 0, once it is due."""
    _end_openmp_threads()
    if _has_threads_that_would_be_missed():
        return None
    while _keeps_the_copy_waiting:
        os.close(_keeps_the_copy_waiting.pop())
    offsets, random = _offsets(), sys.modules.get("random")
    state = random and random.getstate()  # it seeds itself anew in a fork
    (waiting, ours), (told, telling) = os.pipe(), os.pipe()
    if helper := os.fork():
        os.close(waiting)
        os.close(telling)
        with open(told) as answer:
            pid = answer.readline()
        os.waitpid(helper, 0)
        _keeps_the_copy_waiting.append(ours)
        return int(pid) if pid else None
    _leave_our_parent(telling)
    for descriptor in (ours, told, telling):
        os.close(descriptor)
    os.read(waiting, 1)  # until the original is gone
    os.close(waiting)
    for descriptor, offset in offsets.items():  # they were shared with it
        with contextlib.suppress(OSError):  # matplotlib closes its fonts in a fork
            os.lseek(descriptor, offset, os.SEEK_SET)
    if random:
        random._inst.setstate(state)
    return 0


def stop_sharing(room: int) -> None:
    """Copy so many bytes of our memory now, or the next block would wait for each page in turn.

    Python writes to objects as it reads them. Those are in the smaller regions, unlike the tables.
    """
    regions = []
    for start, end, used in _WRITABLE.findall(Path("/proc/self/smaps").read_text("latin-1")):
        if (size := int(end, 16) - int(start, 16)) < 2 * 1024 * int(used):
            regions.append((size, int(start, 16)))
    advise = ctypes.CDLL(None).madvise
    for size, start in sorted(regions):
        if (room := room - size) >= 0:
            advise(ctypes.c_void_p(start), ctypes.c_size_t(size), _MADV_POPULATE_WRITE)


def _leave_our_parent(telling: int) -> None:
    """By a second fork. Code that waits for all its children would wait for this one for ever."""
    try:
        os.setsid()
        if not (pid := os.fork()):
            return
        os.write(telling, b"%d\n" % pid)
    except OSError:
        os._exit(1)
    os._exit(0)


def _has_threads_that_would_be_missed() -> bool:
    """A fork has only the thread that made it. NumPy and Arrow start theirs again by themselves."""
    names = {path.read_text().strip() for path in Path("/proc/self/task").glob("*/comm")}
    has_named_ones = bool(names - {"python3", "jemalloc_bg_thd"})
    return has_named_ones or threading.active_count() > 1 or "duckdb" in sys.modules


def _end_openmp_threads() -> None:
    """They are started again when needed. In a fork, OpenMP would wait for the missing ones."""
    lines = Path("/proc/self/maps").read_text(errors="replace").splitlines()
    for library in {line.split(maxsplit=5)[-1] for line in lines if "/libgomp" in line}:
        ctypes.CDLL(library).omp_pause_resource_all(_PAUSE_HARD)


def _offsets() -> dict[int, int]:
    offsets = {}
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with contextlib.suppress(OSError):
            if os.path.isfile(descriptor):
                offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return offsets
