"""Puts the charts that the code did not save into the work folder, as chart-1.png and so on."""

import contextlib
import io
import itertools
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

WORK_FOLDER = "/work"
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_CLOCK_OF_FILE_TIMES = 5  # CLOCK_REALTIME_COARSE


class Gallery:
    def __init__(self) -> None:
        self._wanted = False
        self._began = 0

    def begin(self, wanted: bool) -> None:
        self._wanted = wanted
        self._began = time.clock_gettime_ns(_CLOCK_OF_FILE_TIMES)

    def stop_drawing(self) -> None:
        self._wanted = False

    def add(
        self, ending: str, draw: Callable[[IO[bytes]], object], unless: int | None = None
    ) -> tuple[Path | None, int | None]:
        """Draw a chart, and keep it `unless` it has that hash. Return its path and its hash."""
        if not self._wanted:
            return None, None
        try:
            draw(drawing := io.BytesIO())
            if hash(data := drawing.getvalue()) == unless:
                return None, unless
            path = Path(WORK_FOLDER, f"{_free_stem()}.{ending}")
            path.write_bytes(data)
        except Exception as error:  # noqa: BLE001  (the rest of the block's result still counts)
            print(f"A chart could not be drawn: {type(error).__name__}: {error}", file=sys.stderr)
            return None, None
        return path, hash(data)

    def has_picture(self, size: int, hashed: int) -> bool:
        """Whether the block hands back a picture with these bytes, under whatever name."""
        for path in _pictures():
            with contextlib.suppress(OSError):
                found = path.lstat()
                is_new = stat.S_ISREG(found.st_mode) and found.st_ctime_ns >= self._began
                if is_new and found.st_size == size and hash(path.read_bytes()) == hashed:
                    return True
        return False


def _pictures() -> Iterator[Path]:
    for folder, inner, names in itertools.chain(os.walk(WORK_FOLDER), os.walk("/tmp")):
        inner[:] = [name for name in inner if not name.startswith(".")]
        visible = (name for name in names if not name.startswith("."))
        yield from (Path(folder, name) for name in visible if name.lower().endswith(_PICTURES))


def _free_stem() -> str:
    taken = {name.partition(".")[0] for name in os.listdir(WORK_FOLDER)}
    return next(name for n in itertools.count(1) if (name := f"chart-{n}") not in taken)
