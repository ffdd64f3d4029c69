"""Writes a value as a file, and reads one."""

# pandas and Arrow are slow to import, so that is left until a value needs them.
# ruff: noqa: PLC0415

import json
import struct
from collections.abc import Callable, Iterator
from typing import Any

from .errors import DamagedError, TooLargeError, UnsupportedError, require
from .values import Decoder, Encoder, Node

SIGNATURE = b"LCIVAL01"
ENDING = ".frame"
"""That of a table which a program has attached."""
LARGEST_JSON_BYTES = 64_000_000
"""Of what leaves a sandbox. As objects, it may take twenty times as much memory."""
_LENGTH = struct.Struct("<Q")


def write(value: object, emit: Callable[[Any], object], room: float) -> None:
    """`emit` is given the file in pieces, which are buffers."""

    def add_part(part: Any) -> None:
        nonlocal room
        if (room := room - _LENGTH.size - len(part)) < 0:
            raise TooLargeError("is too large")
        emit(_LENGTH.pack(len(part)))
        emit(part)

    room -= len(SIGNATURE)
    emit(SIGNATURE)
    try:
        node = Encoder(add_part, room, _encode_table).value(value)
        add_part(json.dumps(node, separators=(",", ":")).encode())
    except RecursionError:
        raise UnsupportedError("holds itself, or is nested too deeply") from None


def read(data: Any, room: float, largest_json: float = LARGEST_JSON_BYTES) -> Any:
    """Whatever the buffer holds, it can only choose among the constructors of this package.

    `room` is for its columns of numbers, which may grow as they get their types back.
    A table may go on using the buffer, and change it if that is possible.
    """
    try:
        *columns, description = _parts(memoryview(data))
        if len(description) > largest_json:
            limit = f"{largest_json // 10**6} MB"
            raise UnsupportedError(f"has over {limit} in lists, dicts or columns of mixed objects")
        return Decoder(iter(columns), room, _decode_table).value(json.loads(bytes(description)))
    except (UnsupportedError, MemoryError):
        raise
    except Exception as error:  # each library has its own for a bad argument
        raise DamagedError from error


def _encode_table(encoder: Encoder, value: object) -> Node:
    from .tables import TableEncoder

    return TableEncoder(encoder).value(value)


def _decode_table(decoder: Decoder, kind: str, content: Node) -> object:
    from .tables import TableDecoder

    return TableDecoder(decoder).value(kind, content)


def _parts(data: memoryview) -> Iterator[memoryview]:
    require(data[: (at := len(SIGNATURE))] == SIGNATURE)
    while at < len(data):
        (size,), start = _LENGTH.unpack_from(data, at), at + _LENGTH.size
        require(size and (at := start + size) <= len(data))
        yield data[start:at]
