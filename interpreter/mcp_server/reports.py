"""The structured content of the tools' results. It is cut as their text is."""

from urllib.parse import quote

from pydantic import BaseModel

import interpreter
from interpreter.core.analysis import Preview
from interpreter.core.languages import Kernel

FILE_ADDRESS = "sandbox://files/{name}"


class MadeFile(BaseModel):
    name: str
    mime: str
    size: int
    uri: str
    """Of the resource that has all of it."""
    saved_as: str | None
    """Its path on the user's machine, unless it could not be saved, or was made on a server."""


class Run(BaseModel):
    status: interpreter.Status
    stdout: str
    stderr: str
    value: str | None
    error: str | None
    truncated: bool
    tables: list[interpreter.Table]
    files: list[MadeFile]
    notes: list[str]
    seconds: float


class LoadedTable(BaseModel):
    variable: str
    kind: str
    sheet: str | None
    rows: int
    columns: list[str]
    types: list[str]


class Attached(BaseModel):
    name: str
    size: int
    is_readable: bool
    tables: list[LoadedTable]
    notes: list[str]
    warnings: list[str]
    doubts: list[interpreter.Doubt]


class Variable(Preview):
    name: str
    language: Kernel


class Variables(BaseModel):
    variables: list[Variable]
    left_out: int
    notes: list[str]


class Entry(BaseModel):
    name: str
    size: int | None
    """None for a folder."""


class Folder(BaseModel):
    path: str
    entries: list[Entry]
    left_out: int


class Folders(BaseModel):
    folders: list[Folder]


class Fetched(BaseModel):
    name: str
    mime: str
    size: int
    uri: str
    text: str | None = None
    next_offset: int | None = None
    """If its text goes on."""


def address_of(name: str) -> str:
    return FILE_ADDRESS.format(name=quote(name, safe=""))
