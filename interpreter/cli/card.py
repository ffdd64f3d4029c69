"""Prints an attachment's data card."""

from rich.table import Table
from rich.text import Text

import interpreter
from interpreter.cli.read_as import as_a_flag
from interpreter.cli.terminal import harmless, plain_table, standard_output

_LONGEST_VALUE, _MOST_CHOICES, _MOST_SET_ASIDE = 30, 5, 20
_MOST_HEADINGS, _LONGEST_TEXT = 30, 1000


def print_card(attachment: interpreter.Attachment) -> None:
    console = standard_output()

    def say(text: str, style: str = "") -> None:
        console.print(Text(harmless(text), style), soft_wrap=True)

    encoding = f", {attachment.encoding}" if attachment.encoding else ""
    say(f"{attachment.name}, {attachment.size:,} bytes{encoding}", "bold")
    choices = {doubt.text: doubt.choices for doubt in attachment.doubts}
    for note in attachment.notes:
        if note in attachment.warnings:
            say(f"! {note}", "yellow")
        else:
            say(f"- {note}")
        for choice in choices.get(note, [])[:_MOST_CHOICES]:
            flag = f" ({as_a_flag(choice.read_as)})" if choice.read_as else ""
            say(f"    {choice.label}: {choice.example}{flag}")
    if text := attachment.text:
        say("\nText", "bold")
        for line in (*(f"# {each}" for each in text.outline[:_MOST_HEADINGS]), ""):
            say(line)
        say(text.start[:_LONGEST_TEXT] + "…" * (len(text.start) > _LONGEST_TEXT))
    shown: set[str] = set()
    for table in attachment.tables:
        place = " ".join(filter(None, [table.sheet and repr(table.sheet), table.cells]))
        sheet = f" from {place}" if place else ""
        say(f"\n{table.variable}{sheet}: {table.rows:,} row{'s' * (table.rows != 1)}", "bold")
        console.print(_columns(table))
        for each in table.set_aside[:_MOST_SET_ASIDE]:
            say(f"Set aside: {each.cells} ({each.reason}) {_short(each.text)}")
        if table.about_keys:
            say(table.about_keys)
        # A database's tables share their code. A document's is long, and of little use to read.
        if not (table.load in shown or attachment.text or attachment.members):
            say(f"\n{table.load}", "cyan")
        shown.add(table.load)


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
