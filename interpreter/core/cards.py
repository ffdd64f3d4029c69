"""What was found in an attached file, and how the user can have it read otherwise."""

import codecs
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, JsonValue, ValidationError, field_validator

from interpreter.core.errors import InputError, wrong_type
from interpreter.core.interchange.files import ENDING
from interpreter.core.interchange.values import kind_of
from interpreter.core.record import Record

StandInUse = Literal["never", "if_sure", "always"]
"""When a block's `pd.read_csv(name)` is to give the table on that file's card."""
COMBINED = "the combined files"
"""The name on the card of the tables that are made of several attachments."""


class ReadAs(Record):
    """Corrections to how a file is read. Whatever is not given is worked out from the file."""

    model_config = ConfigDict(extra="forbid")

    separator: Annotated[str, Field(pattern='^[^"\r\n]$')] | None = None
    encoding: str | None = None
    header_row: Annotated[int, Field(ge=0)] | None = None
    """Counted from 1, as in a spreadsheet. 0 says that there is none."""
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    swap_dates: bool | None = None
    """Whether a spreadsheet mixed up day and month in the dates that it could convert."""
    latest_year: Annotated[int, Field(ge=1969, le=2167)] | None = None
    """That which a year of two digits may stand for."""
    durations: Literal["h:mm", "m:ss"] | None = None
    text_columns: list[str] = []
    number_columns: list[str] = []
    keep_totals: bool | None = None
    keep_hidden_rows: bool | None = None
    fill_down: bool | None = None
    sheets: dict[str, "ReadAs"] = {}
    """Corrections for single sheets, by name."""

    @classmethod
    def checked(cls, given: object) -> Self:
        if not isinstance(given, Mapping | ReadAs | None):
            raise wrong_type("`read_as`", given, 'a dict, such as {"dates": "dmy"}')
        try:
            return cls.model_validate({} if given is None else given)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(["read_as", *map(str, problem["loc"])])
            if problem["type"] == "extra_forbidden":
                raise InputError(
                    f"{where} is unknown. Use {', '.join(cls.model_fields)}."
                ) from None
            why = "It must be one character" if "separator" in where else problem["msg"]
            value = problem["input"]
            kind = "" if isinstance(value, str) else f", of type {kind_of(value)}"
            raise InputError(f"Bad {where}: {value!r:.100}{kind}. {why}.") from None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            b"    ".decode(name or "utf-8", "ignore")
        except LookupError:
            raise ValueError("use a name that Python knows, such as utf-8 or cp1252") from None
        return name and codecs.lookup(name).name.removesuffix("-sig")

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def with_(self, later: "ReadAs") -> "ReadAs":
        """What is said later wins."""
        text = [name for name in self.text_columns if name not in later.number_columns]
        numbers = [name for name in self.number_columns if name not in later.text_columns]
        sheets = {
            name: self.sheets.get(name, ReadAs()).with_(own) for name, own in later.sheets.items()
        }
        both = {
            "text_columns": list(dict.fromkeys([*text, *later.text_columns])),
            "number_columns": list(dict.fromkeys([*numbers, *later.number_columns])),
            "sheets": self.sheets | sheets,
        }
        return self.model_copy(update=later.given | both)


class Convention(Record):
    """How a column is written. In a replay, it settles what the next file leaves open."""

    kind: Literal["codes", "text", "numbers"] | None = None
    """A card says only `codes`, for digits that are kept as text. Its `types` tell the rest."""
    dates: Literal["dmy", "mdy", "ymd"] | None = None
    hides_its_order: bool = False
    """Whether no day is past the 12th, so that the dates do not show which part is the month."""
    decimal: Literal[".", ","] | None = None
    durations: Literal["h:mm", "m:ss"] | None = None
    unit: str = ""
    fills_down: bool = False
    is_assumed: bool = False
    """Whether the card has a doubt about this column."""


class Precedent(Record):
    """How the file was read that a new one replaces."""

    encoding: str | None = None
    sheets: dict[str, dict[str, Convention]] = {}
    """Each column's convention, by sheet. That of a file with no sheets has the name ""."""


class Choice(Record):
    """One way to read a file."""

    label: str
    example: str
    """What it makes of the file's own values."""
    read_as: dict[str, JsonValue]
    """What to add to the file's `read_as` for it."""


class Doubt(Record):
    """Something that the file does not settle, and the user can."""

    text: str
    """It is among the card's notes too."""
    choices: list[Choice]
    """The first is the one that was taken."""


class SetAside(Record):
    """Cells that are not in the table."""

    cells: str
    reason: Literal[
        "title", "note", "details", "header", "units", "total", "balance", "hidden", "misaligned"
    ]
    text: str
    """The start of what they hold."""


