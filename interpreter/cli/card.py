"""Prints an attachment's data card."""

from rich.table import Table
from rich.text import Text

import interpreter
from interpreter.cli.terminal import harmless, plain_table, standard_output

_LONGEST_VALUE = 30


def print_card(attachment: interpreter.Attachment) -> None:
    console = standard_output()

    def say(text: str, style: str = "") -> None:
        console.print(Text(harmless(text), style), soft_wrap=True)

    say(f"{attachment.name}, {attachment.size:,} bytes", "bold")
    for note in attachment.notes:
        if note in attachment.warnings:
            say(f"! {note}", "yellow")
        else:
            say(f"- {note}")
    for table in attachment.tables:
        sheet = "" if table.sheet is None else f" from {table.sheet!r}"
        say(f"\n{table.variable}{sheet}: {table.rows:,} row{'s' * (table.rows != 1)}", "bold")
        console.print(_columns(table))
        say(f"\n{table.load}", "cyan")


def _columns(card: interpreter.TableCard) -> Table:
    """One line for each, so that a wide table fits too."""
    table = plain_table()
    for heading in ("Column", "Type", "First rows"):
        table.add_column(heading, overflow="fold")
    for number, (name, kind) in enumerate(zip(card.columns, card.types, strict=False)):
        values = (_short(value) for row in card.sample for value in row[number : number + 1])
        table.add_row(*(Text(harmless(cell)) for cell in (name, kind, " | ".join(values))))
    return table


def _short(value: object) -> str:
    text = "" if value is None else " ".join(str(value).split())
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
