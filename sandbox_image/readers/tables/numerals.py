"""Numbers as people write them: 1.234,5 or $1,234.50 or (12) or 7 % or 45.00 DR."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from .vocabulary import vocabulary

_SPACES = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_MINUSES = "\N{MINUS SIGN}\N{EN DASH}△▲-"
_GROUPERS = f"{_SPACES}'\N{RIGHT SINGLE QUOTATION MARK}"
UNITS = "kg|g|mg|t|lbs?|oz|km|m|cm|mm|mi|ft|l|L|ml|kWh|kW|°C|°F|h|min|ms|s|pcs|m²|km/h"
_SPOKEN_CURRENCIES = {"RMB", "Fr", "руб", "円", "元", "원"}  # they are no country's official sign
_WORD = rf"[^\d.,()+{_GROUPERS}{_MINUSES}]{{1,5}}?(?:(?<=[^\W\d])\.)?"
_NUMERAL = re.compile(
    rf"(?P<open>\()?(?P<sign>[+{_MINUSES}])? ?(?P<before>{_WORD})?(?P<gap>[{_SPACES}]*)"
    rf"(?P<inner>[({_MINUSES}])?"
    rf"(?P<digits>[0-9][0-9.,{_GROUPERS}]*(?<=[0-9.])|[.,][0-9]+)(?P<power>[eE][+-]?[0-9]+)?"
    rf"(?P<trailing>-)?(?P<space>[{_SPACES}]*)(?P<after>{_WORD})??"
    rf"(?P<close>\))?(?P<side> ?(?:CR|DR|Cr|Dr)\.?)?"
)
_DIGITS = {
    decimal: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{other}{_GROUPERS}])"
        rf"(?:(?:[0-9]{{3}}(?P=group))*|(?:[0-9]{{2}},)+)[0-9]{{3}})(?:[{decimal}][0-9]*)?"
    )
    for decimal, other in (".,", ",.")
}
_ACCOUNTANTS_ZERO = re.compile(rf"({_WORD}) *-|- *({_WORD})")
_NO_CENTS = "[.,:][-–—]+$"  # as in 1200.-
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
PLAIN = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
"""Every library reads these alike."""


class Numeral(NamedTuple):
    decimals: str
    """The decimal marks with which it can be read: one, or both."""
    marks: frozenset[str] = frozenset()
    unit: str = ""
    is_oddly_signed: bool = False
    has_power: bool = False
    is_a_dash: bool = False
    side: str = ""
    """A bank's mark of a debit or a credit."""
    is_faint: bool = False
    """Whether it may as well be a code, as Rp800 or R 12."""
    is_wide: bool = False
    has_a_dash_for_cents: bool = False


@lru_cache(1 << 16)
def parse(text: str) -> Numeral | None:
    if re.search("[０-９]", text):
        narrow = parse(unicodedata.normalize("NFKC", text))
        return narrow and narrow._replace(is_wide=True)
    if (whole := re.sub(_NO_CENTS, "", text)) != text and (numeral := parse(whole)):
        return numeral._replace(has_a_dash_for_cents=True)
    if _INFINITY.fullmatch(text):
        return Numeral(".,", has_power=True)
    if (zero := _ACCOUNTANTS_ZERO.fullmatch(text)) and _has_a_sign(unit := zero[1] or zero[2]):
        return Numeral(".,", frozenset(text) & {" "}, unit, is_a_dash=True)
    found = _NUMERAL.fullmatch(text) if len(text) < 60 else None
    if not found or (found["before"] and found["after"]):
        return None
    signs = [sign for sign in found.group("open", "sign", "inner", "trailing", "side") if sign]
    decimals = "".join(mark for mark in ".," if _DIGITS[mark].fullmatch(found["digits"]))
    if len(signs) > 1 or ("(" in signs) != bool(found["close"]) or not decimals:
        return None
    unit, side = found["before"] or found["after"] or "", found["side"] or ""
    if (is_faint := _is_faint(unit, found)) is None:
        return None
    bare = text.removesuffix(side).replace(unit, "")
    marks = frozenset(re.sub(f"[0-9eE+({_MINUSES}]", "", bare))
    odd = bool(found["trailing"] or {*signs} - {"-"})
    return Numeral(decimals, marks, unit, odd, bool(found["power"]), False, side, is_faint)


