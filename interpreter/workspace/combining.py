"""Makes one table of attached files that have the same columns."""

import threading
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from pydantic import ValidationError

from interpreter.core.cards import COMBINED, Attachment, Precedent, TableCard
from interpreter.core.record import Record
from interpreter.sandbox.protocol import Combine, Part
from interpreter.sandbox.sandbox import Sandbox
from interpreter.workspace import cards
from interpreter.workspace.attached import Attached
from interpreter.workspace.attachments import budget
from interpreter.workspace.cards import Findings
from interpreter.workspace.journal import Journal

# It is in memory once for its file, once as it is read again, and once combined.
_BYTES_FOR_A_CELL = 50
_NOT_COMBINED = "Files with the same columns were not combined, so each has only its own table."


class Combination(NamedTuple):
    card: Attachment
    settled: list[Attachment]
    """New cards for the files whose doubts the others have settled."""


class _Report(Record):
    cards: dict[str, Findings]
    combined: Findings


def files_due(attached: Attached, new: Collection[str]) -> list[Attachment] | None:
    """Those to combine, if some were attached together, or a combined table is out of date."""
    if not new:  # as before nearly every block
        return None
    groups: dict[frozenset[str], set[str]] = defaultdict(set)
    # A program that passes DataFrames can stack them itself, and knows what to do with an index.
    files = [card for card in attached.cards if not (card.members or card.is_a_frame)]
    files = [card for card in files if attached.is_current(card)]
    for card in files:
        for table in (table for table in card.tables if not table.is_in_a_database):
            groups[_columns(table)].add(card.name)
    earlier = whole.tables if (whole := attached.card(COMBINED)) else []
    before = {name for table in earlier for name in table.files}
    due = [
        columns
        for columns, names in groups.items()
        if len(names) > 1 and (len(names & {*new}) > 1 or names & before)
    ]
    # Those that are only much alike are read too, so that the card can say that they are missing.
    alike = (own for own in groups if any(2 * len(own & each) > len(own | each) for each in due))
    names = set[str]().union(*(groups[own] for own in alike))
    return None if (names | before).isdisjoint(new) else [c for c in files if c.name in names]


def combine(
    files: list[Attachment],
    new: Collection[str],
    journal: Journal,
    attached: Attached,
    sandbox: Sandbox,
    cancel: threading.Event,
) -> Combination | None:
    """None if it was cancelled."""
    size = sum(card.size for card in files)
    cells = sum(table.rows * len(table.columns) for card in files for table in card.frames)
    fits = journal.scratch or cells * _BYTES_FOR_A_CELL < journal.capacity
    job = Combine(
        files=[_part(card, attached, card.name in new) for card in files if fits],
        earlier=attached.earlier(COMBINED),
        taken=attached.taken(but=COMBINED),
        **budget(journal, attached, COMBINED, size),
    )
    outcome = sandbox.run(job, cancel)
    if cancel.is_set():
        return None
    try:
        report = _Report.model_validate_json(outcome.json["report"])
    except ValidationError:
        why = cards.why_there_is_no_card(COMBINED, outcome)
        report = _Report(cards={}, combined=Findings.only(f"{_NOT_COMBINED} {why}"))
    remedy = "They are too large for that. Raise `memory`, or set `scratch`, such as 20g."
    found = report.combined if fits else Findings.only(f"{_NOT_COMBINED} {remedy}")
    settled = [
        c.model_copy(update=dict(report.cards[c.name])) for c in files if c.name in report.cards
    ]
    whole = Attachment(name=COMBINED, size=size, **dict(found))
    for card in (*settled, whole):
        attached.record(card, {})
    return Combination(whole, settled)


def _part(card: Attachment, attached: Attached, is_new: bool) -> Part:
    return Part(
        name=card.name,
        read_as=card.read_as,
        precedent=attached.precedents.get(card.name, Precedent()),
        tables=attached.earlier(card.name),
        is_new=is_new,
    )


def _columns(table: TableCard) -> frozenset[str]:
    return frozenset(" ".join(name.casefold().split()) for name in table.columns)
