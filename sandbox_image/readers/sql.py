"""Writes a file's own text into SQL."""


def name(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def path(file: str) -> str:
    """DuckDB would take some characters for wildcards."""
    return literal("".join(f"[{each}]" if each in "*?[" else each for each in file))
