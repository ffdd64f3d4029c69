"""The values that our functions return."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Generic, Literal, Self

from pydantic import Field, JsonValue, model_validator
from typing_extensions import TypeVar

from interpreter.core.diagnosis import Isolation
from interpreter.core.languages import Language
from interpreter.core.record import Bytes, Record

Status = Literal["ok", "error", "timeout", "out_of_memory", "crashed", "cancelled"]
StopReason = Literal[
    "answered",
    "max_steps",
    "out_of_time",
    "repeated",
    "incomplete",
    "invalid_output",
    "declined",
    "cancelled",
]
Output = TypeVar("Output", default=Any, covariant=True)
# An installer would take anything else for a version, an option, a path or an address.
_BARE_NAMES = {"pip": r"[a-z0-9][\w.-]*", "npm": r"(@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*"}
_PYTHON_FRAME = re.compile(r'^  File ".*$', re.MULTILINE)
_ARCHIVES = (
    ".whl",
    ".zip",
    ".tar",
    ".tgz",
    ".gz",
    ".bz2",
    ".tbz",
    ".xz",
    ".txz",
    ".lz",
    ".tlz",
    ".lzma",
)


class File(Record):
    """A file or chart that a block made."""

    name: str
    """Its path in the work folder or in /tmp, with / between the parts."""
    mime: str
    data: Bytes = Field(repr=False)

    def save(self, folder: str | os.PathLike[str] = ".", *, overwrite: bool = False) -> Path:
        """Write it there, and return its path. If that is taken it becomes `name (2).png`."""
        from interpreter.core.saving import save  # noqa: PLC0415

        return save(self.name, self.data, folder, overwrite)

    def _repr_html_(self) -> str:
        return _for_jupyter(files=[self])


class Table(Record):
    """The first rows of a table that a block produced."""

    columns: list[str]
    rows: list[list[JsonValue]]
    total_rows: int
    total_columns: int

    def _repr_html_(self) -> str:
        return _for_jupyter(tables=[self])


class Package(Record):
    """A package, by its bare name."""

    installer: Literal["pip", "npm"]
    name: str = Field(max_length=214)

    @model_validator(mode="after")
    def _has_a_bare_name(self) -> Self:
        is_plain = re.fullmatch(_BARE_NAMES[self.installer], self.name, re.ASCII | re.IGNORECASE)
        if not is_plain or self.name.lower().endswith(_ARCHIVES):
            raise ValueError("it is not a bare name")
        return self


class FunctionCall(Record):
    """A call that a block made of one of the `tools`."""

    name: str
    arguments: dict[str, JsonValue]
    """As the code gave them, before they were validated."""
    result: JsonValue = None
    error: str | None = None
    """What the code was told in place of a result."""
    was_replayed: bool = False
    """Whether an earlier try had made the same call, so that the function was not run again."""
    seconds: float = 0.0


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
    missing_package: Package | None = None
    """The one that it seems to have failed for. The code has a say in that, so check the name."""
    tables: list[Table] = []
    formulas: list[str] = []
    """SymPy's results and the like, as LaTeX."""
    files: list[File] = []
    """In the order in which they were written."""
    files_left_out: int = 0
    """How many more it made that are past a limit or cannot be read. A warning names them."""
    truncated: bool = False
    """Whether the middle of its output was left out."""
    characters_left_out: dict[str, int] = {}
    """How much that was, for `stdout` and `stderr`, if they were cut."""
    read_as_attached: list[str] = []
    """The attachments that pandas read with their cards' options, in place of the code's own.

    In JavaScript, those whose `require` gave their table.
    """
    calls: list[FunctionCall] = []
    seconds: float
    isolation: Isolation = Field(repr=False)

    def _repr_html_(self) -> str:
        return _for_jupyter(
            execution=self, tables=self.tables, formulas=self.formulas, files=self.files
        )


class Usage(Record):
    """What a question cost. Tokens are estimated for a reply that was stopped at its block."""

    input_tokens: int = 0
    output_tokens: int = 0
    model_seconds: float = 0.0
    sandbox_seconds: float = 0.0


class Account(Record):
    """What the code behind an answer did with the attached tables, as its kernel saw it."""

    summary: str
    """One line: the files and columns, and how many rows went in and were left out."""
    details: list[str] = []
    """Each step at which rows were left out or added."""


class Agreement(Record):
    """How an answer compares with the other tries at its question."""

    attempts: int
    """How many tries were finished. That is fewer than the setting if a majority came early."""
    agreeing: int
    """How many of them computed what this answer rests on, its own try included."""
    answers: list[str] = []
    """Those of the tries that differ."""


class Result(Record, Generic[Output]):
    """The answer to a question, and the steps that led to it."""

    answer: str
    output: Output | None = None
    """The value that the code computed, if an `output_type` was given and the value fits it."""
    steps: list[Execution] = []
    files: list[File] = []
    """The last version of each file that the steps made."""
    stop_reason: StopReason
    is_partial: bool = False
    """Whether the steps or the time ran out, and the model answered from what it had found."""
    warnings: list[str] = []
    account: Account | None = None
    """None if the answer rests on no attached table."""
    agreement: Agreement | None = None
    """None if only one try was made."""
    usage: Usage

    def _repr_html_(self) -> str:
        tables = [table for step in self.steps for table in step.tables]
        formulas = [formula for step in self.steps for formula in step.formulas]
        return _for_jupyter(result=self, tables=tables, formulas=formulas, files=self.files)


def error_line(execution: Execution) -> str:
    """The line that names its exception, or else its last. A stack or our hints may follow it."""
    error = execution.error or ""
    if ends := [found.end() for found in _PYTHON_FRAME.finditer(error)]:
        error = error[ends[-1] :]
    lines = [line for line in error.splitlines() if line[:1].strip()]
    named = [line for line in lines if re.match(r"[\w.]+( \[\w+\])?(: |$)", line)]
    return (named[0] if named else "".join(lines[-1:]))[:200]


def last_versions(steps: Iterable[Execution]) -> list[File]:
    return list({file.name: file for step in steps for file in step.files}.values())


def _for_jupyter(**shown: Any) -> str:
    from interpreter.core.html import jupyter  # noqa: PLC0415

    return jupyter.draw(**shown)
