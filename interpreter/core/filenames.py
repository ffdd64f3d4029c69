"""Which names may pass between the work folder and this machine."""

import itertools
import re
import unicodedata
from collections.abc import Callable

LONGEST_BYTES = 255

# Control characters, those that reverse the text around them, broken ones, and Windows's slash.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\\]")


def for_attachment(name: str) -> str:
    """As a model would type it: macOS stores an accent apart from its letter."""
    return _UNSAFE.sub("_", unicodedata.normalize("NFC", name))


def is_inside(name: str) -> bool:
    """Whether it is a plain relative path, which stays in its folder on every system."""
    parts = name.split("/")
    return not (_UNSAFE.search(name) or name[1:2] == ":" or {"", ".", ".."} & {*parts})


def is_hidden(name: str) -> bool:
    """Saved into a project or a home folder, such a file could configure some program."""
    return any(part.startswith(".") or part == "__pycache__" for part in name.split("/"))


def first_free(name: str, is_taken: Callable[[str], bool]) -> str:
    """The name itself, or else `name (2).csv` and so on."""
    numbered = (_numbered(name, number) for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if not is_taken(each))


def _numbered(path: str, number: int) -> str:
    folder, slash, name = path.rpartition("/")
    split = name.partition if name.endswith(".plotly.json") else name.rpartition
    stem, dot, ending = split(".")
    tail = f" ({number}){dot}{ending}"
    if not stem or len(tail.encode()) >= LONGEST_BYTES:
        stem, tail = name, f" ({number})"
    stem = stem.encode()[: LONGEST_BYTES - len(tail.encode())].decode(errors="ignore")
    return folder + slash + stem + tail


def names_file(code: str, name: str) -> bool:
    """As opposed to another whose name ends in it."""
    return name in code and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.])", code))
