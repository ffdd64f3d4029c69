# A cell that starts with %%as_attached relies on the code above, as it did in the sandbox.
import os
from collections.abc import Callable
from typing import Any

from IPython import get_ipython


def define_as_attached(as_attached: Callable[..., Any], files: dict[str, Any]) -> None:
    folder = os.getcwd()

    def run(_line: str, cell: str) -> None:
        with as_attached(files, folder, set()):
            get_ipython().run_cell(cell).raise_error()

    get_ipython().register_magic_function(run, "cell", "as_attached")
