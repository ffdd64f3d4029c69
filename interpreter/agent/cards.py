"""Puts an attachment into words, for the user and for the model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Literal

from interpreter.core.cards import COMBINED, Attachment, TableCard, main_tables
from interpreter.core.events import NoticeEvent
from interpreter.core.text import fenced, listed, quoted, readable_size

MOST_COLUMNS = 60
LARGEST_SCALE = 8
_WIDEST_WITH_VALUES = 20
_SHORTEST_RUN = 6
_MOST_VALUES = 10
_LONGEST_CELL = 40
_MOST_TABLES = 12
_MOST_NOTES = 8
_LONGEST_RAW = 800
_CHARACTERS_OF_TEXT, _MOST_HEADINGS = 3000, 20
_TEXT = ("str", "string", "object", "category", "VARCHAR")

Detail = Literal["values", "columns", "names"]


def notices(attachment: Attachment, for_a_question: bool = False) -> Iterator[NoticeEvent]:
    """An answer gets its own warnings later. None can show that it needed an unreadable file."""
    name, size = attachment.name, readable_size(attachment.size)
    tables = ", ".join(map(_in_brief, main_tables([attachment])))
    plain = [note for note in attachment.notes if note not in attachment.warnings]
    loaded = f" as {tables}" if tables else ""
    yield NoticeEvent(text=" ".join([f"Attached {name} ({size}){loaded}.", *plain]))
    for text in attachment.warnings:
        if not for_a_question:
            yield NoticeEvent(kind="warning", text=f"{name}: {text}")
        elif attachment.is_readable:
            yield NoticeEvent(text=f"{name}: {text}")
        else:
            yield NoticeEvent(kind="warning", text=warning(attachment, text))


def notices_of_combining(
    combined: Attachment, settled: list[Attachment], for_a_question: bool
) -> Iterator[NoticeEvent]:
    if settled:
        names = listed([card.name for card in settled])
        yield NoticeEvent(text=f"Read {names} again, as the other files with those columns show.")
    for table in combined.tables:
        yield NoticeEvent(text=f"Combined {listed(table.files)} as {_in_brief(table)}.")
    for text in combined.warnings:
        is_due = not (for_a_question and combined.tables)
        yield NoticeEvent(kind="warning" if is_due else "info", text=f"In {COMBINED}: {text}")


def warning(attachment: Attachment, text: str) -> str:
    """One of the card's, as an answer carries it."""
    if any(doubt.text == text for doubt in attachment.doubts):
        text += " You can choose another reading on the file's card, or with `read_as`."
    elif attachment.is_readable and " by OCR" not in text:  # those name their own remedy
        text += " Check that the code allows for this, or attach a corrected file."
    return f"{'In ' * (attachment.name == COMBINED)}{attachment.name}: {text}"


def for_model(attachment: Attachment, detail: Detail = "values", scale: int = 1) -> str:
    """It names up to `scale` times as many tables, columns and values."""
    scale = min(max(scale, 1), LARGEST_SCALE) if detail == "values" else 1
    name, tables = attachment.name, main_tables([attachment])
    if detail == "names":
        what = name if name == COMBINED else repr(name)
        return f"I attached {what}{': ' * bool(tables)}{listed(_variables(tables))}."
    # The warnings come first, in case there are too many notes.
    notes = sorted(attachment.notes, key=lambda note: note not in attachment.warnings)
    lines = [_opening(attachment), *(note[:300] for note in notes[:_MOST_NOTES])]
    lines += _text_for_model(attachment, scale if detail == "values" else 0)
    shown = tables[: _MOST_TABLES * scale]
    counts = Counter(table.sheet for table in tables)
    lines += [_table_for_model(table, detail, scale, counts[table.sheet] == 1) for table in shown]
    if rest := tables[len(shown) :]:
        others = (repr(t.sheet) if t.is_in_a_database else f"`{t.variable}`" for t in rest)
        lines.append(f"Its other tables: {', '.join(others)}.")
    frames = [table for table in shown if table.kind == "frame"]
    if doubted := [table for table in shown if table.is_in_doubt]:
        lines += [
            _raw_for_model(table) for table in doubted[:2] if table.raw and detail == "values"
        ]
        names = ", ".join(_variables(doubted))
        lines.append(f"The reading of {names} is in doubt. If you use it, say what was assumed.")
    # Last, where a small model heeds it most.
    lines += map(how_to_query, {t.variable: t for t in shown[::-1] if t.kind != "frame"}.values())
    if usable := ", ".join(_variables(table for table in frames if not table.is_in_doubt)):
        again = "" if doubted else " Do not read the file again."
        again = " Do not load it again." if again and attachment.text else again
        if name == COMBINED:
            again = " It has the rows of all these files. Each other table has only one file's."
        lines.append(f"Your code can use {usable} as it is.{again}")
    return "\n".join(lines)


def is_shown_in_part(attachment: Attachment) -> bool:
    """Whether it has more text than its card gives a model."""
    text = attachment.text
    return bool(text and not (text.is_whole and len(text.start) <= _CHARACTERS_OF_TEXT))


def text_shown(attachment: Attachment) -> str:
    return attachment.text.start[:_CHARACTERS_OF_TEXT] if attachment.text else ""


