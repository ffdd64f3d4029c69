"""Why a file cannot be read. Any other exception from a reader is a fault of ours."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .plan import Choice
from .wording import quoted

PROTECTED = "It is protected by a password. Save a copy without one, and attach that."

MOST_COLUMNS = 50_000
MOST_CELLS = 200_000_000
MOST_TABLES = 1_000
LARGEST_UNPACKED_BYTES = 512_000_000


class UnreadableError(Exception):
    """Its message names the cause and the remedy."""

    def __init__(self, cause: str, choices: Iterable[Choice] = ()) -> None:
        super().__init__(cause)
        self.choices = list(choices)


@contextmanager
def blaming_the_file() -> Iterator[None]:
    """Put this around a library's parser only. Each has its own errors for a bad file."""
    try:
        yield
    except (MemoryError, UnreadableError):
        raise
    except Exception as error:  # noqa: BLE001
        said = quoted(str(error).strip() or type(error).__name__, 150)
        raise UnreadableError(
            f"It is damaged, or not what its name says ({said}). Save or export it again."
        ) from None


def check_size(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise UnreadableError(
            f"It has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Check that its rows are on separate lines, or split it."
        )
    if rows * columns > MOST_CELLS:
        raise UnreadableError(
            f"It spans {rows:,} rows and {columns:,} columns, and the limit is {MOST_CELLS:,} "
            "cells. Delete stray cells far from the table, or split it."
        )


def check_unpacked_size(size: int) -> None:
    if size > LARGEST_UNPACKED_BYTES:
        raise UnreadableError(
            f"Unpacked, it has more than {LARGEST_UNPACKED_BYTES // 10**6} MB, which is the limit. "
            "Split it, or give the sandbox disk space with the setting `scratch`, such as 20g."
        )


def check_table_count(count: int) -> None:
    if count > MOST_TABLES:
        raise UnreadableError(
            f"It has more than {MOST_TABLES:,} sheets or tables, which is the limit. Split it."
        )
