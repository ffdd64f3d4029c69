"""Numbers as people write them: 1.234,5 or $1,234.50 or (12) or 7 %."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_MINUSES = "\N{MINUS SIGN}\N{EN DASH}-"
_GROUPERS = f"{_SPACES}'\N{RIGHT SINGLE QUOTATION MARK}"
CURRENCY = (
    r"[A-Z]{0,2}[$€£¥￥₹₽₩₪₫฿₺₴₦₱]|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK"
    r"|PLN|CZK|HUF|RUB|KRW|ZAR|TRY|SGD|HKD|kr\.?|zł|Kč|Ft|Rs\.?|Fr\.|руб\.?|円|元|원"
)
UNITS = "kg|g|mg|t|lbs?|oz|km|m|cm|mm|mi|ft|l|L|ml|kWh|kW|°C|°F|h|min|ms|s|pcs|m²|km/h"
_NUMERAL = re.compile(
    rf"(?P<open>\()?(?P<sign>[+{_MINUSES}])? ?(?P<before>{CURRENCY})?[{_SPACES}]*"
    rf"(?P<inner>[({_MINUSES}])?"
    rf"(?P<digits>[0-9][0-9.,{_GROUPERS}]*(?<=[0-9.])|[.,][0-9]+)(?P<power>[eE][+-]?[0-9]+)?"
    rf"(?P<trailing>-)?[{_SPACES}]*(?P<after>{CURRENCY}|%|(?<=[{_SPACES}])(?:{UNITS}))?"
    rf"(?P<close>\))?"
)
_DIGITS = {
    decimal: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{other}{_GROUPERS}])"
        rf"(?:(?:[0-9]{{3}}(?P=group))*|(?:[0-9]{{2}},)+)[0-9]{{3}})(?:[{decimal}][0-9]*)?"
    )
    for decimal, other in (".,", ",.")
}
_ACCOUNTANTS_ZERO = re.compile(rf"({CURRENCY}) *-|- *({CURRENCY})")
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_NINES = str.maketrans("12345678", "99999999")
# Leading zeros, a phone number's plus, or more digits than a float holds.
IDENTIFIER = r"0[0-9]+|\+[0-9]{7,}|[0-9]{16,}"
# An IP address, and such codes as 2E3.
_CODES = (r"((25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])\.){3}[0-9]{1,3}", "[0-9]+[eE][0-9]+")


class Numeral(NamedTuple):
    decimals: str
    """The decimal marks with which it can be read: one, or both."""
    marks: frozenset[str] = frozenset()
    unit: str = ""
    oddly_negative: bool = False
    has_power: bool = False
    is_a_dash: bool = False


def parse(text: str) -> Numeral | None:
    if _INFINITY.fullmatch(text):
        return Numeral(".,", has_power=True)
    if zero := _ACCOUNTANTS_ZERO.fullmatch(text):
        return Numeral(".,", frozenset(text) & {" "}, zero[1] or zero[2], is_a_dash=True)
    found = _NUMERAL.fullmatch(text) if len(text) < 60 else None
    if not found or (found["before"] and found["after"]):
        return None
    signs = [sign for sign in found.group("open", "sign", "inner", "trailing") if sign]
    if len(signs) > 1 or ("(" in signs) != bool(found["close"]):
        return None
    decimals = "".join(mark for mark in ".," if _DIGITS[mark].fullmatch(found["digits"]))
    if not decimals:
        return None
    unit = found["before"] or found["after"] or ""
    marks = frozenset(re.sub(f"[0-9eE+({_MINUSES}]", "", text.replace(unit, "")))
    odd = bool(found["trailing"] or {*signs} - {"-", "+"})
    return Numeral(decimals, marks, unit, odd, bool(found["power"]))


@dataclass
class Style:
    """How a column's numbers are written."""

    decimals: set[str] = field(default_factory=lambda: {".", ","})
    marks: set[str] = field(default_factory=set)
    units: set[str] = field(default_factory=set)
    oddly_negative: bool = False
    has_dashes: bool = False
    is_wide: bool = False
    """Whether it has the full-width digits of East Asian keyboards."""

    @property
    def is_ambiguous(self) -> bool:
        return len(self.decimals) == 2 and bool(self.marks & {".", ","})

    @property
    def is_plain(self) -> bool:
        """Whether pandas can read them, given `decimal` and `thousands`."""
        return not (self.units or self.oddly_negative or self.is_wide or self.marks - {".", ","})

    def replacements(self, decimal: str) -> list[tuple[str, str]]:
        """Regular expressions that leave what `pd.to_numeric` reads."""
        litter = [*sorted(self.units), *sorted(self.marks - {decimal})]
        escaped = "|".join(re.sub(r"([$.)])", r"\\\1", each) for each in litter)
        return [
            *([(escaped, "")] if litter else []),
            *([(f"^(.*)[({_MINUSES}](.*)$", r"-\1\2")] if self.oddly_negative else []),
            *([("^-$", "0")] if self.has_dashes else []),
            *([(",", ".")] if decimal == "," and "," in self.marks else []),
        ]


def style_of(texts: Iterable[str]) -> Style | None:
    """None unless they are all numbers, written in one way."""
    style, powers, bare = Style(), False, False
    for shape in shapes(texts):
        narrow = unicodedata.normalize("NFKC", shape) if re.search("[０-９]", shape) else shape
        if not (numeral := parse(narrow)):
            return None
        style.decimals &= {*numeral.decimals}
        style.marks |= numeral.marks
        style.units |= {numeral.unit} - {""}
        style.oddly_negative |= numeral.oddly_negative
        style.has_dashes |= numeral.is_a_dash
        style.is_wide |= narrow != shape
        powers |= numeral.has_power
        bare |= not numeral.unit and "9" in shape
    mixed = len(style.units) > 1 or (bare and "%" in style.units) or not style.decimals
    return None if mixed or (powers and style.oddly_negative) else style


def are_codes(name: object, texts: Any) -> bool:
    """Whether values that could be read as numbers would lose something by it."""
    if texts.str.fullmatch(IDENTIFIER).any() or re.search(r"(?i)\bversion$", str(name)):
        return True
    is_padded_unevenly = texts.str.match("0[0-9]").any() and texts.str.len().nunique() > 1
    return bool(is_padded_unevenly or any(texts.str.fullmatch(code).all() for code in _CODES))


def shapes(texts: Iterable[str]) -> set[str]:
    """A million numbers have only a few shapes, which are quicker to parse."""
    return set("\0".join(texts).translate(_NINES).split("\0"))
