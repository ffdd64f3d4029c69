"""Reads a table that a program has attached, whose columns have their types already."""

import math
from typing import Any

import numpy as np
import pandas as pd

from interpreter.core.interchange import files

from .errors import UnreadableError, blaming_the_file
from .plan import Call, File, Loaded, Reading, Table
from .wording import listed


def read_frame(name: str) -> Any:
    return files.read(np.fromfile(name, "uint8"), room=math.inf, largest_json=math.inf)


def read(file: File) -> Reading:
    with blaming_the_file():
        frame = read_frame(file.name)
    if not isinstance(frame, pd.DataFrame):
        raise UnreadableError("It holds no table. Attach a DataFrame.")
    call = Call("read_frame", repr(file.name), preamble="from readers.frames import read_frame\n")
    return Reading([Loaded(Table(call, None, []), frame)], notes=_on_the_index(frame.index))


def _on_the_index(index: Any) -> list[str]:
    if names := [name for name in index.names if name is not None]:
        return [f"Its index, which is no column, is {listed(names)}."]
    is_a_count = index.dtype.kind in "iu" or not len(index)
    return [] if is_a_count else [f"Its index has labels such as {listed(index[:2])}."]
