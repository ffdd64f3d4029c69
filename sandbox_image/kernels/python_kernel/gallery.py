"""Puts the charts that the code did not save into the work folder, as chart-1.png and so on."""

import io
import itertools
import os
import sys
from collections.abc import Callable
from typing import IO

WORK_FOLDER = "/work"
_MOST_CHARTS = 50


class Gallery:
    def __init__(self) -> None:
        self._wanted = False
        self._count = 0

    def begin(self, wanted: bool) -> None:
        self._wanted, self._count = wanted, 0

    def add(self, ending: str, draw: Callable[[IO[bytes]], object]) -> None:
        if not self._wanted:
            return
        self._count += 1
        if self._count == _MOST_CHARTS + 1:
            print(f"Only the first {_MOST_CHARTS} unsaved charts are kept.", file=sys.stderr)
        if self._count > _MOST_CHARTS:
            return
        try:
            draw(drawing := io.BytesIO())
            with open(f"{_free_stem()}.{ending}", "xb") as file:
                file.write(drawing.getvalue())
        except Exception as error:  # noqa: BLE001  (the rest of the block's result still counts)
            print(f"A chart could not be drawn: {type(error).__name__}: {error}", file=sys.stderr)


def comes_back(path: str) -> bool:
    """Whether the user will get the file at this absolute path."""
    return path.startswith(f"{WORK_FOLDER}/") and "/." not in path and os.path.isfile(path)


def _free_stem() -> str:
    taken = {name.partition(".")[0] for name in os.listdir(WORK_FOLDER)}
    stem = next(name for n in itertools.count(1) if (name := f"chart-{n}") not in taken)
    return f"{WORK_FOLDER}/{stem}"
