"""Decodes, splits, shortens and words text."""

import io
import json
import re
import unicodedata
from collections.abc import Sequence

from rich import filesize

_MOST_LISTED = 6
_GAP = "\n[... {:,} characters left out ...]\n"  # as the runner words it


def decode_text(data: bytes) -> str:
    """UTF-8, or UTF-16 as Windows PowerShell writes it."""
    return data.decode(json.detect_encoding(data))


def encodable(text: str) -> str:
    """Spell out broken characters, which neither UTF-8 nor JSON can hold."""
    return text.encode(errors="backslashreplace").decode()


def folded(text: str) -> str:
    """For a search, to which neither case matters nor the way in which a letter is encoded."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def line_pieces(text: str) -> list[str]:
    """Each keeps its newline. Unlike in `str.splitlines`, no other character ends one."""
    return io.StringIO(text).readlines()


def shorten(text: str, longest: int, cut_before: int = 0) -> str:
    """Keep its start and its end. `cut_before` characters are missing from its middle already."""
    if len(text) <= longest:
        return text
    kept = longest // 2
    whole = len(text) + (cut_before and cut_before - len(_GAP.format(cut_before)))
    return text[:kept] + _GAP.format(whole - 2 * kept) + text[-kept:]


def listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(item[:120] for item in items[:_MOST_LISTED]) + more


def quoted(names: Sequence[str]) -> str:
    return listed([repr(name[:80]) for name in names])


def readable_size(size: int) -> str:
    return filesize.decimal(size).replace(".0 ", " ")


def fenced(code: str, tag: str) -> str:
    marks = "`" * max([3, *(len(run) + 1 for run in re.findall("^ *(`+)", code, re.MULTILINE))])
    return f"{marks}{tag}\n{code}\n{marks}"
