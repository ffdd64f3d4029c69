"""Puts an attachment into words, for the user and for the model."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Literal

from interpreter.core.cards import Attachment, TableCard
from interpreter.core.events import NoticeEvent
from interpreter.core.text import listed, readable_size

MOST_COLUMNS = 60
LARGEST_SCALE = 8
_WIDEST_WITH_VALUES = 20
_SHORTEST_RUN = 6
_MOST_VALUES = 10
_LONGEST_CELL = 40
_MOST_TABLES = 12
_MOST_NOTES = 8
_LONGEST_RAW = 800
_TEXT = ("str", "string", "object", "category")

Detail = Literal["values", "columns", "names"]


def notices(attachment: Attachment, for_a_question: bool = False) -> Iterator[NoticeEvent]:
    """An answer gets its own warnings later. None can show that it needed an unreadable file."""
    name, size = attachment.name, readable_size(attachment.size)
    tables = ", ".join(f"{table.variable} ({_shape(table)})" for table in attachment.tables)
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


def warning(attachment: Attachment, text: str) -> str:
    """One of the card's, as an answer carries it."""
    if any(doubt.text == text for doubt in attachment.doubts):
        text += " You can choose another reading on the file's card, or with `read_as`."
    elif attachment.is_readable:  # otherwise it names its own remedy
        text += " Check that the code allows for this, or attach a corrected file."
    return f"{attachment.name}: {text}"


def for_model(attachment: Attachment, detail: Detail = "values", scale: int = 1) -> str:
    """It names up to `scale` times as many tables, columns and values."""
    scale = min(max(scale, 1), LARGEST_SCALE) if detail == "values" else 1
    variables = [f"`{table.variable}`" for table in attachment.tables]
    if detail == "names":
        return f"I attached {attachment.name!r}{': ' * bool(variables)}{listed(variables)}."
    # The warnings come first, in case there are too many notes.
    notes = sorted(attachment.notes, key=lambda note: note not in attachment.warnings)
    lines = [f"I attached the file {attachment.name!r}.", *(n[:300] for n in notes[:_MOST_NOTES])]
    shown = attachment.tables[: _MOST_TABLES * scale]
    counts = Counter(table.sheet for table in attachment.tables)
    lines += [_table_for_model(table, detail, scale, counts[table.sheet] == 1) for table in shown]
    if rest := variables[len(shown) :]:
        lines.append(f"Its other tables: {', '.join(rest)}.")
    if doubted := [table for table in shown if table.is_in_doubt]:
        lines += [
            _raw_for_model(table) for table in doubted[:2] if table.raw and detail == "values"
        ]
        names = ", ".join(f"`{table.variable}`" for table in doubted)
        lines.append(f"The reading of {names} is in doubt. If you use it, say what was assumed.")
    if usable := ", ".join(f"`{table.variable}`" for table in shown if not table.is_in_doubt):
        # Last, where a small model heeds it most.
        again = "" if doubted else " Do not read the file again."
        lines.append(f"Your code can use {usable} as it is.{again}")
    return "\n".join(lines)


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
    what = "It" if title is None else f"Its table {title[:100]!r}"
    text = f"{what} is loaded as the pandas DataFrame `{table.variable}`, with {table.rows:,} rows."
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
    if len(table.columns) > _WIDEST_WITH_VALUES * scale or kind not in _TEXT:
        return f"{name[:100]!r} ({kind})"
    if 0 < len(values := table.categories.get(name, [])) <= _MOST_VALUES * scale:
        return f"{name[:100]!r} ({', '.join(repr(v[:_LONGEST_CELL]) for v in values)})"
    cells = [row[at] for row in table.sample if len(row) > at and row[at] is not None]
    return f"{name[:100]!r} ({f'like {str(cells[0])[:_LONGEST_CELL]!r}' if cells else kind})"


def _shape(table: TableCard) -> str:
    return f"rows: {table.rows:,}, columns: {len(table.columns):,}"
