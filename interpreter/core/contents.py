"""Takes the bytes of what a caller attaches without a path: an open file, or a table."""

import io
import math
import os
from typing import Any

from interpreter.core.errors import InputError, wrong_type
from interpreter.core.interchange import files
from interpreter.core.interchange.errors import UnsupportedError
from interpreter.core.interchange.values import is_a_table, kind_of
from interpreter.core.limits import LARGEST_ATTACHMENT_BYTES, PIECE
from interpreter.core.text import readable_size

_BYTES = bytes | bytearray | memoryview
_ACCEPTED = (
    "bytes, such as text.encode(), an open binary file, or a table of pandas, Polars or Arrow. "
    "A path goes on its own, without a name"
)


def is_one(thing: object) -> bool:
    return isinstance(thing, _BYTES) or is_a_table(thing) or is_an_open_file(thing)


def is_an_open_file(thing: object) -> bool:
    return hasattr(thing, "read") and not (isinstance(thing, os.PathLike) or is_a_table(thing))


def name_of(file: object) -> str:
    if not isinstance(path := getattr(file, "name", None), str) or path.startswith("<"):
        raise InputError(
            f"A file to attach is of type {kind_of(file)}, and has no name. Pass its name and the "
            'binary file, or its name and its bytes, as in ("sales.csv", file).'
        )
    is_unpacked = kind_of(file).startswith(("gzip.", "bz2.", "lzma."))
    return os.path.basename(os.path.splitext(path)[0] if is_unpacked else path)


def as_bytes(content: object, name: str) -> bytes | memoryview:
    if isinstance(content, _BYTES):
        return bytes(content)
    if is_a_table(content):
        return _of_table(content, name)
    if not is_an_open_file(content) or isinstance(content, io.TextIOBase):
        raise wrong_type(f"The content of {name}", content, _ACCEPTED)
    try:
        return _of_open_file(content, name)
    except (OSError, ValueError, EOFError) as error:
        cause = f"{name} cannot be read ({error!r})"
        raise InputError(f'{cause}. Pass a file that is open in the mode "rb".') from None


def _of_table(table: Any, name: str) -> memoryview:
    import pandas  # noqa: PLC0415
    import pyarrow  # noqa: PLC0415

    from interpreter.core.interchange.from_arrow import as_pandas  # noqa: PLC0415

    data = pyarrow.BufferOutputStream()
    try:
        if not isinstance(table, pandas.DataFrame | pandas.Series):
            table = as_pandas(table, math.inf)
        if isinstance(table, pandas.Series):
            table = table.to_frame("value" if table.name is None else table.name)
        files.write(table, data.write, math.inf)
    except UnsupportedError as error:
        raise InputError(f"The table {name!r} {error}. Convert that, or leave it out.") from None
    return memoryview(data.getvalue())


def _of_open_file(file: Any, name: str) -> bytes:
    """All of it, since one that has just been written or looked into is not at its start."""
    place = file.tell() if getattr(file, "seekable", bool)() else None
    if place is not None:
        file.seek(0)
    try:
        return _rest_of(file, name)
    finally:
        if place is not None:
            file.seek(place)


def _rest_of(file: Any, name: str) -> bytes:
    whole = io.BytesIO()
    while (piece := file.read(PIECE)) != b"":
        if not isinstance(piece, _BYTES):  # it is open for text, or its `read` is to be awaited
            getattr(piece, "close", bool)()
            raise wrong_type(f"The content of {name}", file, _ACCEPTED)
        if whole.tell() + whole.write(piece) > LARGEST_ATTACHMENT_BYTES:
            limit = readable_size(LARGEST_ATTACHMENT_BYTES)
            raise InputError(f"{name} has over {limit}, the limit for an open file. Pass its path.")
    return whole.getvalue()
