"""What the user and the model are told about a file."""

from collections.abc import Iterable

_MOST_NOTES = 40


class UnreadableError(Exception):
    """Its message names the cause and the remedy."""


class Notes:
    def __init__(self) -> None:
        self.all: list[str] = []
        self.warnings: list[str] = []

    def add(self, text: str) -> None:
        """Something that was done, and is sure to be right."""
        if len(self.all) < _MOST_NOTES:
            self.all.append(text)

    def warn(self, text: str) -> None:
        """Something that was assumed, or that may make an answer wrong."""
        if len(self.warnings) < _MOST_NOTES:
            self.all.append(text)
            self.warnings.append(text)

    def take_over(self, other: "Notes", prefix: str = "") -> None:
        for text in other.all:
            (self.warn if text in other.warnings else self.add)(prefix + text)


def quoted(text: object, longest: int = 40) -> str:
    """A file's own text, kept short and on one line."""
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
