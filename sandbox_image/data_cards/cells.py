"""What a single cell looks like."""

from . import dates, numerals

NEVER_TEXT = {"", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "<NA>", "\\N"}
"""These mean "no value" in any column."""
ERRORS = {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
NO_NUMBER = NEVER_TEXT | ERRORS | {"NA", "na", "N.A.", "n.a.", "None", "none", "NaT", "NAN"}
"""These mean it among numbers or dates. Elsewhere, NA may be Namibia."""
NO_NUMBER |= {"-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", ".", "..", "...", ":"}


def kind(text: str) -> str | None:
    """`number`, `date`, or None for text and blanks."""
    text = text.strip()
    if numerals.parse(text):
        return "number"
    return "date" if dates.looks_like_one(text) else None


def is_label(text: str) -> bool:
    return text.strip() not in NO_NUMBER and not kind(text)
