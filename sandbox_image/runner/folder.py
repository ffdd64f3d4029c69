"""The work folder: what a block has changed in it, and the host's requests to read and write it.

Code saves results in /tmp too, which is also its home. Names there are whole paths.
No code runs between blocks, so nothing here can be raced.
"""

import contextlib
import itertools
import json
import os
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .channel import Header

WORK_FOLDER = "/work"
_TEMP_FOLDER = "/tmp"
_LIBRARIES_OWN = ("/tmp/.cache", "/tmp/.config")
_DUCKDBS_OWN = ".tmp/duckdb_temp"
_PIECE = 1 << 20
_MOST_NAMES = 40_000  # Podman has no cap of its own, and the runner must not run out of memory
_LONGEST_NAME = 1000
_LONGEST_LIST = 3_000_000  # bytes of a frame's header
_CLOCK_OF_FILE_TIMES = 5  # CLOCK_REALTIME_COARSE


class _Seen(NamedTuple):
    kind: str
    size: int = 0
    inode: int = 0
    changed_at: int = 0
    written_at: int = 0


_REMOVED = _Seen("removed")


class WorkFolder:
    def __init__(self) -> None:
        self._seen: dict[str, _Seen] = {}

    def let_the_clock_tick(self) -> None:
        """File times move in steps of milliseconds, and a change within one would go unseen."""
        now = time.clock_gettime_ns(_CLOCK_OF_FILE_TIMES)
        if any(0 <= seen.changed_at - now < 10**8 for seen in self._seen.values()):
            time.sleep(2 * time.clock_getres(_CLOCK_OF_FILE_TIMES))

    def forget_reads(self, names: Iterable[str]) -> None:
        """Linux then sets a file's access time at its next read, by whatever program."""
        for name in self.read_among(names):
            with contextlib.suppress(OSError):
                path = os.path.join(WORK_FOLDER, name)
                os.utime(path, ns=(0, os.lstat(path).st_mtime_ns), follow_symlinks=False)
                self._seen[name] = _look_at(name, os.lstat(path))

    def read_among(self, names: Iterable[str]) -> list[str]:
        read = []
        for name in names:
            with contextlib.suppress(OSError):
                read += [name] if os.lstat(os.path.join(WORK_FOLDER, name)).st_atime_ns else []
        return read

    def changes(self, is_memory_short: bool) -> Header:
        """Those since the last call, apart from the host's own."""
        most = _MOST_NAMES // 40 if is_memory_short else _MOST_NAMES
        before, self._seen = self._seen, dict(itertools.islice(_walk(), most))
        if len(self._seen) == most:  # what was not reached may still be there
            self._seen = before | self._seen
        removed = [(name, _REMOVED) for name in before if name not in self._seen]
        made = [(name, seen) for name, seen in self._seen.items() if seen != before.get(name)]
        listed, room = [], _LONGEST_LIST
        for name, seen in removed + sorted(made, key=_in_the_order_made):
            text = name.encode(errors="replace").decode()
            change = {"name": text, "kind": seen.kind, "size": seen.size}
            if (room := room - len(json.dumps(change)) - 2) < 0:
                break
            listed.append(change)
        return {"changes": listed, "unlisted": len(removed) + len(made) - len(listed)}

    def serve(self, request: Header, payload: bytes) -> bytes:
        """Carry out a request, or raise OSError."""
        name, path = request["name"], os.path.join(WORK_FOLDER, request["name"])
        match request["type"]:
            case "read":
                with open(path, "rb") as source:
                    source.seek(request["offset"])
                    return source.read(_PIECE)
            case "remove":
                self._remove(name, path)
                return b""
            case "make_folder" if not os.path.isdir(path):
                self._remove(name, path)
                os.makedirs(path)
            case "create":
                # A plain file is emptied instead, since a block may have it open.
                is_plain = os.path.isfile(path) and not os.path.islink(path)
                if not (is_plain and os.access(path, os.W_OK)):
                    self._remove(name, path)
                os.makedirs(os.path.dirname(path), exist_ok=True)
                open(path, "wb").close()
            case "append":
                with open(path, "ab") as target:
                    target.write(payload)
        self._seen[name] = _look_at(name, os.lstat(path))
        return b""

    def _remove(self, name: str, path: str) -> None:
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
            self._seen = {n: seen for n, seen in self._seen.items() if not n.startswith(f"{name}/")}
        elif os.path.lexists(path):
            os.unlink(path)
        self._seen.pop(name, None)


def _in_the_order_made(change: tuple[str, _Seen]) -> tuple[object, ...]:
    """Folders come first, and /tmp last. Within a tick of the clock, inodes tell the order."""
    name, seen = change
    return name.startswith("/"), seen.written_at, seen.inode, name


def _walk() -> Iterator[tuple[str, _Seen]]:
    folders = [f"{_TEMP_FOLDER}/", ""]
    while folders:
        folder = folders.pop()
        # The code may have taken our access away.
        with contextlib.suppress(OSError), os.scandir(os.path.join(WORK_FOLDER, folder)) as entries:
            for entry in entries:
                if (name := folder + entry.name) in _LIBRARIES_OWN or name.startswith(_DUCKDBS_OWN):
                    continue
                yield name, (seen := _look_at(name, entry.stat(follow_symlinks=False)))
                if seen.kind == "folder":
                    folders.append(f"{name}/")


def _look_at(name: str, status: os.stat_result) -> _Seen:
    usable = len(name) <= _LONGEST_NAME and name == name.encode(errors="replace").decode()
    if usable and stat.S_ISDIR(status.st_mode):
        return _Seen("folder")
    if usable and stat.S_ISREG(status.st_mode):
        return _Seen("file", status.st_size, status.st_ino, status.st_ctime_ns, status.st_mtime_ns)
    return _Seen("other", inode=status.st_ino)
