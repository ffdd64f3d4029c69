"""How a file is to be read. The code that loads it, and the card's sentences, are made from this.

Rows and columns are numbered from 0, as in the file.
"""

import os
import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

from .precedent import Precedent
from .wording import quoted

START_CHARACTERS = 8_000
"""How much of a file's text its card has."""


@dataclass(frozen=True)
class ReadAs:
    """What the user has settled. The host's class of this name describes and checks the fields."""

    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    dates: str | None = None
    swap_dates: bool | None = None
    latest_year: int | None = None
    durations: str | None = None
    text_columns: list[str] = field(default_factory=list)
    number_columns: list[str] = field(default_factory=list)
    keep_totals: bool | None = None
    keep_hidden_rows: bool | None = None
    fill_down: bool | None = None
    sheets: dict[str, dict[str, Any]] = field(default_factory=dict)
    precedent: Precedent = field(default_factory=Precedent)

    def for_sheet(self, name: str | None) -> Self:
        own = self.sheets.get(name or "", {})
        return replace(self, precedent=self.precedent.for_sheet(name or ""), **own)

    def for_member(self, path: str) -> Self:
        """In an archive or a folder, a file is named as a sheet is, and its sheets as path/name."""

        def own(sheets: dict[str, Any]) -> dict[str, Any]:
            inside = (name for name in sheets if f"{name}/".startswith(f"{path}/"))
            return {name[len(path) + 1 :]: sheets[name] for name in inside}

        sheets, before = own(self.sheets), own(self.precedent.sheets)
        precedent = replace(self.precedent, sheets=before) if before else self.precedent
        given = sheets.pop("", {}) | {"sheets": sheets, "precedent": precedent}
        return replace(self, **given)


@dataclass
class Budget:
    """What the reading of one attachment may take."""

    memory: int
    deadline: float = float("inf")
    """By the monotonic clock. What is not reached by then is left out, with a warning."""
    largest_text: int | None = None
    """A larger table of text stays on the disk. Without scratch space, none does."""

    @property
    def is_overdue(self) -> bool:
        return time.monotonic() > self.deadline

    def is_too_large(self, name: str) -> bool:
        packing = 5 if name.lower().endswith(".gz") else 1
        return self.largest_text is not None and os.path.getsize(name) * packing > self.largest_text


class File(NamedTuple):
    name: str
    read_as: ReadAs
    budget: Budget

    @property
    def ending(self) -> str:
        return os.path.splitext(self.name)[1].lower()


class Choice(NamedTuple):
    label: str
    example: str
    """What it makes of the file's own values."""
    read_as: dict[str, Any]


@dataclass
class Doubt:
    """Something that was assumed, or that may make an answer wrong."""

    text: str
    choices: list[Choice] = field(default_factory=list)
    """If the user can settle it. The first is the one that was taken."""
    is_warning: bool = True
    columns: list[str] = field(default_factory=list)
    """Those that it is about, unless it is about the whole table."""
    may_be_elsewhere: bool = False
    """Whether it may be about another table than the one that has it."""


Reason = Literal[
    "title", "note", "details", "header", "units", "total", "balance", "hidden", "misaligned"
]


class SetAside(NamedTuple):
    cells: str
    reason: Reason
    text: str


@dataclass(frozen=True)
class Text:
    is_code: bool = False
    """Whether it could have been read as numbers."""
    is_wrapped: bool = False
    """As in ="007", which makes Excel keep the zeros."""
    has_no_break_spaces: bool = False
    has_nuls: bool = False
    has_loose_accents: bool = False
    width: int = 0
    """To which a sheet pads it with zeros."""


@dataclass(frozen=True)
class Number:
    decimal: str = "."
    unit: str = ""
    replacements: tuple[tuple[str, str], ...] = ()
    """Regular expressions that leave what pandas reads as a number."""
    is_wide: bool = False
    """Whether it has the full-width digits of East Asian keyboards."""
    is_whole: bool = False
    negative_mark: str = ""
    """A bank's DR or CR."""


@dataclass(frozen=True)
class Date:
    formats: tuple[str, ...]
    order: str = ""
    """`dmy`, `mdy` or `ymd`, if its fields could be mistaken for one another."""
    words: tuple[tuple[str, str], ...] = ()
    """What stands for each name of a month or a weekday."""
    latest_year: int | None = None
    """If its years have two digits."""
    swaps_natives: bool = False
    """Whether a spreadsheet has converted some of them with day and month mixed up."""
    zones: Literal["none", "one", "several"] = "none"


