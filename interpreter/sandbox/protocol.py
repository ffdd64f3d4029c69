"""The frames that pass between the host and the runner. Those from the runner are untrusted."""

import json
import struct
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from interpreter.core.languages import Language
from interpreter.core.limits import PIECE
from interpreter.core.results import Status
from interpreter.sandbox.jobs import Change

LARGEST_HEADER = 4 << 20
LARGEST_PAYLOAD = PIECE
_LENGTHS = struct.Struct(">II")


class WireError(Exception):
    """The runner broke the format, so nothing more that it says can be believed."""


class _Header(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)


class Report(_Header):
    type: Literal["report"]
    version: Literal[1]
    hostname: str
    folder: str
    environment: dict[str, str]
    files: dict[str, str]
    interpreters: dict[str, str | None]
    other_processes: int
    mount_contents: dict[str, str]
    listings: dict[str, list[str]]
    sentinel_visible: bool
    scratch_files: int
    writable: list[str]
    sockets: list[str]
    interfaces: dict[str, bool]
    unix_sockets: int
    can_signal: bool
    personality_error: int


class Output(_Header):
    type: Literal["output"]
    block: int
    stream: Literal["stdout", "stderr"]


class Finished(_Header):
    type: Literal["finished"]
    block: int
    status: Status
    value: str | None
    error: str | None
    truncated: bool
    lost: list[Language]
    seconds: float = Field(ge=0, allow_inf_nan=False)
    changes: list[Change] = []
    unlisted: int = Field(default=0, ge=0, lt=2**63)


class Answer(_Header):
    type: Literal["answer"]
    error: str | None


Header = Report | Output | Finished | Answer
_HEADERS: TypeAdapter[Header] = TypeAdapter(Annotated[Header, Field(discriminator="type")])


def encode(header: Mapping[str, object], payload: bytes = b"") -> bytes:
    encoded = json.dumps(header).encode()
    return _LENGTHS.pack(len(encoded), len(payload)) + encoded + payload


class Decoder:
    """Turns bytes, however they are split, into frames. It holds at most one frame."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[tuple[Header, bytes]]:
        self._buffer += data
        while len(self._buffer) >= _LENGTHS.size:
            header_size, payload_size = _LENGTHS.unpack_from(self._buffer)
            if header_size > LARGEST_HEADER or payload_size > LARGEST_PAYLOAD:
                raise WireError("an oversized frame")
            payload_start = _LENGTHS.size + header_size
            end = payload_start + payload_size
            if len(self._buffer) < end:
                return
            try:
                header = _HEADERS.validate_json(self._buffer[_LENGTHS.size : payload_start])
            except ValidationError:
                raise WireError("a garbled frame") from None
            payload = bytes(self._buffer[payload_start:end])
            del self._buffer[:end]
            yield header, payload
