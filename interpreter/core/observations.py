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
    "no_effect",
    "misaligned",
    "tie",
    "set_aside",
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
    tied: list[str] = []
    """The names that tie, if they are known."""


class RowCount(Record):
    """How many rows went into an operation, and came out of it."""

    statement: int
    how: Literal[
        "read", "slice", "filter", "blanks", "duplicates", "merge", "lookup", "groups", "figure"
    ]
    before: _Count
    after: _Count
    left_out: _Count
    """A merge can leave some rows out while it repeats others."""
    columns: list[str] = []
    """Those in which the rows that were left out are blank."""


class Observations(Record):
    anomalies: list[Anomaly] = []
    row_counts: list[RowCount] = []
    columns: dict[int, list[str]] = {}
    """Those that each statement has read."""
    opened: list[str] = []
    """The attachments whose files it read."""
