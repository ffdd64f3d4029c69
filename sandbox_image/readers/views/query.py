"""Writes a table's plan as DuckDB's SQL. A file's text gets into it only through `sql`."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from .. import sql
from ..conversion import ZONE
from ..dialect import Dialect
from ..plan import ISO, Boolean, Call, Column, Date, Duration, Number, Serial, Text, Type
from ..tables.cells import ERRORS, NEVER_TEXT
from .sample import Row

_WHOLE = r"-?(0|[1-9]\d{0,14})"
_PLAIN = re.compile(rf"{_WHOLE}(\.\d+)?")
_SECONDS = {"D": 86_400, "s": 1, "ms": 0.001}
ARROW = "_rows"
"""The variable through which DuckDB gets a file that Arrow parses."""


class Source(NamedTuple):
    name: str
    encoding: str
    dialect: Dialect
    skipped: int
    """The lines above the first row."""
    width: int
    is_untidy: bool
    """If so, Arrow parses it. DuckDB is quicker, but when it passes over a fault it loses rows."""

    @property
    def sql(self) -> str:
        if self.is_untidy:
            return ARROW
        dialect, columns = self.dialect, {f"c{at}": "VARCHAR" for at in range(self.width)}
        quote = "" if dialect.quoting == csv.QUOTE_NONE else dialect.quotechar
        marks = {"delim": dialect.sep, "quote": quote, "escape": dialect.escapechar or quote}
        return (
            f"read_csv({sql.path(self.name)}, auto_detect = false, header = false,\n"
            f"    {', '.join(f'{name} = {sql.literal(mark)}' for name, mark in marks.items())}, "
            f"skip = {self.skipped},\n    columns = {columns})"
        )

    def preamble(self, on_uneven_row: str = "lambda row: 'skip'") -> str:
        if not self.is_untidy:
            return ""
        dialect, names = self.dialect, [f"c{at}" for at in range(self.width)]
        quote = dialect.quoting != csv.QUOTE_NONE and dialect.quotechar
        return (
            "import pyarrow, pyarrow.csv as _csv, pyarrow.dataset as _dataset\n"
            f"_schema = pyarrow.schema(dict.fromkeys({names!r}, pyarrow.string()))\n"
            f"{ARROW} = _dataset.dataset({self.name!r}, _schema, format=_dataset.CsvFileFormat(\n"
            f"    _csv.ParseOptions(delimiter={dialect.sep!r}, quote_char={quote!r}, "
            f"escape_char={dialect.escapechar or False!r}, newlines_in_values=True, "
            f"invalid_row_handler={on_uneven_row}),\n"
            f"    read_options=_csv.ReadOptions(skip_rows={self.skipped}, column_names={names!r}, "
            f"encoding={self.encoding!r}),\n"
            f"    convert_options=_csv.ConvertOptions("
            "column_types=_schema, "
            "null_values=[''], strings_can_be_null=True)))\n"
        )


class Field(NamedTuple):
    name: str
    cell: str
    """Its column among the file's."""
    value: str
    type: str
    fits: str = "true"
    """Whether a cell that is not blank is written as those of the sample are."""


class Query(NamedTuple):
    fields: tuple[Field, ...]
    width: int
    left_out: tuple[Row, ...]

    @classmethod
    def of(
        cls, columns: list[Column], rows: list[Row], width: int, left_out: tuple[Row, ...]
    ) -> Self:
        fields = (
            field
            for column in columns
            if column.key < width
            for field in _fields(column, {row[column.key] for row in rows if column.key < len(row)})
        )
        return cls(tuple(fields), width, left_out)

    @property
    def types(self) -> list[str]:
        return [field.type for field in self.fields]

    @property
    def where(self) -> str:
        def is_it(row: Row) -> str:
            return " AND ".join(
                f"c{at} IS " + (f"NOT DISTINCT FROM {sql.literal(cell)}" if cell else "NULL")
                for at, cell in enumerate(row)
            )

        conditions = " AND ".join(f"NOT ({is_it(row)})" for row in self.left_out)
        return f"WHERE {conditions}" if conditions else ""

    def sql(self, source: str) -> str:
        values = ",\n    ".join(f"{each.value} AS {sql.name(each.name)}" for each in self.fields)
        # Without `nullif`, DuckDB moves a `try_cast` into its reader, where it no longer tries.
        cells = f"(SELECT nullif(COLUMNS(*), '') FROM {source})"
        return f"SELECT\n    {values}\nFROM {cells}\n{self.where}".strip()

    def call(self, source: Source) -> Call:
        lines = "".join(
            f"\n    {line!r}" for line in self.sql(source.sql).splitlines(keepends=True)
        )
        return Call("duckdb.sql", f"{lines}\n", {}, f"import duckdb\n{source.preamble()}")


