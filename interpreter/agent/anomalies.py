"""Words what was noticed about a block, first for the model and then for the user."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interpreter.core.cards import Attachment, SetAside, TableCard, tables_of
from interpreter.core.filenames import names_file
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
        "Ask again with the value as it is spelt there.",
    ),
    "empty": _Remedy(
        "Correct the filter.", "Look at the filter in the code, and say which rows you mean."
    ),
    "no_group": _Remedy(
        "If they should count, group with dropna=False.",
        "If they should count, ask for them as a group of their own.",
    ),
    "dropped": _Remedy(
        "Give dropna the columns that you need, as `subset`.",
        "If those rows should count, ask again and say so.",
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
    "covered": _Remedy(
        "Group the rows first, so that each label has one value, and chart that.",
        "Ask for the chart again, with one total or average for each label.",
    ),
    "set_aside": _Remedy("Use that.", "Ask again, and say that this table is to be used."),
    "one_file": _Remedy(
        "Use that, unless only this file is meant.", "If you meant them all, ask again and say so."
    ),
}
_DAMAGING = "lost", "misread", "dropped", "set_aside"
_UNLABELLED_ROWS = "hidden", "misaligned"
_MOST_TOLD = 3
_LONGEST_LOAD = 200
_READ_BY_PANDAS = re.compile(r"\b(?:pd|pandas)\.read_")
_IGNORES_CASE = re.compile(r"lower|upper|casefold|ilike|case=False", re.IGNORECASE)
_COMPARED_TEXT = re.compile(
    r"""(?:[=!]=|<>|\b(?:i?like|in)\b|(?:contains|with|isin|includes|ne|eq)\()[\s(\[\\]*"""
    r"""['"][%^]?(\w[\w ]{1,40})""",
    re.IGNORECASE,
)


def anomalies_of(step: Step, attachments: Sequence[Attachment], code: str = "") -> list[Anomaly]:
    """`code` is what else has run with it, and may have left a file's totals out."""
    seen = step.observations or Observations()
    files = (each for card in attachments if seen.opened for each in card.by_file())
    opened = (each for each in files if each.name in seen.opened and not each.text)
    code = f"{step.code}\n{code}"
    raw = [found for each in opened for found in _on_opening(each, step, code)]
    raw += _on_the_first_file(tables_of(attachments), seen, code)
    explained = any(anomaly.kind == "no_match" for anomaly in seen.anomalies)
    return raw + [each for each in seen.anomalies if not (explained and each.kind == "empty")]


def for_model(step: Step, attachments: Sequence[Attachment]) -> list[str]:
    mended = step.observations.mended if step.observations else {}
    anomalies = [each for each in anomalies_of(step, attachments) if each.text not in mended]
    anomalies = anomalies[:_MOST_TOLD]
    told = [f"{anomaly.text} {_REMEDIES[anomaly.kind].for_model}" for anomaly in anomalies]
    damaged = {each.statement for each in anomalies if each.kind in _DAMAGING}
    statements = [each for at, each in enumerate(step.statements or ()) if at in damaged]
    overwritten = {name for each in statements for name in (*each.alters, *each.binds)}
    return [*dict.fromkeys(told), *_how_to_load_again(overwritten, attachments)]


def for_user(anomaly: Anomaly) -> str:
    return f"{anomaly.text} {_REMEDIES[anomaly.kind].for_user}"


def _how_to_load_again(variables: set[str], attachments: Sequence[Attachment]) -> Iterator[str]:
    for attachment in attachments:
        for table in (table for table in attachment.frames if table.variable in variables):
            how = _loading_of(table, attachment.name)
            yield f"If your code has overwritten `{table.variable}`, load it again{how}"


def _loading_of(table: TableCard, file: str) -> str:
    load = table.load.removeprefix("import pandas as pd").strip()
    if len(load) <= _LONGEST_LOAD:
        return f": {load}"
    if (
        table.files
        or table.is_in_doubt
        or not (reader := re.search(r"pd\.read_(?:csv|excel)", load))
    ):
        return f" from {file!r}."
    # The model's plain call gives the table as it was attached.
    sheet = f", sheet_name={table.sheet!r}" if table.sheet else ""
    return f": {table.variable} = {reader[0]}({file!r}{sheet})"


def _on_opening(attachment: Attachment, step: Step, code: str) -> Iterator[Anomaly]:
    name, tables = attachment.name, [table for table in attachment.tables if table.set_aside]
    aside = [cells for table in tables for cells in table.set_aside]
    if not aside or _filters_out(code, aside) or _has_the_right_rows(step, attachment):
        return
    # Its text is not quoted, since the warning is exported and the code may never have shown it.
    example = next((cells for cells in aside if cells.reason == "total"), aside[0])
    what = example.reason + " row" * (example.reason in _UNLABELLED_ROWS)
    variables = listed([f"`{table.variable}`" for table in tables])
    naming = (at for at, each in enumerate(step.statements or ()) if names_file(each.text, name))
    yield Anomaly(
        statement=next(naming, None),
        kind="set_aside",
        text=f"The code opened {name} itself, so it may count rows that are not data, such as "
        f"the {what} in {example.cells}. They are left out of {variables}, which is loaded "
        "already.",
    )


def _on_the_first_file(tables: list[TableCard], seen: Observations, code: str) -> Iterator[Anomaly]:
    """A model writes `df` unasked, and that is only the file that was attached first."""
    used = {rows.name for rows in seen.tables}
    for table in (table for table in tables if "df" in used and "df" in table.parts.values()):
        others = {table.variable, *table.parts.values(), *table.files} - {"df"}
        if not (used & others or others.intersection(re.findall(r"\w+", code))):
            file = next(name for name, variable in table.parts.items() if variable == "df")
            said = f"The rows of all {len(table.parts)} files are in `{table.variable}`."
            yield Anomaly(statement=None, kind="one_file", text=f"`df` has only {file}. {said}")


def _has_the_right_rows(step: Step, attachment: Attachment) -> bool:
    name, seen = attachment.name, step.observations or Observations()
    if name in step.result.read_as_attached:
        return step.code.count(name) <= len(_READ_BY_PANDAS.findall(step.code))
    own = (rows for rows in seen.tables if rows.name == name and rows.lacks_only_the_end)
    kept = (rows.rows - rows.left_out for rows in own)
    counts = {seen.rows_read.get(name), *kept}
    return any(each.rows in counts or each.load.strip() in step.code for each in attachment.tables)


def _filters_out(code: str, aside: list[SetAside]) -> bool:
    """Whether it tests its rows for the label of every total. Other rows have none to go by."""
    if any(cells.reason in _UNLABELLED_ROWS for cells in aside):
        return False
    fold = str.casefold if _IGNORES_CASE.search(code) else str
    tested = [fold(text) for text in _COMPARED_TEXT.findall(code)]
    totals = [fold(cells.text) for cells in aside if cells.reason in ("total", "balance")]
    return bool(totals) and all(any(text in total for text in tested) for total in totals)
