"""A program that does one job for the Node kernel. It reads that, and writes the result."""

import contextlib
import json
import os
import shutil
import sys
import tempfile
from typing import Any

_CACHE = "/tmp/.cache"


def _rows(table: dict[str, Any]) -> None:
    """From a copy, since a read of the file itself would be put down to the block."""
    from .rows import write_rows

    os.makedirs(_CACHE, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_CACHE) as folder:
        for name in table["files"]:
            os.makedirs(os.path.dirname(path := os.path.join(folder, name)), exist_ok=True)
            descriptor = os.open(name, os.O_RDONLY | os.O_NOATIME)
            with open(descriptor, "rb") as original, open(path, "wb") as copy:
                shutil.copyfileobj(original, copy)
        with contextlib.chdir(folder):
            exec(table["load"], names := dict[str, Any]())
    write_rows(names[table["variable"]], sys.stdout.buffer)


def _plotly(figure: dict[str, Any]) -> None:
    """plotly.js would ignore what it does not know, so Python's Plotly checks it.

    That one's version of it is not used, since its colour scales differ from those of plotly.js.
    """
    from plotly.graph_objects import Figure

    try:
        for trace in figure["data"]:
            _check_trace(trace)
        # Only Python's Plotly lacks this colour.
        checked = Figure(json.loads(json.dumps(figure).replace('"transparent"', '"white"')))
    except (ValueError, TypeError, AttributeError) as error:
        sys.exit(f"This Plotly chart cannot be drawn. {_in_brief(str(error))}")
    look = {"template": checked.to_plotly_json()["layout"]["template"]}
    print(json.dumps(_with_titles(figure | {"layout": figure.get("layout", {}) | look})))


def _check_trace(trace: dict[str, Any]) -> None:
    from plotly import graph_objects

    if (
        not hasattr(graph_objects, (kind := trace.get("type", "scatter")).capitalize())
        or kind == "line"
    ):
        raise ValueError(
            f"There is no type {kind!r}. Use bar, pie, histogram, or for lines scatter."
        )
    for name in ("x", "y", "z", "labels", "values"):
        if isinstance(series := trace.get(name), list) and all(each is None for each in series):
            raise ValueError(f"Its {name} has no values. Check the names of the columns.")


def _with_titles(part: Any) -> Any:
    """plotly.js no longer takes a bare text, and leaves such a title out."""
    if isinstance(part, list):
        return [_with_titles(each) for each in part]
    if not isinstance(part, dict):
        return part
    title = {"title": {"text": part["title"]}} if isinstance(part.get("title"), str) else {}
    return {key: _with_titles(value) for key, value in part.items()} | title


def _in_brief(message: str) -> str:
    """It lists every valid property, each with its description."""
    cause, _, rest = message.partition("Valid properties:")
    _, meant, guess = rest.rpartition("Did you mean")
    words = cause if meant in cause else f"{cause} {meant}{guess.splitlines()[0]}"
    return " ".join(words.split())[:600]


if __name__ == "__main__":
    {"rows": _rows, "plotly": _plotly}[sys.argv[1]](json.load(sys.stdin))