def _fields(column: Column, cells: set[str]) -> Iterator[Field]:
    cell, kind = f"c{column.key}", column.type
    if isinstance(kind, Text):
        yield _text(column, kind, cell)
        return
    # The markers need no code, since they convert to nothing. An error must be seen, to be doubted.
    markers = (NEVER_TEXT - ERRORS) | {*column.missing}
    present = sorted(cells - markers)
    value = f"trim({cell}, ' ' || chr(9) || chr(160))" if column.is_padded else cell
    converted, sql_type, checks = _conversion(kind, value, present, cell)
    if isinstance(kind, Date) and kind.zones == "one" and (zone := re.search(ZONE, present[0])):
        checks = f"{checks} AND ends_with({cell}, {sql.literal(zone[0])})"
    fits = f"CASE WHEN {checks} THEN true ELSE {cell} IN {_list(sorted(markers))} END"
    yield Field(column.name, cell, converted, sql_type, fits)
    if isinstance(kind, Date) and kind.zones == "several":
        in_utc = _parsed(kind, value, "TIMESTAMP", keeps_zone=True)
        yield Field(f"{column.name} UTC", cell, in_utc, "TIMESTAMP")


def _text(column: Column, kind: Text, cell: str) -> Field:
    """It is trimmed, and cleared of markers, only once a cell has needed that."""
    value = f"trim({cell})" if column.is_padded else cell
    checks = [] if column.is_padded else [f"{cell} NOT LIKE ' %' AND {cell} NOT LIKE '% '"]
    markers = _list(sorted(NEVER_TEXT | {each.strip() for each in column.missing}))
    if any(column.missing):
        value = f"CASE WHEN trim({cell}) NOT IN {markers} THEN {value} END"
    else:
        checks.append(f"(strlen({cell}) > {max(map(len, NEVER_TEXT))} OR {cell} NOT IN {markers})")
    value = f"({value})[3:-2]" if kind.is_wrapped else value
    value = f"nfc_normalize({value})" if kind.has_loose_accents else value
    value = f"replace({value}, chr(160), ' ')" if kind.has_no_break_spaces else value
    return Field(column.name, cell, value, "VARCHAR", " AND ".join(checks) or "true")


def _number(number: Number, value: str, present: list[str], cell: str) -> tuple[str, str, str]:
    if number.is_wide:
        value = f"translate({value}, '０１２３４５６７８９．，－％', '0123456789.,-%')"
    for old, new in number.replacements:
        value = f"regexp_replace({value}, {sql.literal(old)}, {sql.literal(new)}, 'g')"
    is_plain = present and not number.replacements and all(map(_PLAIN.fullmatch, present))
    is_whole = not any("." in each for each in present) if is_plain else number.is_whole
    sql_type = "BIGINT" if is_whole and number.unit != "%" else "DOUBLE"
    converted = f"try_cast({value} AS {sql_type})"
    # A far larger one may be a total.
    digits = min(max((len(n.lstrip("-").partition(".")[0]) for n in present), default=0) + 1, 15)
    checks = _matches(cell, _WHOLE.replace("14", str(digits - 1)) + r"(\.\d+)?" * (not is_whole))
    if is_plain:  # a cast takes half the time of a pattern, and settles most cells
        quick = f"{cell} >= '1' AND {cell} < ':' AND {converted} < 1e{digits}"
        quick += f" AND NOT contains({cell}, '.') AND NOT contains({cell}, '-')" * is_whole
        checks = f"CASE WHEN {quick} THEN true ELSE {checks} END"
    converted = f"nullif({converted}, 'NaN')" if sql_type == "DOUBLE" else converted
    checks = checks if is_plain else _matches(cell, _pattern_of(present))
    return converted + " / 100" * (number.unit == "%"), sql_type, checks


