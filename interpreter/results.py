"""The values that our functions return."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

Language = Literal["python", "javascript"]
Status = Literal["ok", "error", "timeout", "out_of_memory", "crashed", "cancelled"]
Section = Literal["services", "isolation", "trials"]
StopReason = Literal["answered", "max_steps", "repeated", "incomplete", "declined", "cancelled"]


class Record(BaseModel):
    """A frozen value that survives a round trip through JSON."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, ser_json_bytes="base64", val_json_bytes="base64"
    )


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


class File(Record):
    """A file or chart that a block made."""

    name: str
    mime: str
    data: bytes = Field(repr=False)


class Table(Record):
    """The first rows of a table that a block produced."""

    columns: list[str]
    rows: list[list[JsonValue]]
    total_rows: int


class Execution(Record):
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


class Result(Record):
    """The answer to a question, and the steps that led to it."""

    answer: str
    steps: list[Execution] = []
    files: list[File] = []
    stop_reason: StopReason
    warnings: list[str] = []
    usage: Usage
