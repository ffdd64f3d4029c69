"""Writes out the files that a block has left open, as the end of a script would."""

import contextlib
import fcntl
import gc
import io
import os
import sys

_BUFFERED = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


def flush_all() -> None:
    """They stay open for later blocks, so an archive or a workbook still lacks its ending."""
    if not any(_path_being_written(int(name)) for name in os.listdir("/proc/self/fd")):
        return  # looking through every object takes milliseconds
    text, binary = set[str](), set[str]()
    for thing in gc.get_objects():
        if type(thing) in _BUFFERED:
            with contextlib.suppress(Exception):  # it may be closed, or wrap anything
                if path := _path_being_written(thing.fileno()):
                    thing.flush()
                    is_plain_text = type(getattr(thing, "buffer", None)) in _BUFFERED
                    (text if is_plain_text else binary).add(path)
    for path in sorted(binary - text):
        print(f"{path} is still open, so it may be incomplete. Close it.", file=sys.stderr)


def _path_being_written(descriptor: int) -> str | None:
    """It runs after every block, so the quickest questions come first."""
    try:
        is_writable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
    except OSError:  # it is closed
        return None
    if not (is_writable and os.path.isfile(descriptor)):
        return None
    path = os.readlink(f"/proc/self/fd/{descriptor}")
    return path if os.path.isfile(path) and "/." not in path else None  # hidden: not handed back