def is_currency(unit: str) -> bool:
    word = unit.rstrip(".")
    return _has_a_sign(word) or word in _SPOKEN_CURRENCIES or word in vocabulary().currencies


def _has_a_sign(unit: str) -> bool:
    signs = re.sub("[A-Z]", "", unit)
    return len(signs) == 1 and unicodedata.category(signs) == "Sc"


def _is_faint(unit: str, found: re.Match[str]) -> bool | None:
    """None if that is no unit."""
    is_measured = found["after"] and (unit == "%" or (found["space"] and re.fullmatch(UNITS, unit)))
    if not unit or is_measured or _has_a_sign(unit):
        return False
    is_spaced = bool(found["gap"] if found["before"] else found["space"])
    is_a_letter = len(unit.rstrip(".")) == 1
    # A sign that was decoded wrongly, as £ may be, is a foreign letter.
    is_garbled = is_a_letter and found["before"] and not unit.isascii() and unit.isalpha()
    if not (is_garbled or is_currency(unit)) or (is_a_letter and unit.isascii() and not is_spaced):
        return None
    has_cents = re.search(r"[.,]\d\d", found["digits"])
    return not (has_cents or unit in _SPOKEN_CURRENCIES or (is_spaced and not is_a_letter))


class Style:
    """How a column's numbers are written."""

    def __init__(self, shapes: Iterable[str]) -> None:
        """Those that are no numbers do not count."""
        self.numerals = {numeral for shape in shapes if (numeral := parse(shape.strip()))}
        self.decimals = {".", ","}.intersection(*(each.decimals for each in self.numerals))
        self.marks = {mark for each in self.numerals for mark in each.marks}
        self.units = {each.unit for each in self.numerals} - {""}
        self.sides = {each.side for each in self.numerals} - {""}
        self.is_wide = any(each.is_wide for each in self.numerals)

    @property
    def is_ambiguous(self) -> bool:
        return len(self.decimals) == 2 and bool(self.marks & {".", ","})

    @property
    def is_uniform(self) -> bool:
        some_lack_it = "%" in self.units and not all(each.unit for each in self.numerals)
        are_faint = all(each.is_faint or not each.unit for each in self.numerals)
        is_mixed = len({unit.rstrip(".") for unit in self.units}) > 1 or some_lack_it
        are_ranks = all(each.marks == {")"} and not each.unit for each in self.numerals)  # (1), (2)
        return (
            bool(self.decimals) and not (is_mixed or are_ranks) and not (self.units and are_faint)
        )

    @property
    def negative_sides(self) -> set[str]:
        """A card's statement marks only the refunds."""
        debits = {side for side in self.sides if "D" in side}
        return debits or (set() if all(each.side for each in self.numerals) else self.sides)

    def replacements(self, decimal: str) -> list[tuple[str, str]]:
        """Regular expressions that leave what `pd.to_numeric` reads."""
        negative = self.negative_sides
        words = sorted(self.units | self.sides - negative, key=lambda word: (-len(word), word))
        found = [(rf"^(.*)(?:{_any(sorted(negative))})$", r"-\1")] if negative else []
        if any(each.has_a_dash_for_cents for each in self.numerals):
            found.append((_NO_CENTS, ""))
        if litter := [*words, *sorted(self.marks - {decimal})]:
            found.append((_any(litter), ""))
        if any(each.is_oddly_signed and not each.side for each in self.numerals):
            found += [(r"^\+", ""), (f"^([^eE]*)[({_MINUSES}](.*)$", r"-\1\2")]
        if any(each.is_a_dash for each in self.numerals):
            found.append(("^-$", "0"))
        return found + [(",", ".")] * (decimal == "," and "," in self.marks)


def _any(texts: list[str]) -> str:
    """`re.escape` escapes spaces too, which Arrow's regular expressions refuse."""
    return "|".join(re.sub(r"([$.)\\^*?|\[{])", r"\\\1", text) for text in texts)
