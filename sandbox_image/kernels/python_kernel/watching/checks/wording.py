"""Puts columns and their values into a sentence."""

from collections.abc import Iterable

_LONGEST = 40


def column(name: object) -> str:
    return f"`{_shortened(name)}`"


def in_column(name: object) -> str:
    """Nothing for a column that has only a number."""
    return f" in {column(name)}" if isinstance(name, str) else ""


def value(cell: object) -> str:
    if isinstance(cell, tuple):
        return f"({values(cell)})"
    return repr(_shortened(cell)) if isinstance(cell, str) else _shortened(cell)


def values(cells: Iterable[object]) -> str:
    return ", ".join(map(value, cells))


def plain(cell: object) -> str:
    """The same for values that differ only in case, spaces, punctuation or type."""
    text = str(cell).removesuffix(".0").casefold()
    return "".join(filter(str.isalnum, text)) if isinstance(cell, str) else text


def _shortened(cell: object) -> str:
    text = str(cell)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
