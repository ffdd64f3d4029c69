"""The values that our functions return."""

import os
from base64 import b64encode
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_serializer

Language = Literal["python", "javascript"]
Status = Literal["ok", "error", "timeout", "out_of_memory", "crashed", "cancelled"]
Section = Literal["services", "isolation", "trials"]
StopReason = Literal["answered", "max_steps", "repeated", "incomplete", "declined", "cancelled"]


class Record(BaseModel):
    """A frozen value that survives a round trip through JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True, val_json_bytes="base64")


def as_base64(data: bytes) -> str:
    """Pydantic's own is the URL-safe kind, which some decoders misread without a word."""
    return b64encode(data).decode()


class _Drawn(Record):
    """Jupyter draws it."""

    def _repr_html_(self) -> str:
        from interpreter.rendering import jupyter

        return jupyter.draw(self)


class Check(Record):
    """One protection: what the policy asks for, and what the sandbox's kernel reports."""

    name: str
    expected: str
    observed: str
    ok: bool


class Isolation(Record):
    """The proof that a sandbox gave before any code entered it."""

    ok: bool
    checks: list[Check]


class Finding(Check):
    """One line of a diagnosis."""

    section: Section
    remedy: str | None = None


class Diagnosis(Record):
    """Whether everything that a question needs works here, and is as safe as promised."""

    ok: bool
    version: str
    platform: str
    time: datetime
    checks: list[Finding]


class Cleanup(Record):
    """The orphaned containers and temp folders that were removed."""

    containers: list[str]
    folders: list[str]
    kept: list[str]
    """Sandboxes that are in use, or belong to another user or machine."""


class File(_Drawn):
    """A file or chart that a block made."""

    name: str
    """Its path in the work folder or in /tmp, with / between the parts."""
    mime: str
    data: bytes = Field(repr=False)

    def save(self, folder: str | os.PathLike[str] = ".", *, overwrite: bool = False) -> Path:
        """Write it there, and return its path. If that is taken it becomes `name (2).png`."""
        from interpreter.saving import save

        return save(self.name, self.data, folder, overwrite)

    @field_serializer("data", when_used="json")
    def _as_base64(self, data: bytes) -> str:
        return as_base64(data)


class Table(_Drawn):
    """The first rows of a table that a block produced."""

    columns: list[str]
    rows: list[list[JsonValue]]
    total_rows: int
    total_columns: int


class TableCard(Record):
    """A table in an attached file, which is already loaded into `variable`."""

    variable: str
    sheet: str | None
    """The sheet of a workbook, or the key in a JSON file."""
    rows: int
    columns: list[str]
    types: list[str]
    """The columns' pandas types."""
    sample: list[list[JsonValue]]
    """The first rows."""
    categories: dict[str, list[str]] = {}
    """The values of text columns that have at most 50 in the first 10,000 rows."""
    periods: dict[str, tuple[str, str]] = {}
    """The first and the last day in each column of dates."""
    load: str
    """The plain pandas source that loaded it. It fits this file only, down to the row numbers."""


class Attachment(Record):
    """A file that is in the work folder, and what was found in it."""

    name: str
    """As the code sees it."""
    size: int
    notes: list[str] = []
    warnings: list[str] = []
    """Those of the notes that say what was assumed, or why it could not be read."""
    tables: list[TableCard] = []


class Execution(_Drawn):
    """One block of code, and what came of running it."""

    code: str
    language: Language
    status: Status
    stdout: str = ""
    stderr: str = ""
    value: str | None = None
    """The text of the last expression, as a notebook would show it."""
    error: str | None = None
    """The traceback, or why the block was stopped."""
    tables: list[Table] = []
    files: list[File] = []
    files_left_out: int = 0
    """How many more it made that are past a limit or cannot be read. A warning names them."""
    truncated: bool = False
    """Whether the middle of stdout or stderr was left out."""
    seconds: float
    isolation: Isolation = Field(repr=False)


class Usage(Record):
    """What a question cost. Tokens are estimated for a reply that was stopped at its block."""

    input_tokens: int = 0
    output_tokens: int = 0
    model_seconds: float = 0.0
    sandbox_seconds: float = 0.0


class Result(_Drawn):
    """The answer to a question, and the steps that led to it."""

    answer: str
    steps: list[Execution] = []
    files: list[File] = []
    """The last version of each file that the steps made."""
    stop_reason: StopReason
    warnings: list[str] = []
    usage: Usage
