"""What a sandbox saw a block do to the data. Each `statement` is a place in its outline."""

from typing import Annotated, Literal

from pydantic import Field

from interpreter.core.record import Record

AnomalyKind = Literal[
    "lost",
    "misread",
    "unmatched",
    "multiplied",
    "no_match",
    "empty",
    "no_group",
    "dropped",
    "no_effect",
    "misaligned",
    "tie",
    "covered",
    "set_aside",
    "one_file",
]
_Count = Annotated[int, Field(ge=0, lt=2**63)]


class Anomaly(Record):
    """A way in which code that ran without error may have given a wrong figure."""

    statement: int | None
    """None if it is only known of the block as a whole."""
    kind: AnomalyKind
    text: Annotated[str, Field(max_length=1000)]
    """The facts, with counts and an example."""
    column: str | None = None
    """The one whose values are affected, if the others are not."""
    method: str | None = None
    """The one that had no effect."""
    tied: list[str] = []
    """The names that tie, if they are known."""


class RowCount(Record):
    """How many rows went into an operation, and how many of them it kept."""

    how: Literal["filter", "slice", "top", "blanks", "duplicates", "merge", "groups"]
    before: _Count
    after: _Count
    columns: list[str] = []
    """The keys that the rows in no group lack."""
    repeated_to: _Count = 0
    """The number of rows after a merge that multiplied them."""


class RowUse(Record):
    """Which rows of a table a block has used."""

    name: str
    """That of the table's variable as it was attached, or of a file that the code has read."""
    rows: _Count
    left_out: _Count
    """Those that are in none of its selections."""
    lacks_only_the_end: bool
    is_exact: bool
    """If not, more may have been left out where that could not be followed."""
    gave_figures: bool
    is_used_more_widely: bool
    """Whether some figure was taken before the rows were narrowed down."""
    blanks: dict[str, _Count]
    """How many rows its figures have skipped, by the column that is blank."""
    steps: list[RowCount]


class Observations(Record):
    anomalies: list[Anomaly] = []
    mended: dict[str, int] = {}
    """The texts of anomalies, each with the statement that has made up for it."""
    tables: list[RowUse] = []
    rows_read: dict[str, int] = {}
    """By the name of the file that pandas read them from."""
    columns: dict[int, list[str]] = {}
    """Those that each statement has read."""
    opened: list[str] = []
    """The attachments whose files it read."""
