"""What a sheet says besides its values."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field

from ..tables.sheet import Area, Sheet

_PADDED = re.compile(r"0(\\?[- ]?0)+")
_REFERENCE = re.compile(r"(?<![\w.])\$?([A-Z]{1,3})\$?(\d+)(?![\w(])")
_SUM = re.compile(r"(?:SUM\(|SUBTOTAL\((?:10)?9[,;]|ROUND\(|[-+,;:() \d])*")
_OTHER_SUMMARY = re.compile(
    r"[\w.]+\((?:\d+[,;])?:"
)  # a function of a range, once its ends are gone


@dataclass
class Markings:
    height: int = 0
    width: int = 0
    filled: int = 0
    cells_by_openpyxl: bool = False
    """Whether that library can read the sheet."""
    merged: list[Area] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    """Not those of an outline that is folded up, since they still count."""
    defined_tables: dict[str, Area] = field(default_factory=dict)
    summaries: dict[int, dict[int, bool]] = field(default_factory=lambda: defaultdict(dict))
    unknown: list[tuple[int, int]] = field(default_factory=list)
    zero_padding: dict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    currencies: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))

    def on(self, sheet: Sheet) -> Sheet:
        sheet.merged, sheet.hidden_rows = self.merged, self.hidden_rows
        sheet.defined_tables, sheet.summaries = self.defined_tables, self.summaries
        sheet.unknown, sheet.zero_padding = self.unknown, self.zero_padding
        sheet.currencies = self.currencies
        return sheet


def place_of(reference: str) -> tuple[int, int]:
    """The row and column of a cell such as B7."""
    letters, column = reference.rstrip("0123456789"), 0
    for letter in letters.replace("$", ""):
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1


def area_of(reference: str) -> Area:
    first, _, last = reference.partition(":")
    return Area(*place_of(first), *place_of(last or first))


def zeros_in(number_format: str) -> int:
    return number_format.count("0") if _PADDED.fullmatch(number_format) else 0


def currency_in(number_format: str) -> str:
    """It may be written as [$€-407], where the dollar is only syntax."""
    if named := re.search(r"\[\$([^-\]]+)", number_format):
        return named[1]
    rest = re.sub(r"\[.*?\]", "", number_format)
    return next((sign for sign in rest if unicodedata.category(sign) == "Sc"), "")


def as_a_summary(formula: str, column: int) -> bool | None:
    """True if it adds up cells of its own column, and False if it sums them up in another way."""
    if "!" in formula:
        return None
    if re.fullmatch(r"SUBTOTAL\(\d+,\w*\[[^@]*\]\)", formula):  # below a defined table
        return formula.startswith(("SUBTOTAL(9,", "SUBTOTAL(109,"))
    places = [place_of(letters + digits) for letters, digits in _REFERENCE.findall(formula)]
    if not places or any(other != column for _, other in places):
        return None
    rest = _REFERENCE.sub("", formula)
    if _SUM.fullmatch(rest) and (len(places) > 1 or "SU" in rest):
        return True
    is_a_ratio = len(places) > 1 and "/" in rest
    return False if is_a_ratio or _OTHER_SUMMARY.match(rest) else None
