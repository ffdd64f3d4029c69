"""Picks, from the warnings on the files' cards, those that concern an answer."""

from collections.abc import Collection, Iterable, Mapping

from interpreter.agent import cards
from interpreter.core.cards import Attachment

Used = Mapping[str, Collection[str] | None]
"""The columns that were read, by a table's variable, or by the name of a file that was opened.

None stands for all of them, or for unknown ones. Whatever is absent was not used.
"""


def card_warnings(attachments: Iterable[Attachment], used: Used) -> list[str]:
    return [
        cards.warning(attachment, text)
        for attachment in attachments
        for text in attachment.warnings
        if _applies(text, attachment, used)
    ]


def _applies(text: str, attachment: Attachment, used: Used) -> bool:
    """One that no table has as its own is about the whole file."""
    tables = [table for table in attachment.tables if text in table.warnings]
    if not tables and attachment.name in used:
        return True
    for table in tables or attachment.tables:
        columns = set(table.warnings.get(text, ()))
        reads = [used[name] for name in (*table.variables, attachment.name) if name in used]
        if any(read is None or not columns or not columns.isdisjoint(read) for read in reads):
            return True
    return False
