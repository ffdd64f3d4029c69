"""Writes out the files that a block has left open, as the end of a script would."""

import contextlib
import gc
import io
import os
import stat

_BUFFERED = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


def flush_all() -> None:
    if not any(map(_is_a_file_being_written, os.listdir("/proc/self/fd"))):
        return  # looking through every object takes milliseconds
    for thing in gc.get_objects():
        if type(thing) in _BUFFERED:
            with contextlib.suppress(OSError, ValueError):
                if _is_a_file_being_written(thing.fileno()):
                    thing.flush()


def _is_a_file_being_written(descriptor: int | str) -> bool:
    link = f"/proc/self/fd/{descriptor}"
    with contextlib.suppress(OSError):  # the link's own mode says how the file was opened
        return bool(os.lstat(link).st_mode & stat.S_IWUSR) and os.path.isfile(link)
    return False