class TableCard(Record):
    """A table in an attached file, which is already loaded into `variable`."""

    variable: str
    sheet: str | None
    """The sheet, the key in JSON, the name in a database, or the place in a document.

    In an archive or a folder, it begins with the path of its file.
    """
    kind: Literal["frame", "view", "sqlite", "duckdb"] = "frame"
    """What the variable holds: a DataFrame, a DuckDB view, or a connection to its database."""
    files: list[str] = []
    """Those that it is loaded from, unless that is just the attachment."""
    parts: dict[str, str] = {}
    """The variables of the tables that it combines, by the value in its first column."""
    combine: str = ""
    """The end of its `load`, which makes it from a dict of those tables named `_parts`."""
    primary_key: list[str] = []
    foreign_keys: dict[str, str] = {}
    """For a column of a database, the table and column to which it refers."""
    title: str = ""
    caption: str = ""
    """The title, if it is in a document. Its place there may change from one issue to the next."""
    cells: str = ""
    """The range from its header to its last row, such as A3:D40. JSON and Parquet have none."""
    set_aside: list[SetAside] = []
    totals: str | None = None
    """The variable that holds the rows which were set aside as totals or balances."""
    rows: int
    columns: list[str]
    types: list[str]
    """The columns' pandas types, or else their SQL types."""
    sample: list[list[JsonValue]]
    """The first rows."""
    is_in_doubt: bool = False
    warnings: dict[str, list[str]] = {}
    """The file's warnings about this table, each with its columns unless it is about all."""
    raw: list[list[str]] = []
    """If it is in doubt, the first cells as the file has them."""
    categories: dict[str, list[str]] = {}
    """All the values of each text column that has at most 50."""
    periods: dict[str, tuple[str, str]] = {}
    """The first and the last day in each column of dates."""
    conventions: dict[str, Convention] = {}
    """How each column is written, where that could have been otherwise."""
    load: str
    """The plain pandas source that loads it. It fits this file only, down to the row numbers."""
    needs_options: bool = True
    """Whether pandas would give another table if it were told only the file's name."""

    @property
    def variables(self) -> list[str]:
        return [self.variable, self.totals] if self.totals else [self.variable]

    @property
    def is_in_a_database(self) -> bool:
        return self.kind in ("sqlite", "duckdb")

    @property
    def own_name(self) -> str:
        """Without the path of its file in an archive."""
        return (self.sheet or "").removeprefix(f"{''.join(self.files)}/")

    @property
    def about_keys(self) -> str:
        said = [f"Primary key: {', '.join(self.primary_key)}."] if self.primary_key else []
        said += [f"{name} refers to {other}." for name, other in self.foreign_keys.items()]
        return " ".join(said)


class TextCard(Record):
    """The text of a document. Code gets all of it from `read_text` and `search_text`."""

    start: str
    is_whole: bool = False
    """Whether that is all of it."""
    outline: list[str] = []
    pages: int | None = None
    is_ocr: bool = False
    """Whether any of it was recognised in a picture, and so may be misread."""


class Attachment(Record):
    """A file that is in the work folder, and what was found in it."""

    name: str
    """As the code sees it."""
    size: int
    is_readable: bool = True
    encoding: str | None = None
    """That of a table which is saved as text."""
    read_as: dict[str, JsonValue] = {}
    """The corrections with which it was read."""
    notes: list[str] = []
    warnings: list[str] = []
    """Those of the notes that say what was assumed, or why it could not be read."""
    doubts: list[Doubt] = []
    tables: list[TableCard] = []
    text: TextCard | None = None
    members: dict[str, int] = {}
    """The files of an archive or a folder: each one's size, by its path in the work folder."""
    texts: list[str] = []
    """Those of them that are documents or pictures."""
    unpack: str = ""
    """The plain Python that unpacks it."""

    @property
    def is_a_frame(self) -> bool:
        """Whether a program has passed it as a table, and not as a file."""
        return self.name.endswith(ENDING) and bool(self.tables)

    @property
    def says_something(self) -> bool:
        return bool(self.tables or self.notes)

    @property
    def frames(self) -> list[TableCard]:
        return [table for table in self.tables if table.kind == "frame"]

    @property
    def for_a_plain_read(self) -> list[tuple[str | None, str, str]]:
        """The sheet, variable and code of each table that pandas' own call on it may mean."""
        if not self.members:
            return [(table.sheet, table.variable, table.load) for table in self.frames]
        main = main_tables([self])
        return [(None, t.variable, t.load) for t in main if len(main) == 1 and t.kind == "frame"]

    @property
    def folder(self) -> str | None:
        """That of its members."""
        return next(iter(self.members), "").partition("/")[0] or None

    def by_file(self) -> list["Attachment"]:
        """Itself, and each member that has tables, as if that had been attached alone."""
        own: dict[str, list[TableCard]] = {}
        for table in self.tables if self.members else ():
            for name in () if table.parts else table.files:
                sheet = (table.sheet or "").removeprefix(name).removeprefix("/") or None
                own.setdefault(name, []).append(table.model_copy(update={"sheet": sheet}))
        texts = dict.fromkeys(self.texts, TextCard(start=""))
        return [self] + [
            Attachment(name=name, size=self.members.get(name, 0), tables=each, text=texts.get(name))
            for name, each in own.items()
        ]

    def with_doubt(self, doubt: Doubt) -> Self:
        """A copy that has this as its first warning."""
        said = {"notes": [doubt.text, *self.notes], "warnings": [doubt.text, *self.warnings]}
        return self.model_copy(update={"doubts": [doubt, *self.doubts], **said})


def tables_of(attachments: Iterable[Attachment]) -> list[TableCard]:
    return [table for attachment in attachments for table in attachment.tables]


def main_tables(attachments: Iterable[Attachment]) -> list[TableCard]:
    """Without those that are parts of a combined one."""
    tables = tables_of(attachments)
    parts = {name for table in tables for name in table.parts.values()}
    return [table for table in tables if table.variable not in parts]
