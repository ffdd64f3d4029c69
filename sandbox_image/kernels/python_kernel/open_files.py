"""Writes out the files that a block has left open, as the end of a script would."""

import contextlib
import gc
import io
import os
import stat
import sys

_BUFFERED = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


def flush_all() -> None:
    """They stay open for later blocks, so an archive or a workbook still lacks its ending."""
    plain_files = filter(os.path.isfile, map(int, os.listdir("/proc/self/fd")))
    if not any(map(_path_being_written, plain_files)):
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
    link = f"/proc/self/fd/{descriptor}"
    with contextlib.suppress(OSError):
        # The link's own mode says how the file was opened.
        if os.lstat(link).st_mode & stat.S_IWUSR and os.path.isfile(path := os.readlink(link)):
            return None if "/." in path else path  # hidden files are not handed back
    return None
