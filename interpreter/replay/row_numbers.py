"""Tells whether code that picks a file's rows by number would pick the wrong ones in a new file."""

import re
from collections.abc import Mapping

from interpreter.chats.notebook import code_lines
from interpreter.core.cards import TableCard

_SKIPPED = re.compile(r"skiprows = (\[ [^\]]* \])")
_PICKED = re.compile(r"\. loc \[ (?:\d+ : \d+ ,|\[ [^\]]* \])|\. drop \( index = [^)]*\)")


def are_skipped(load: str) -> bool:
    return bool(_SKIPPED.search(code_lines.key(load)))


def without(load: str) -> str:
    """The same for loading code that differs only in the rows that it picks."""
    return _PICKED.sub("", code_lines.key(load))


def picked(load: str, but: str = "") -> set[str]:
    """The pieces with which it takes rows from a file's raw cells, unless `but` has them too."""
    return {*_PICKED.findall(code_lines.key(load))} - {*_PICKED.findall(code_lines.key(but))}


def above_the_total(load: str) -> int | None:
    """The length of a table, if its loading code skips a row after the header."""
    skipped = _numbers("".join(_SKIPPED.findall(code_lines.key(load))))
    return max(skipped) - len(skipped) if _past_the_title(skipped) else None


def misfit(options: Mapping[str, str], old_length: int | None, new: TableCard) -> bool:
    """`options` are those of a call that reads the file. Skipping a title is allowed."""
    if options.get("nrows") == str(old_length) and new.rows != old_length:
        return True
    is_a_list = re.fullmatch(r"[\[({][\d, ]+[\])}]", said := options.get("skiprows", ""))
    skipped = _past_the_title(_numbers(said)) if is_a_list else set()
    if not (skipped and (table := _rows(new.cells))):
        return False
    aside = [(_rows(each.cells), each.reason) for each in new.set_aside]
    loses_a_row = any(n in table and not any(n in rows for rows, _ in aside) for n in skipped)
    totals = {rows.start for rows, reason in aside if reason in ("total", "balance")}
    return loses_a_row or (max(skipped) >= table.stop and not totals <= skipped)


def _past_the_title(rows: set[int]) -> set[int]:
    return {row for at, row in enumerate(sorted(rows)) if row != at}


def _numbers(text: str) -> set[int]:
    return {*map(int, re.findall(r"[0-9]{1,9}", text))}


def _rows(cells: str) -> range:
    """Those of a range such as A3:D40, from 0."""
    ends = _numbers(cells)
    return range(min(ends) - 1, max(ends)) if ends else range(0)
