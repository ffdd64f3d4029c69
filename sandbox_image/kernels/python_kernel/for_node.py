"""A program that does one job for the Node kernel. It reads that, and writes the result."""

import contextlib
import json
import os
import shutil
import sys
import tempfile
from typing import Any

_CACHE = "/tmp/.cache"


def _rows(table: dict[str, str]) -> None:
    """From a copy, since a read of the file itself would be put down to the block."""
    from .rows import write_rows

    os.makedirs(_CACHE, exist_ok=True)
    with (
        open(os.open(table["file"], os.O_RDONLY | os.O_NOATIME), "rb") as original,
        tempfile.TemporaryDirectory(dir=_CACHE) as folder,
        contextlib.chdir(folder),
    ):
        with open(table["file"], "wb") as copy:
            shutil.copyfileobj(original, copy)
        exec(table["load"], names := dict[str, Any]())
    write_rows(names[table["variable"]], sys.stdout.buffer)


def _plotly(specification: dict[str, Any]) -> None:
    """plotly.js would ignore what it does not know. This also gives it the look of Python's."""
    from plotly.graph_objects import Figure

    try:
        sys.stdout.write(Figure(specification).to_json())
    except (ValueError, TypeError) as error:
        sys.exit(f"This Plotly chart cannot be drawn. {_in_brief(str(error))}")


def _in_brief(message: str) -> str:
    """It lists every valid property, each with its description."""
    cause, _, rest = message.partition("Valid properties:")
    _, meant, guess = rest.rpartition("Did you mean")
    words = cause if meant in cause else f"{cause} {meant}{guess.splitlines()[0]}"
    return " ".join(words.split())[:600]


if __name__ == "__main__":
    {"rows": _rows, "plotly": _plotly}[sys.argv[1]](json.load(sys.stdin))
