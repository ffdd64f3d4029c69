"""Shortens what is too long to be read."""

from collections.abc import Sequence

_MOST_LISTED = 6


def shorten(text: str, longest: int) -> str:
    """Keep its start and its end."""
    if len(text) <= longest:
        return text
    kept = longest // 2
    return f"{text[:kept]}\n[... {len(text) - 2 * kept:,} characters left out ...]\n{text[-kept:]}"


def listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(item[:120] for item in items[:_MOST_LISTED]) + more


def quoted(names: Sequence[str]) -> str:
    return listed([repr(name[:80]) for name in names])
