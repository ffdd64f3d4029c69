"""Puts what the code shows, but did not save, into the work folder, as chart-1.png and so on."""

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
_STEMS = {
    **dict.fromkeys(("png", "jpg", "jpeg", "gif", "webp", "svg"), "chart"),
    **dict.fromkeys(("wav", "mp3", "ogg", "flac"), "sound"),
    **dict.fromkeys(("mp4", "webm"), "video"),
    "html": "page",
}
_CLOCK_OF_FILE_TIMES = 5  # CLOCK_REALTIME_COARSE


class Gallery:
    def __init__(self) -> None:
        self.is_wanted = False
        self._began = 0

    def begin(self, wanted: bool) -> None:
        self.is_wanted = wanted
        self._began = time.clock_gettime_ns(_CLOCK_OF_FILE_TIMES)

    def stop_drawing(self) -> None:
        self.is_wanted = False

    def add(
        self, ending: str, draw: Callable[[IO[bytes]], object], unless: int | None = None
    ) -> tuple[Path | None, int | None]:
        """Draw a chart, and keep it `unless` it has that hash. Return its path and its hash."""
        if not self.is_wanted:
            return None, None
        try:
            draw(drawing := io.BytesIO())
            if hash(data := drawing.getvalue()) == unless:
                return None, unless
            path = Path(WORK_FOLDER, _free_name(ending))
            path.write_bytes(data)
        except Exception as error:  # noqa: BLE001  (the rest of the block's result still counts)
            print(f"A chart could not be drawn: {type(error).__name__}: {error}", file=sys.stderr)
            return None, None
        return path, hash(data)

    def add_once(self, ending: str, data: bytes) -> None:
        if not self.has_file(len(data), hash(data)):
            self.add(ending, lambda file: file.write(data))

    def has_file(self, size: int, hashed: int) -> bool:
        """Whether the block hands back a file to show with these bytes, under whatever name."""
        for path, its_size in self._new_files():
            with contextlib.suppress(OSError):
                if its_size == size and hash(path.read_bytes()) == hashed:
                    return True
        return False

    def has_an_animation(self) -> bool:
        from PIL import Image

        for path, _ in self._new_files():
            with contextlib.suppress(OSError), Image.open(path) as picture:
                if getattr(picture, "is_animated", False):
                    return True
        return False

    def _new_files(self) -> Iterator[tuple[Path, int]]:
        for path in _files_to_show():
            with contextlib.suppress(OSError):
                found = path.lstat()
                if stat.S_ISREG(found.st_mode) and found.st_ctime_ns >= self._began:
                    yield path, found.st_size


def _files_to_show() -> Iterator[Path]:
    for folder, inner, names in itertools.chain(os.walk(WORK_FOLDER), os.walk("/tmp")):
        inner[:] = [name for name in inner if not name.startswith(".")]
        visible = (name for name in names if not name.startswith("."))
        yield from (Path(folder, n) for n in visible if n.lower().rpartition(".")[2] in _STEMS)


def _free_name(ending: str) -> str:
    taken = {name.partition(".")[0] for name in os.listdir(WORK_FOLDER)}
    stems = (f"{_STEMS.get(ending, 'chart')}-{number}" for number in itertools.count(1))
    return f"{next(stem for stem in stems if stem not in taken)}.{ending}"
