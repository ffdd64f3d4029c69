"""Writes the account of an answer: its tables and columns, and what became of their rows."""

from collections.abc import Iterator, Sequence

from interpreter.agent.checks.usage import TableUse
from interpreter.core.observations import RowCount, RowUse
from interpreter.core.results import Account
from interpreter.core.text import listed

_MOST_DETAILS = 12
_DETAILS = {
    "filter": "A filter kept {after:,} of {before:,} rows.",
    "slice": "{after:,} of {before:,} rows were picked by their place.",
    "top": "{after:,} of {before:,} rows were picked by their place.",
    "blanks": "Rows with blanks were dropped: {dropped:,} of {before:,}.",
    "duplicates": "Duplicates were dropped: {dropped:,} of {before:,} rows.",
    "merge": "A merge kept {after:,} of {before:,} rows.",
    "groups": "Rows with no {columns} are in no group: {dropped:,} of {before:,}.",
}


def account_of(uses: Sequence[TableUse]) -> Account | None:
    """None unless the code was watched."""
    uses = [use for use in uses if any(line.step.observations for line in use.lines)]
    summaries, details = [], dict[str, str]()
    for use in uses:
        if not use.is_certain:
            summaries.append(f"Used {use.file}.")
            continue
        title = f"{use.file} ({use.table.sheet})" if use.table.sheet else use.file
        columns = f"{listed(names)} from " if (names := use.columns()) else ""
        others = {name for other in uses for name in other.table.columns} - {*use.table.columns}
        summaries.append(f"Used {columns}{title}{_on_rows(use, others)}.")
        # What is done after a merge is done to both tables, and is said once.
        for detail in (_detail(step) for rows in use.rows for step in rows.steps):
            details.setdefault(detail, f"{title}: {detail}")
    if not summaries:
        return None
    summary = " ".join(dict.fromkeys(summaries))
    return Account(summary=summary, details=[*details.values()][:_MOST_DETAILS])


def _on_rows(use: TableUse, columns_of_others: set[str]) -> str:
    if not use.rows:
        is_read_anew = any(line.opens(use.file) for line in use.lines)  # perhaps with other rows
        return "" if is_read_anew else f": {_rows(use.table.rows)} in"
    *earlier, last = use.rows
    blanks = {name: count for rows in use.rows for name, count in rows.blanks.items()}
    parts = list(_on_blanks({n: c for n, c in blanks.items() if c and n not in columns_of_others}))
    is_exact = last.is_exact and use.is_followed_to_the_end
    if last.left_out:
        parts.insert(0, _on_left_out(last, earlier, is_exact))
    elif is_exact and not (parts or any(rows.left_out for rows in earlier)):
        parts.append("none left out")
    return ", ".join([f": {_rows(last.rows)} in", *parts])


def _on_left_out(last: RowUse, earlier: list[RowUse], is_exact: bool) -> str:
    differs = any(rows.gave_figures and rows.left_out != last.left_out for rows in earlier)
    of_some = " of some figures" * (last.is_used_more_widely or differs)
    return f"{'at least ' * (not is_exact)}{last.left_out:,} left out{of_some}"


def _on_blanks(counts: dict[str, int]) -> Iterator[str]:
    if len(counts) > 2:
        yield f"blanks skipped in {listed([name or 'a calculation' for name in counts])}"
        return
    for name, count in counts.items():
        yield f"{count:,} skipped for a blank{f' in {name}' * bool(name)}"


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


def _detail(step: RowCount) -> str:
    more = {"columns": listed(step.columns) or "key", "dropped": step.before - step.after}
    text = _DETAILS[step.how].format(**dict(step) | more)
    return text + f" It repeated them, which gave {step.repeated_to:,}." * bool(step.repeated_to)
