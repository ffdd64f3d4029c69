"""Puts an attachment into words, for the user and for the model."""

import csv
import io
from collections.abc import Iterator

from interpreter.events import NoticeEvent
from interpreter.limits import readable_size
from interpreter.results import Attachment, TableCard

_MOST_COLUMNS = 60
_SAMPLE_ROWS = 2
_WIDEST_SAMPLE = 12
_LONGEST_CELL = 30
_MOST_TABLES = 12
_MOST_NOTES = 8


def notices(attachment: Attachment) -> Iterator[NoticeEvent]:
    name, size = attachment.name, readable_size(attachment.size)
    tables = ", ".join(f"{table.variable} ({_shape(table)})" for table in attachment.tables)
    plain = [note for note in attachment.notes if note not in attachment.warnings]
    loaded = f" as {tables}" if tables else ""
    yield NoticeEvent(text=" ".join([f"Attached {name} ({size}){loaded}.", *plain]))
    for warning in attachment.warnings:
        yield NoticeEvent(kind="warning", text=f"{name}: {warning}")


def for_model(attachment: Attachment) -> str:
    # The warnings come first, in case there are too many notes.
    notes = sorted(attachment.notes, key=lambda note: note not in attachment.warnings)
    lines = [f"I attached the file {attachment.name!r}.", *(n[:300] for n in notes[:_MOST_NOTES])]
    lines += [_table_for_model(table) for table in attachment.tables[:_MOST_TABLES]]
    if rest := attachment.tables[_MOST_TABLES:]:
        lines.append(f"Its other tables: {', '.join(table.variable for table in rest)}.")
    if attachment.tables:  # last, where a small model heeds it most
        variables = ", ".join(f"`{table.variable}`" for table in attachment.tables[:_MOST_TABLES])
        lines.append(f"Your code can use {variables} as it is. Do not read the file again.")
    return "\n".join(lines)


def _table_for_model(table: TableCard) -> str:
    typed = zip(table.columns[:_MOST_COLUMNS], table.types, strict=False)
    columns = ", ".join(f"{name[:100]!r} ({kind.partition('[')[0]})" for name, kind in typed)
    if len(table.columns) > _MOST_COLUMNS:
        columns += f" and {len(table.columns) - _MOST_COLUMNS} more"
    what = "It" if table.sheet is None else f"Its table {table.sheet!r}"
    text = f"{what} is loaded as the pandas DataFrame `{table.variable}`, with {table.rows:,} rows."
    text += f" Columns: {columns}."
    if table.sample and len(table.columns) <= _WIDEST_SAMPLE:
        text += f" The first rows:\n{_as_csv(table)}"
    return text


def _as_csv(table: TableCard) -> str:
    text = io.StringIO()
    for row in table.sample[:_SAMPLE_ROWS]:
        cells = ["" if cell is None else str(cell)[:_LONGEST_CELL] for cell in row]
        csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue().rstrip("\n")


def _shape(table: TableCard) -> str:
    return f"rows: {table.rows:,}, columns: {len(table.columns):,}"
