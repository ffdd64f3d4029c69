"""Keeps libraries' progress bars from costing a block its variables, or spoiling its output."""

import sys
from typing import Any


class _BeforeDuckdb:
    """As it loads, DuckDB turns its bar on for good if the main module has no file."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "_duckdb":
            vars(sys.modules["__main__"]).setdefault("__file__", "")


def expect_duckdb() -> None:
    sys.meta_path.insert(0, _BeforeDuckdb)


def after_duckdb(_duckdb: Any) -> None:
    if (main := vars(sys.modules["__main__"])).get("__file__") == "":
        del main["__file__"]


def without_a_thread(std: Any) -> None:
    """One of tqdm's that outlived a failed block would cost the kernel its variables."""
    std.tqdm.monitor_interval = 0


def as_text(notebook: Any) -> None:
    std = sys.modules["tqdm.std"]
    notebook.tqdm = notebook.tqdm_notebook = std.tqdm
    notebook.trange = notebook.tnrange = std.trange
