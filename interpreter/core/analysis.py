"""What a kernel has found out about a block. Code is never parsed on the host."""

from typing import Literal

from pydantic import Field

from interpreter.core.record import Record
from interpreter.core.results import Table


class Statement(Record):
    """One at the top level of a block, as its syntax tree has it."""

    end: int
    """Its place in the block's code."""
    kind: Literal["import", "binding", "output", "compound", "other"]
    text: str
    """Without comments."""
    reads: list[str]
    binds: list[str]
    alters: list[str]
    """The variables in which it assigns something, or whose method it calls for the effect."""
    calls: list[str]
    free: list[str] | None = None
    """Of its reads, those that surely mean a variable from before. None if that is not known."""
    sets_column: str | None = None
    """If all that it does is assign one, as in `df["a"] = 1`."""
    has_rows: bool = False
    """Whether it spells out an array of row objects, which is a table in JavaScript."""


class Outline(Record):
    statements: list[Statement] = []
    completed: int = 0
    """How many of them ran to their end, to judge by the block's error."""


class Effects(Record):
    """What a block did to the variables when it ran."""

    reads: list[str] = []
    """Those whose earlier values it may have used, also through a function."""
    changed: dict[str, str | None] = {}
    """Each with its fingerprint, which is empty if it is gone and None if it cannot be taken.

    One that begins with a tilde covers only a part of the value.
    """
    seem_the_same: list[str] = []
    """Those of `changed` that only may have changed, since their fingerprints have not."""
    printed_in_full: bool = True
    """The first release abridged numbers and tables, so its blocks must do that again."""


class Preview(Record):
    """A variable's value in brief."""

    kind: str = Field(max_length=200)
    items: int | None = None
    text: str = Field("", max_length=1000)
    table: Table | None = None


class SnapshotSummary(Record):
    """What must be known to make the variables that a snapshot lacks."""

    unsaved: list[str] = []
    held: list[str] = []
    """The saved ones whose values those may refer to."""
    changed_unseen: list[str] = []
    """The saved ones that were changed by a block that did not report it."""


def is_a_variable(name: str) -> bool:
    """Names in angle brackets stand for other state, such as the current folder."""
    return not name.startswith("<")
