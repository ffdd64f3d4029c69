"""Picks, from the warnings on the files' cards, those that concern an answer."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from interpreter.agent import cards
from interpreter.core.cards import Attachment
from interpreter.core.turns import Turn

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


def of_answer(turns: Sequence[Turn]) -> list[str]:
    """The last turn is the question. It is not told again what it has been told."""
    attachments = list({turn.card.name: turn.card for turn in turns if turn.card}.values())
    found = card_warnings(attachments, _named_in_the_code(turns, attachments))
    return [text for text in found if text not in turns[-1].warnings]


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


def _named_in_the_code(turns: Sequence[Turn], attachments: list[Attachment]) -> Used:
    """In the question's own code and last output, and in the code that made its variables."""
    variables, code = set[str](), ""
    for turn in reversed(turns):
        for each in reversed([each for step in turn.steps for each in step.statements or ()]):
            if turn is turns[-1] or not variables.isdisjoint([*each.binds, *each.alters]):
                variables.update(each.reads)
                code += f"{each.text}\n"
    last = "".join(f"{done.stdout}\n{done.value or ''}" for done in turns[-1].executions[-1:])
    used: dict[str, Collection[str] | None] = {}
    for attachment in attachments:
        used |= {attachment.name: None} if attachment.name in code else {}
        for table in (each for each in attachment.tables if variables & {*each.variables}):
            named = [name for name in table.columns if _is_in(name, code)]
            shown = [name for name in table.columns if _is_in(name, last)]
            used[table.variable] = named + shown if named else None
    return used


def _is_in(name: str, text: str) -> bool:
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