def how_to_query(table: TableCard) -> str:
    name = table.variable
    if table.kind == "view":
        query = f'duckdb.sql("SELECT ... FROM {name}").df()'
        return f"`{name}` is ready, and too large for pandas. Your code needs only print({query})."
    query = f'pd.read_sql("SELECT ...", {name})'
    query = query if table.kind == "sqlite" else f'{name}.sql("SELECT ...").df()'
    return f"The database is open already as `{name}`. Query it in SQL, as in print({query})."


def how_to_read(name: str, has_pages: bool = False) -> str:
    pages = ", pages=[1, 2]" * has_pages
    return (
        f"In Python, with no import, print(search_text({name!r}, 'some words')) finds passages, "
        f"and print(read_text({name!r}{pages})) shows the text."
    )


def _opening(attachment: Attachment) -> str:
    if attachment.name == COMBINED:
        return "Some of these files have the same columns."
    what = "folder" if attachment.name == attachment.folder else "file"
    return f"I attached the {what} {attachment.name!r}."


def _text_for_model(attachment: Attachment, scale: int) -> Iterator[str]:
    in_tables = {name for table in attachment.tables for name in table.files}
    if others := [name for name in attachment.members if name not in in_tables]:
        yield f"{'Its other' if in_tables else 'Its'} files: {quoted(others)}."
    if attachment.texts:
        yield how_to_read(attachment.texts[0])
    if not (text := attachment.text):
        return
    start = text.start[: _CHARACTERS_OF_TEXT * bool(scale)]
    if scale and not is_shown_in_part(attachment):
        yield f"Its whole text:\n{fenced(start, 'text')}"
        return
    if headings := text.outline[: _MOST_HEADINGS * scale]:
        more = "; …" * (len(headings) < len(text.outline))
        yield f"Its headings: {'; '.join(each[:80] for each in headings)}{more}"
    if start:
        lines = start.rpartition("\n")[0] or start  # a figure must not be cut in two
        yield f"Only the start of its text:\n{fenced(lines, 'text')}"
    yield how_to_read(attachment.name, bool(text.pages))


def _variables(tables: Iterable[TableCard]) -> list[str]:
    return list(dict.fromkeys(f"`{table.variable}`" for table in tables))


def _raw_for_model(table: TableCard) -> str:
    rows = (" | ".join(" ".join(cell.split()) for cell in row) for row in table.raw if any(row))
    return "\n".join([f"In the file, `{table.variable}` begins so:", *rows])[:_LONGEST_RAW]


def _table_for_model(
    table: TableCard, detail: Detail, scale: int, is_alone_in_its_sheet: bool
) -> str:
    runs = [list(run) for _, run in groupby(enumerate(table.columns), partial(_pattern, table))]
    items: list[tuple[str, int]] = []
    for run in runs:
        first, last = run[0][0], run[-1][1]
        if len(run) >= _SHORTEST_RUN:
            start = _column(table, first, detail, scale)
            items.append((f"{start} and so on to {last[:100]!r}", len(run)))
        else:
            items += [(_column(table, at, detail, scale), 1) for at, _ in run]
    shown = items[: MOST_COLUMNS * scale]
    columns = ", ".join(text for text, _ in shown)
    if rest := len(table.columns) - sum(count for _, count in shown):
        columns += f" and {rest} more"
    title = table.sheet if is_alone_in_its_sheet else table.title or table.cells
    if table.is_in_a_database:
        said = f"Table {table.own_name[:100]!r} has {table.rows:,} rows. Columns: {columns}."
        return f"{said} {table.about_keys[:600]}".strip()
    what = "It" if title is None else f"Its table {title[:100]!r}"
    what += f" ({table.caption[:100]})" * bool(title and table.caption not in title)
    if table.parts:
        what = f"The table of {len(table.parts)} files together"
    kind = "pandas DataFrame" if table.kind == "frame" else "DuckDB view"
    text = f"{what} is loaded as the {kind} `{table.variable}`, with {table.rows:,} rows."
    return f"{text} Columns: {columns}."


def _pattern(table: TableCard, column: tuple[int, str]) -> object:
    """The same for numbered columns of one type, such as q1 and q2."""
    at, name = column
    return re.sub(r"\d+", "0", name), table.types[at : at + 1]


def _column(table: TableCard, at: int, detail: Detail, scale: int) -> str:
    name, kind = table.columns[at], "".join(table.types[at : at + 1]).partition("[")[0]
    if detail == "columns":
        return repr(name[:100])
    if period := table.periods.get(name):
        return f"{name[:100]!r} (datetime, {period[0][:10]} to {period[1][:10]})"
    is_text = kind in _TEXT or (table.kind == "sqlite" and _has_texts(table, at))
    if len(table.columns) > _WIDEST_WITH_VALUES * scale or not is_text:
        return f"{name[:100]!r} ({kind})"
    if 0 < len(values := table.categories.get(name, [])) <= _MOST_VALUES * scale:
        return f"{name[:100]!r} ({', '.join(repr(v[:_LONGEST_CELL]) for v in values)})"
    cells = [row[at] for row in table.sample if len(row) > at and row[at] is not None]
    return f"{name[:100]!r} ({f'like {str(cells[0])[:_LONGEST_CELL]!r}' if cells else kind})"


def _has_texts(table: TableCard, at: int) -> bool:
    """In SQLite, a column's type says little about what it holds."""
    return any(isinstance(cell, str) for row in table.sample for cell in row[at : at + 1])


def _in_brief(table: TableCard) -> str:
    name = f"{table.variable}: {table.sheet}" if table.is_in_a_database else table.variable
    return f"{name} (rows: {table.rows:,}, columns: {len(table.columns):,})"