def _conversion(kind: Type, value: str, present: list[str], cell: str) -> tuple[str, str, str]:
    """The expression, its type, and what must hold for each cell."""
    if isinstance(kind, Number):
        return _number(kind, value, present, cell)
    converted, sql_type = _other(kind, value, present)
    if isinstance(kind, Date) and kind.formats == ISO and sql_type == "DATE" and value == cell:
        shape = f"{cell} LIKE '____-__-__'"
    else:
        shape = _matches(cell, _pattern_of(present).replace("[1-9]", "0").replace("0", r"\d"))
    return converted, sql_type, f"{shape} AND {converted} NOTNULL"


def _other(kind: Type, value: str, present: list[str]) -> tuple[str, str]:
    match kind:
        case Date():
            sql_type = "TIMESTAMP" if any(":" in each for each in present) else "DATE"
            return _parsed(kind, value, sql_type), sql_type
        case Serial(unit, origin):
            start = "1970-01-01" if origin == "unix" else origin
            length = f"round(try_cast({value} AS DOUBLE) * {_SECONDS[unit]} * 1000)::BIGINT"
            return f"TIMESTAMP '{start}' + to_milliseconds({length})", "TIMESTAMP"
        case Duration(first_unit):
            whole = sql.literal(r"\1:00" if first_unit == "h" else r"0:\1")
            value = rf"regexp_replace({value}, '^(\d+:\d+)$', {whole})"
            return f"try_cast({value} AS INTERVAL)", "INTERVAL"
    assert isinstance(kind, Boolean)
    return f"try_cast({value} AS BOOLEAN)", "BOOLEAN"


def _parsed(date: Date, value: str, sql_type: str, keeps_zone: bool = False) -> str:
    """Without its zone, each keeps the time on its own clock."""
    formats = date.formats
    for word, number in date.words:
        value = f"replace({value}, {sql.literal(word)}, {sql.literal(number)})"
    if date.zones != "none" and not keeps_zone:
        value = rf"regexp_replace({value}, '(:[\d.]+(?: ?[AP]M)?){ZONE}', '\1')"
        formats = tuple(dict.fromkeys(re.sub(" ?(%z|UTC|GMT)$", "", each) for each in formats))
    if formats != ISO:
        value = f"try_strptime({value}, list_value{_list(formats)})"
    if keeps_zone:
        value = f"timezone('UTC', try_cast({value} AS TIMESTAMPTZ))"
    if year := date.latest_year:  # two digits are put between 1969 and 2068
        centuries = f"(year({value}) <= {year - 100})::INT - (year({value}) > {year})::INT"
        value = f"{value} + to_centuries({centuries})"
    return f"try_cast({value} AS {sql_type})"


def _matches(cell: str, pattern: str) -> str:
    return f"regexp_full_match({cell}, {sql.literal(pattern)})"


def _pattern_of(texts: list[str]) -> str:
    """For their shapes: any digit may stand for another, except for a 0 that begins a number."""

    def part(found: re.Match[str]) -> str:
        if not (digits := found["digits"]):
            return f"\\{found[0]}"
        return ("0" if digits[0] == "0" else "[1-9]") + r"\d" * (len(digits) - 1)

    shapes = {re.sub(r"(?P<digits>[0-9]+)|[$()*+.?\[\\\]^{|}]", part, text) for text in texts}
    return "|".join(sorted(shapes))


def _list(texts: list[str] | tuple[str, ...]) -> str:
    return f"({', '.join(map(sql.literal, texts))})"
