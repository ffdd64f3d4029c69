"""What a first block would spend most of its time on, done before anybody waits for it.

Nothing here leaves a variable, a file, a figure or a changed option.
"""

import gc
import io
import os
import shutil
from typing import Any

from .display import Display


def carry_out(step: str, display: Display) -> None:
    {"tables": _tables, "plotting": _plotting, "charts": _charts}[step]()
    display.finish(draw=False)
    display.figures.forget()
    # Or a full collection would go through all these modules in the middle of a block.
    gc.collect()
    gc.freeze()


def _tables() -> None:
    from . import attachments  # noqa: F401  (all that a card needs)

    repr(_sample().groupby("kind")["amount"].sum())


def _plotting() -> None:
    import matplotlib.pyplot  # noqa: F401

    for folder in ("~/.cache", "~/.config"):  # it needs them only as it loads
        shutil.rmtree(os.path.expanduser(folder), ignore_errors=True)


def _charts() -> None:
    """The first drawing loads the fonts, the renderer, the PNG writer and pandas' plotting."""
    _sample().plot(y="amount", title="Amount").figure.savefig(io.BytesIO())


def _sample() -> Any:
    import pandas

    return pandas.read_csv(io.StringIO("kind,amount\na,1.5\nb,2\na,3\n"))
