"""Writes the account of an answer: its tables and columns, and what became of their rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from interpreter.agent.checks.usage import TableUse
from interpreter.core.observations import RowCount
from interpreter.core.results import Account
from interpreter.core.text import listed

_MOST_DETAILS = 12
_DETAILS = {
    "filter": "A filter kept {after:,} of {before:,} rows.",
    "blanks": "Rows with blanks were dropped: {left_out:,} of {before:,}.",
    "duplicates": "Duplicates were dropped: {left_out:,} of {before:,} rows.",
    "merge": "A merge turned {before:,} rows into {after:,}, and left out {left_out:,}.",
    "lookup": "A merge found a match for {after:,} of {before:,} rows.",
    "groups": "Rows with no {columns} are in no group: {left_out:,} of {before:,}.",
    "figure": "Blanks in {columns} were skipped: {left_out:,} of {before:,} rows.",
}


class _Rows(NamedTuple):
    """Some of a table's rows, as the code had them at one point."""

    kept: int
    left_out: int


def account_of(uses: Sequence[TableUse]) -> Account | None:
    """None unless the code was watched."""
    uses = [use for use in uses if any(line.step.observations for line in use.lines)]
    summaries, details = [], list[str]()
    for use in uses:
        counts, ends = _follow(use)
        title = f"{use.file} ({use.table.sheet})" if use.table.sheet else use.file
        columns = f"{listed(names)} from " if (names := use.columns) else ""
        summaries.append(f"Used {columns}{title}{_on_rows(use, ends)}.")
        details += (f"{title}: {detail}" for detail in _details(counts))
    if not summaries:
        return None
    return Account(summary=" ".join(summaries), details=[*dict.fromkeys(details)][:_MOST_DETAILS])


def _follow(use: TableUse) -> tuple[list[RowCount], set[_Rows]]:
    """An operation is taken to work on the latest rows of which there are as many as it took."""
    known, ends, counts = {use.table.rows: _Rows(use.table.rows, 0)}, set[_Rows](), []
    for line in use.lines:
        for count in (each for each in line.observations.row_counts if each.statement == line.at):
            if count.how not in _DETAILS or not (source := known.get(count.before)):
                continue
            counts.append(count)
            rows = _Rows(count.after, source.left_out + count.left_out)
            ends = (ends - {source}) | {rows}
            if count.how == "lookup":  # what follows is about the other table's rows
                return counts, ends
            known[count.after] = rows
    return counts, ends


def _on_rows(use: TableUse, ends: set[_Rows]) -> str:
    if any(line.opens(use.file) for line in use.lines) and not ends:
        return ""  # it was read another way, so its rows may be other ones
    rows, text = use.table.rows, f": {use.table.rows:,} row{'s' * (use.table.rows != 1)} in"
    if not ends:
        return text
    left_out = {min(end.left_out, rows) for end in ends}
    text += f", {'up to ' * (len(left_out) > 1)}{f'{max(left_out):,}' if any(left_out) else 'none'}"
    most = max(end.kept for end in ends)
    return f"{text} left out" + f", {most:,} after a merge" * (most > rows)


def _details(counts: list[RowCount]) -> Iterator[str]:
    for count in (each for each in counts if each.left_out or each.after != each.before):
        fields = dict(count) | {"columns": listed(count.columns) or "key"}
        yield _DETAILS[count.how].format(**fields)
