"""The base of every value that we return."""

from base64 import b64encode
from typing import Annotated

from pydantic import BaseModel, ConfigDict, PlainSerializer


class Record(BaseModel):
    """A frozen value that survives a round trip through JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True, val_json_bytes="base64")


def _as_base64(data: bytes) -> str:
    """Pydantic's own is the URL-safe kind, which some decoders misread without a word."""
    return b64encode(data).decode()


Bytes = Annotated[bytes, PlainSerializer(_as_base64, when_used="json")]
