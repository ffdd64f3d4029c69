"""Words what was noticed about a block, first for the model and then for the user."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interpreter.core.cards import Attachment, SetAside
from interpreter.core.observations import Anomaly, AnomalyKind, Observations
from interpreter.core.text import listed
from interpreter.core.turns import Step


class _Remedy(NamedTuple):
    for_model: str
    for_user: str


_REMEDIES: dict[AnomalyKind, _Remedy] = {
    "lost": _Remedy(
        "Clean those values first, so that none is lost.",
        "The answer is made without them. Say how they should be read, and ask again.",
    ),
    "misread": _Remedy("Convert them another way.", "Say how they should be read, and ask again."),
    "unmatched": _Remedy(
        "Make the keys alike in both tables: their case, spaces and type.",
        "If they should match, say how the two tables' keys correspond, and ask again.",
    ),
    "multiplied": _Remedy(
        "Give the other table one row for each key before you merge.",
        "Sums and counts may be too high. Ask again, and have each row counted once.",
    ),
    "no_match": _Remedy(
        "Use a value that is there, in the column that has it.",
        "Ask again with the value as the file spells it.",
    ),
    "empty": _Remedy(
        "Correct the filter.", "Look at the filter in the code, and say which rows you mean."
    ),
    "no_group": _Remedy(
        "If they should count, group with dropna=False.",
        "If they should count, ask for them as a group of their own.",
    ),
    "no_effect": _Remedy(
        "Assign the result, as in df[column] = df[column].fillna(0).",
        "The answer is made without that change. Ask for it to be applied.",
    ),
    "misaligned": _Remedy(
        "Take single values with .iloc[0], or match the rows by a key.",
        "Ask again, and say which rows belong together.",
    ),
    "tie": _Remedy("Print all that tie.", "Ask for all that tie, or say how to choose."),
    "set_aside": _Remedy("", "They may be counted as data. Ask again, and have that table used."),
}
_MOST_TOLD = 3
_LONGEST_LOAD = 200
_COMPARED_TEXT = re.compile(
    r"""(?:[=!]=|<>|\b(?:like|in)\b|(?:contains|with|isin|includes|ne|eq)\()[\s(\[\\]*"""
    r"""['"][%^]?(\w[\w ]{2,40})""",
    re.IGNORECASE,
)


def anomalies_of(step: Step, attachments: Sequence[Attachment]) -> list[Anomaly]:
    seen = step.observations or Observations()
    names = {*seen.opened} - {*step.result.read_as_attached}
    opened = (each for each in attachments if each.name in names)
    raw = [found for each in opened for found in _on_opening(each, step, seen)]
    explained = any(anomaly.kind == "no_match" for anomaly in seen.anomalies)
    return raw + [each for each in seen.anomalies if not (explained and each.kind == "empty")]


def for_model(step: Step, attachments: Sequence[Attachment]) -> list[str]:
    anomalies = anomalies_of(step, attachments)[:_MOST_TOLD]
    told = [f"{anomaly.text} {_REMEDIES[anomaly.kind].for_model}".strip() for anomaly in anomalies]
    damaged = {each.statement for each in anomalies if each.kind in ("lost", "misread")}
    statements = [each for at, each in enumerate(step.statements or ()) if at in damaged]
    overwritten = {name for each in statements for name in (*each.alters, *each.binds)}
    return [*dict.fromkeys(told), *_how_to_load_again(overwritten, attachments)]


def for_user(anomaly: Anomaly) -> str:
    return f"{anomaly.text} {_REMEDIES[anomaly.kind].for_user}"


def _how_to_load_again(variables: set[str], attachments: Sequence[Attachment]) -> Iterator[str]:
    for attachment in attachments:
        for table in (table for table in attachment.tables if table.variable in variables):
            load = table.load.strip().removeprefix("import pandas as pd").strip()
            how = f": {load}" if len(load) <= _LONGEST_LOAD else f" from {attachment.name!r}."
            yield f"If your code has overwritten them in `{table.variable}`, load it again{how}"


def _on_opening(attachment: Attachment, step: Step, seen: Observations) -> Iterator[Anomaly]:
    tables = [table for table in attachment.tables if table.set_aside]
    read = {count.after for count in seen.row_counts if count.how in ("read", "slice")}
    aside = [cells for table in tables for cells in table.set_aside]
    is_handled = any(table.rows in read or table.load.strip() in step.code for table in tables)
    if not aside or is_handled or _filters_out(step.code, aside):
        return
    example = next((cells for cells in aside if cells.reason == "total"), aside[0])
    variables = listed([f"`{table.variable}`" for table in tables])
    naming = (at for at, each in enumerate(step.statements or ()) if attachment.name in each.text)
    yield Anomaly(
        statement=next(naming, None),
        kind="set_aside",
        text=f"The code opened {attachment.name} itself, which has rows that are not data, such "
        f"as {example.text[:60]!r}. Use {variables}, which is loaded without them.",
    )


def _filters_out(code: str, aside: list[SetAside]) -> bool:
    """Whether it tests its rows for the label of every total."""
    tested = [text.casefold() for text in _COMPARED_TEXT.findall(code)]
    totals = [cells.text.casefold() for cells in aside if cells.reason in ("total", "balance")]
    return bool(totals) and all(any(text in total for text in tested) for total in totals)
