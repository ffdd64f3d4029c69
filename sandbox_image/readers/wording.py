"""Puts a file's own text, and places in it, into sentences."""

from collections.abc import Iterable


def quoted(text: object, longest: int = 40) -> str:
    """Kept short, and on one line."""
    whole = str(text)
    return repr(whole if len(whole) <= longest else f"{whole[:longest]}…")


def listed(texts: Iterable[object], most: int = 4) -> str:
    items = list(texts)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + rest


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def joined(row: Iterable[str]) -> str:
    return " ".join(filter(None, row))


def figure(number: float) -> str:
    return f"{number:.12g}"


def address(row: int, column: int) -> str:
    """As a spreadsheet names a cell. Both are counted from 0."""
    letters, left = "", column + 1
    while left:
        left, letter = divmod(left - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"