@dataclass(frozen=True)
class Serial:
    """A date that is written as a count of days or seconds."""

    unit: str
    origin: str


@dataclass(frozen=True)
class Duration:
    first_unit: Literal["h", "min"]


@dataclass(frozen=True)
class Boolean:
    pass


@dataclass(frozen=True)
class Native:
    """A workbook or JSON has given each value its type."""


Type = Text | Number | Date | Serial | Duration | Boolean | Native
ISO, COMPACT = ("ISO8601",), ("%Y%m%d",)


@dataclass
class Column:
    key: Any
    """Its label among the cells."""
    name: str
    type: Type
    missing: list[str] = field(default_factory=list)
    """How it writes "no value"."""
    is_padded: bool = False
    has_natives: bool = False
    is_plain: bool = False
    """Whether pandas reads it right unasked."""
    blanked_rows: list[int] = field(default_factory=list)
    """Where a value is stored, but the sheet does not show or mean it."""
    merged_rows: list[int] = field(default_factory=list)
    """Where the label above applies."""
    has_merged_amounts: bool = False
    fills_down: bool = False
    group: str = ""
    """What stands above its name."""
    decimal: str | None = None
    """The decimal mark, if its numbers have a point or a comma in them."""


@dataclass
class Sections:
    """A column that is made of rows which name the rows next to them."""

    name: str
    key: Any
    label_rows: list[int]
    end_rows: list[int]
    labels_follow: bool


@dataclass
class Call:
    function: str
    arguments: str = ""
    """Those that come first, as source."""
    options: dict[str, Any] = field(default_factory=dict)
    preamble: str = ""
    suffix: str = ""
    skips_blank_rows: bool = False


class OnDisk(NamedTuple):
    """A table that is queried with SQL. Its plan's call gives a view, or a connection."""

    kind: Literal["view", "sqlite", "duckdb"]
    rows: int
    types: list[str]
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[tuple[str, str], ...] = ()
    """Each column, with the table and column to which it refers."""


@dataclass
class Table:
    cells: Call
    """It gives every cell of the sheet or file."""
    rows: Any
    """The numbers of those that hold data, or None for all."""
    columns: list[Column]
    plain: Call | None = None
    """A call that gives just this table, if there is one so simple."""
    sheet: str | None = None
    title: str = ""
    place: str = ""
    is_in_a_document: bool = False
    is_minor: bool = False
    """Whether it is small enough to be a detail of another in its sheet."""
    sections: list[Sections] = field(default_factory=list)
    totals: "Table | None" = None
    reconciled: list[str] = field(default_factory=list)
    """The labels of the totals to which the rows add up."""
    set_aside: list[SetAside] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    raw: list[list[str]] = field(default_factory=list)
    """The first cells, as the file has them."""
    on_disk: OnDisk | None = None
    """If so, only a sample of it is loaded."""
    file: str | None = None
    """The one that it is in, among those of an archive or a folder."""
    parts: dict[str, "Loaded"] = field(default_factory=dict)
    """The tables that it combines, by the value that their rows have in its first column."""

    @property
    def is_in_doubt(self) -> bool:
        """A warning about one column's values is no doubt about the reading."""
        is_left_out = any(each.reason == "misaligned" for each in self.set_aside)
        is_left_out = is_left_out or any(each.plan.is_in_doubt for each in self.parts.values())
        return is_left_out or any(each.is_warning and each.choices for each in self.doubts)

    def doubts_the(self, column: Column) -> bool:
        return any(each.choices and quoted(column.name) in each.text for each in self.doubts)

    @property
    def needs_options(self) -> bool:
        return not self.plain or bool(self.plain.options.keys() - {"sheet_name", "engine"})


class Loaded(NamedTuple):
    plan: Table
    frame: Any
    totals: Any = None

    @property
    def rows(self) -> int:
        return self.plan.on_disk.rows if self.plan.on_disk else len(self.frame)


@dataclass
class Document:
    """The text of a file, as far as its card shows it."""

    start: str
    outline: list[str] = field(default_factory=list)
    """Its headings, each with its page if it has pages."""
    pages: int | None = None
    is_ocr: bool = False


@dataclass
class Reading:
    tables: list[Loaded] = field(default_factory=list)
    document: Document | None = None
    texts: list[str] = field(default_factory=list)
    """The files in it that have text, if it is a folder."""
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    is_readable: bool = True
    follows_others: bool = False
    """Whether other files with its columns have had a say in it."""
