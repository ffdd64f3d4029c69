"""Makes a card of what the sandbox says about a file, or of its failure to say anything."""

import logging
from collections.abc import Sequence

from pydantic import ValidationError

from interpreter.core.cards import Attachment, Choice, Doubt, TableCard, TextCard
from interpreter.core.record import Record
from interpreter.core.results import error_line
from interpreter.sandbox.protocol import Pin
from interpreter.sandbox.sandbox import Outcome

_log = logging.getLogger("interpreter")
_TOO_LARGE = (
    "It is too large to load as a whole. Code can query it with duckdb or read it in chunks, "
    "but no separators, dates or totals were checked. Raise `memory`, or set `scratch`, such as "
    "20g, to have a large CSV file read as a view."
)


class Findings(Record):
    tables: list[TableCard] = []
    notes: list[str]
    warnings: list[str]
    doubts: list[Doubt] = []
    text: TextCard | None = None
    texts: list[str] = []
    encoding: str | None = None
    is_readable: bool = False

    @classmethod
    def only(cls, warning: str) -> "Findings":
        return cls(notes=[warning], warnings=[warning])


class _Comparison(Record):
    difference: tuple[str, str] | None


def findings_in(outcome: Outcome, name: str) -> Findings:
    try:
        return Findings.model_validate_json(outcome.json["report"])
    except ValidationError:
        return Findings.only(why_there_is_no_card(name, outcome))


def doubt_in(comparison: Outcome) -> Doubt | None:
    """If a file would not be read today as its card says, or that could not be checked."""
    try:
        difference = _Comparison.model_validate_json(comparison.json["report"]).difference
    except ValidationError:
        then = now = ""
        said = f"It could not be compared with today's ({error_line(comparison.execution)})."
    else:
        if not difference:
            return None
        then, now = difference
        said = f"Then: {then}. Today: {now}."
    return Doubt(
        text=f"It keeps its first reading, which may be wrong. {said}",
        choices=[
            Choice(label="As it was read then", example=then, read_as={}),
            Choice(label="As it is read today", example=now, read_as={}),
        ],
    )


def pins(card: Attachment, with_code: bool = True) -> list[Pin]:
    found = (table.model_dump(include=set(Pin.model_fields)) for table in card.tables)
    return [Pin(**each if with_code else each | {"load": ""}) for each in found]


def saying(card: Attachment, notes: Sequence[str] = (), warnings: Sequence[str] = ()) -> Attachment:
    more = {"notes": [*notes, *card.notes, *warnings], "warnings": [*card.warnings, *warnings]}
    return card.model_copy(update=more)


def why_there_is_no_card(name: str, outcome: Outcome) -> str:
    done = outcome.execution
    if done.status == "out_of_memory":
        return _TOO_LARGE
    if done.status != "error":
        return f"It could not be examined. {error_line(done) or 'Its card is too large.'}"
    _log.error(
        "Reading %r failed:\n%s", name, "\n".join(map(ascii, (done.error or "").splitlines()))
    )
    return (
        f"It could not be read, through a fault of ours and not of the file ({error_line(done)}). "
        "The log has the traceback. Code can still open the file."
    )
