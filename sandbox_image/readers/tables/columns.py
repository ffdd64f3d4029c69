"""Works out what each column holds, from all of its values."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow.compute as pc
from pandas._libs.parsers import STR_NA_VALUES

from ..plan import (
    COMPACT,
    ISO,
    Boolean,
    Choice,
    Column,
    Date,
    Doubt,
    Native,
    Number,
    ReadAs,
    Serial,
    Text,
    Type,
)
from ..wording import quoted
from . import cells, codes, date_order, decimals, durations, misfits, numerals
from .cells import Kind
from .decimals import Decimal
from .grid import OTHER, REAL, TIME, TRUTH, WHOLE, Values

_BOOLEANS = {"True", "TRUE", "true", "False", "FALSE", "false"}
_NAMED_FOR_DATES = re.compile(
    r"(?i:(?<!to )\bdate\b|datum|fecha|дата|timestamp|^(day|when)$|^(created|updated) ?(at|on)$)"
    r"|[a-z](?<!To)Date|日期|日付|날짜"
)
_SERIALS = {
    (30_000, 55_000): Serial("D", "1899-12-30"),
    (10**9, 2 * 10**9): Serial("s", "unix"),
    (10**12, 2 * 10**12): Serial("ms", "unix"),
}
_COLUMNS_BESIDE = 30


@dataclass
class Context:
    read_as: ReadAs
    separator: str | None = None
    bare_na_is_missing: bool = False
    proven_numbers: set[str] = field(default_factory=set)
    """The columns that add up to a total."""
    doubts: list[Doubt] = field(default_factory=list)


def plan(
    named: dict[str, Values], keys: list[Any], marks: list[Decimal], context: Context
) -> list[Column]:
    given = context.read_as
    dated = {
        name: found
        for name, values in named.items()
        if name not in given.text_columns and _holds_only(values, Kind.DATE)
        if (found := date_order.readings(name, values, given.dates))
    }
    types: dict[str, Type] = _dates(dated, named, marks, context)
    columns = []
    for (name, values), own_key, mark in zip(named.items(), keys, marks, strict=True):
        kind = types.get(name) or _type(name, values, mark, context)
        columns.append(column := _column(own_key, name, values, kind, context))
        if isinstance(kind, Number) and values.style.marks & {".", ","}:
            column.decimal = mark.mark
    return columns


def _holds_only(values: Values, kind: Kind) -> bool:
    is_alone = values.count(kind) == values.count(Kind.LABEL, Kind.NUMBER, Kind.DATE)
    return is_alone and len(values.shapes(kind)) > 0


def _dates(
    dated: dict[str, date_order.Readings],
    named: dict[str, Values],
    marks: list[Decimal],
    context: Context,
) -> dict[str, Type]:
    if not dated:
        return {}
    numeric = [values for values in named.values() if values.mostly(Kind.NUMBER)]
    has_commas = context.separator == ";" or any(each.mark == "," for each in marks)
    # Apart from the dollar's, few currencies are at home where the month comes first.
    units = {unit for values in numeric for unit in values.style.units}
    is_abroad = any(
        numerals.is_currency(unit) and unit not in ("$", "USD", "US$") for unit in units
    )
    usual = "dmy" if has_commas or is_abroad or not "".join(named).isascii() else "mdy"
    orders = {each.proven_order for each in dated.values()} - {""}
    beside = [values for values in named.values() if values.mostly(Kind.LABEL)][:_COLUMNS_BESIDE]
    types: dict[str, Type] = {}
    given = context.read_as
    for name, column in dated.items():
        before = given.precedent.of(name)
        reading, order = date_order.settle(column, orders, beside, given.dates, usual, before)
        reading, years = date_order.century(column, reading, given.latest_year)
        types[name], swap = date_order.half_converted(column, reading, given.swap_dates)
        context.doubts += filter(None, (order, years, swap))
    return types


def _type(name: str, values: Values, decimal: Decimal, context: Context) -> Type:
    natives = values.natives
    if name in context.read_as.text_columns:
        return _text(values)
    if OTHER in natives:  # such as lists
        return Native()
    labels = values.shapes(Kind.LABEL)
    has_texts = len(labels) or len(values.shapes(Kind.NUMBER, Kind.DATE))
    if natives and not has_texts and len({REAL if n == WHOLE else n for n in natives}) == 1:
        is_numeric = natives <= {WHOLE, REAL}
        dated = _dates_in_numbers(name, values, context) if is_numeric else None
        if not dated and natives == {WHOLE} and _were_codes(name, context, is_bare=True):
            return _text(values, is_code=True)
        return dated or (Boolean() if natives == {TRUTH} else Native())
    if not natives and not has_texts and _are_all_missing(values):
        return Number()  # as pandas reads an empty column
    words = {word.strip() for word in labels[:20].to_pylist()}
    if words and words <= _BOOLEANS and not values.count(Kind.NUMBER, Kind.DATE):
        return Boolean()
    if words and pc.all(pc.match_substring_regex(labels, '^="[^"]*"$')).as_py():
        return _text(values, is_code=True, is_wrapped=not values.count(Kind.NUMBER, Kind.DATE))
    found: Type | None = durations.examine(name, values, context.read_as, context.doubts)
    found = found or _number(name, values, decimal, context)
    if not found and (doubt := misfits.among(name, values)):
        context.doubts.append(doubt)
    return found or _text(values)


def _are_all_missing(values: Values) -> bool:
    return {marker.strip() for marker in values.shapes(Kind.ABSENT).to_pylist()} <= cells.NEVER_TEXT


def _number(name: str, values: Values, decimal: Decimal, context: Context) -> Type | None:
    shapes, natives = values.number_shapes, values.natives
    is_all = len(shapes) == len(values.shapes(Kind.LABEL, Kind.NUMBER, Kind.DATE))
    if not shapes or not is_all or natives - {WHOLE, REAL} or not values.style.is_uniform:
        return None
    style = values.style
    if natives and "%" in style.units:
        return None
    if dated := _dates_in_numbers(name, values, context):
        return dated
    if not style.units and REAL not in natives and _were_codes(name, context, not style.marks):
        return _text(values, is_code=True)
    if not _holds_numbers(name, context) and not natives:
        is_given = context.read_as.decimal == ","
        are_codes, doubt = codes.examine(name, values, None if is_given else context.separator)
        if doubt and (before := context.read_as.precedent.of(name)).kind and not before.is_assumed:
            are_codes, doubt = before.kind != "numbers", None
        context.doubts += [doubt] if doubt else []
        if are_codes:
            return _text(values, is_code=True)
    if not decimal.is_sure and style.is_ambiguous:
        context.doubts.append(decimals.doubt(name, values, decimal.mark))
    has_fractions = decimal.mark in style.marks or any(each.has_power for each in style.numerals)
    has_gaps = bool(values.count(Kind.EMPTY, Kind.ABSENT))
    return Number(
        decimal.mark if decimal.mark in style.marks else ".",
        min(style.units, default=""),
        tuple(style.replacements(decimal.mark)),
        style.is_wide,
        is_whole=not (has_fractions or has_gaps or max(map(len, shapes)) > 18),
        negative_mark=min(style.negative_sides, default="").strip(),
    )


def _holds_numbers(name: str, context: Context) -> bool:
    return name in context.read_as.number_columns or name in context.proven_numbers


def _were_codes(name: str, context: Context, is_bare: bool) -> bool:
    """Bare digits may go on from any text, as 345 does from A12."""
    before = context.read_as.precedent.of(name)
    are_codes = before.kind == "codes" or (is_bare and before.kind == "text")
    return are_codes and not _holds_numbers(name, context)


def _dates_in_numbers(name: str, values: Values, context: Context) -> Type | None:
    """Such as 20260131 or 46053, if the name says that they are dates."""
    is_named_so = _NAMED_FOR_DATES.search(name.replace("_", " "))
    if not is_named_so or name in context.read_as.number_columns or values.style.marks - {"."}:
        return None
    numbers = pd.Series(values.numbers(".")).dropna().drop_duplicates()
    if values.style.units or numbers.empty:
        return None
    if numbers.between(19_000_101, 20_991_231).all() and not (numbers % 1).any():
        days = pd.to_datetime(numbers.astype(int).astype(str), format="%Y%m%d", errors="coerce")
        return None if days.hasnans else Date(COMPACT)
    found = next((each for ends, each in _SERIALS.items() if numbers.between(*ends).all()), None)
    if found:
        first = numbers.iloc[0]
        day = pd.to_datetime(first, unit=found.unit, origin=found.origin)
        what = "spreadsheet dates" if found.unit == "D" else "Unix times, in UTC"
        choices = [
            Choice("They are dates", f"{first:.15g} is {day.day} {day:%B %Y}", {}),
            Choice("They are numbers", f"{first:.15g} stays so", {"number_columns": [name]}),
        ]
        said = f"The numbers in {quoted(name)} are assumed to be {what}."
        context.doubts.append(Doubt(said, choices, columns=[name]))
    return found


def _text(values: Values, is_code: bool = False, is_wrapped: bool = False) -> Text:
    shapes = values.shapes(Kind.LABEL, Kind.NUMBER, Kind.DATE)
    odd = shapes.filter(pc.match_substring_regex(shapes, r"[\x00\xa0\p{Mn}\x{1100}-\x{11ff}]"))

    def has(pattern: str) -> bool:
        return bool(len(odd) and pc.any(pc.match_substring_regex(odd, pattern)).as_py())

    accents = r"[\x{300}-\x{36f}\x{3099}\x{309a}\x{1100}-\x{11ff}]"
    return Text(is_code, is_wrapped, has(r"\xa0"), has(r"\x00"), has(accents))


def _column(own_key: Any, name: str, values: Values, kind: Type, context: Context) -> Column:
    markers = values.shapes(Kind.EMPTY, Kind.ABSENT).to_pylist()
    kept: list[str] = []
    if isinstance(kind, Text):
        never = cells.NEVER_TEXT | ({"NA"} if context.bare_na_is_missing else set())
        kept = [marker for marker in markers if marker.strip() not in never]
    missing = sorted({*markers} - {*kept})
    shapes = values.shapes(Kind.LABEL, Kind.NUMBER, Kind.DATE)
    is_padded = not shapes.equals(pc.utf8_trim_whitespace(shapes))
    is_padded |= any(marker != marker.strip() for marker in kept)
    has_blanks = bool(values.count(Kind.EMPTY, Kind.ABSENT))
    column = Column(
        own_key, name, kind, [""] * has_blanks + missing, is_padded, bool(values.natives)
    )
    is_tidy = not is_padded and {*missing} <= STR_NA_VALUES and STR_NA_VALUES.isdisjoint(kept)
    column.is_plain = is_tidy and _is_plain(kind, values, shapes)
    if "NA" in kept:
        context.doubts.append(Doubt(f"NA in {quoted(name)} is kept as text.", is_warning=False))
    return column


def _is_plain(kind: Type, values: Values, shapes: Any) -> bool:
    if values.natives:
        return (
            isinstance(kind, Native)
            and values.natives.isdisjoint({TIME, OTHER})
            and not len(shapes)
        )
    if isinstance(kind, Number):
        is_usual = all(map(numerals.PLAIN.fullmatch, values.number_shapes))
        return (
            is_usual
            and not kind.replacements
            and max(map(len, values.number_shapes), default=0) < 40
        )
    if isinstance(kind, Date):
        return kind == Date(ISO)
    has_words = bool(values.count(Kind.LABEL, Kind.DATE))
    return kind == Text() and has_words and not _are_booleans(shapes)


def _are_booleans(shapes: Any) -> bool:
    return {shape.lower() for shape in shapes[:20].to_pylist()} <= {"true", "false"}
