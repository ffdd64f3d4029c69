"""Cuts streamed text at its line ends."""

import re


def line_pieces(text: str) -> list[str]:
    """Each keeps its newline. Unlike in `str.splitlines`, no other character ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
