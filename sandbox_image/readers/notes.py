"""Puts a reading into sentences for the file's card."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from .plan import Choice, Column, Date, Doubt, Duration, Loaded, Number, Reading, Reason, Text
from .tables.cells import ERRORS
from .tables.date_order import FIRST
from .wording import listed, quoted

_LEFT_OUT: dict[Reason, str] = {
    "title": "Left out above the table",
    "note": "Left out as notes",
    "details": "Left out as details",
    "header": "Left out as repeated headers or lines",
    "units": "Left out below the header",
    "total": "Left out as totals",
    "balance": "Left out as opening or closing balances",
}


@dataclass
class Remark:
    text: str
    choices: list[Choice] = field(default_factory=list)
    is_warning: bool = True
    tables: dict[str, list[str]] = field(default_factory=dict)
    """The columns that it is about, by table. With no table, it is about the whole file."""


def remarks(reading: Reading, variables: list[tuple[str, str | None]]) -> Iterator[Remark]:
    """`variables` has each table's, and that of its totals."""
    yield from (Remark(each.text, each.choices, each.is_warning) for each in reading.doubts)
    yield from (Remark(text, is_warning=False) for text in reading.notes)
    has_sheets = len({each.plan.sheet for each in reading.tables}) > 1
    # Sheets that are alike share a remark, and one choice settles it for all of them.
    alike: dict[str, list[tuple[str, str | None, Doubt]]] = defaultdict(list)
    named = {id(each.plan): name for each, (name, _) in zip(reading.tables, variables, strict=True)}
    wholes = {
        named[id(part.plan)]: named[id(each.plan)]
        for each in reading.tables
        for part in each.plan.parts.values()
    }
    for table, (variable, totals) in zip(reading.tables, variables, strict=True):
        for each in _about(table, totals):
            alike[each.text].append((variable, table.plan.sheet, each))
    for text, group in alike.items():
        names, sheets, (first, *_) = zip(*group, strict=True)
        rest = f" and {len(names) - 3:,} more" * (len(names) > 3)
        prefix = f"In {', '.join(names[:3])}{rest}: " * (len(reading.tables) > 1)
        choices = [_only_for(sheets, each) if has_sheets else each for each in first.choices]
        tables: dict[str, list[str]] = {}
        for name, _, each in group:  # long names are cut short, so two columns may share a text
            for holder in dict.fromkeys([name, wholes.get(name, name)]):
                tables.setdefault(holder, []).extend(each.columns)
        is_placed = not any(each.may_be_elsewhere for *_, each in group)
        yield Remark(prefix + text, choices, first.is_warning, tables if is_placed else {})


def _only_for(sheets: tuple[str, ...], choice: Choice) -> Choice:
    scoped = {"sheets": dict.fromkeys(sheets, choice.read_as)} if choice.read_as else {}
    return choice._replace(read_as=scoped)


def _about(table: Loaded, totals: str | None) -> Iterator[Doubt]:
    plan = table.plan
    yield from plan.doubts
    if plan.on_disk and plan.on_disk.kind == "view":
        yield Doubt("It is too large for the memory, so it is a DuckDB view.", is_warning=False)
    if spoilt := [column.name for column in plan.columns if ERRORS.intersection(column.missing)]:
        yield Doubt(f"Spreadsheet errors in {listed(spoilt)} are read as missing.", columns=spoilt)
    yield from (Doubt(text, is_warning=False) for text in _facts(table, totals))


def _facts(table: Loaded, totals: str | None) -> Iterator[str]:
    plan = table.plan
    for reason, opening in _LEFT_OUT.items():
        texts = [each.text for each in plan.set_aside if each.reason == reason]
        if texts := [text for text in texts if not text.lower().startswith("sep=")]:
            kept = f" (kept in {totals})" * (bool(totals) and reason in ("total", "balance"))
            yield f"{opening}: {listed(texts)}{kept}."
    if plan.reconciled:
        yield f"The rows add up to the file's {listed(dict.fromkeys(plan.reconciled))}."
    for sections in plan.sections:
        yield f"The column {quoted(sections.name)} names the group that each row is in."
    topics = defaultdict(list)
    for column in plan.columns:
        for topic in () if plan.doubts_the(column) else _topics(column):
            topics[topic].append(column.name)
    yield from (topic.replace("{}", listed(names), 1) for topic, names in topics.items())


def _topics(column: Column) -> Iterator[str]:
    if column.group:
        yield f"The heading above {{}} is {quoted(column.group)}."
    if column.merged_rows or column.fills_down:
        yield "A value in {} that stands for several rows is given to each of them."
    if column.has_merged_amounts:
        yield "An amount in {} that is merged over several rows is in the first of them only."
    match column.type:
        case Text(is_code=True):
            yield "The digits in {} are kept as text, so that none is lost."
        case Number() as number:
            if number.decimal == ",":
                yield "The decimal mark in {} is a comma."
            if number.unit == "%":
                yield "Percentages in {} are read as fractions: 5% is 0.05."
            elif number.unit:
                yield f"The numbers in {{}} are in {number.unit}."
            if number.negative_mark:
                yield f"The amounts in {{}} that are marked {number.negative_mark} are negative."
        case Date() as date:
            if date.order:
                yield f"The dates in {{}} have the {FIRST[date.order]} first."
            if date.latest_year:
                yield f"The years in {{}} are read as {date.latest_year} at the latest."
            if date.zones == "several":
                yield "The times in {} are local ones. A column that ends in UTC has them in UTC."
        case Duration():
            yield "The values in {} are durations."
