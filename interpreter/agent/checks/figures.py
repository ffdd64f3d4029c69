"""Reads the numbers in a text, however they are written, and how exact each claims to be."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_MOST_DIGITS = 400
_PRECISION_OF_A_FLOAT = Decimal("1e-14")
_SCALES = {"thousand": 3, "k": 3, "million": 6, "m": 6, "billion": 9, "bn": 9, "trillion": 12}
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_IN_WORDS = {
    **{word: number for number, word in enumerate(_UNITS.split())},
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "seventy": 70,
    "eighty": 80,
    "ninety": 90,
    "hundred": 100,
    "thousand": 1000,
    "million": 10**6,
    "billion": 10**9,
    "half": 2,
    "twice": 2,
    "double": 2,
    "triple": 3,
    "third": 3,
    "quarter": 4,
    "dozen": 12,
}
_EXPONENT = r"""
    (?:\^|\*\*)(?:[{(][-−+]?[0-9]{1,3}[})]|[-−+]?[0-9]{1,3}(?![0-9]|\.[0-9]))
    | [⁻⁺]?[⁰¹²³⁴-⁹]{1,3} | <sup>[-−+]?[0-9]{1,3}</sup>
"""
_FOREIGN_SIGN = re.compile(r"[^\D0-9]|[٫٬٪．％]")
_SIGNS = dict(zip("٫٬٪．％", ".,%.%", strict=True))
# Each repeat is possessive or bounded, so that no text makes the search slow.
_FIGURE = re.compile(
    r"""
    (?P<minus>(?<![\w)%.-])[-−][$€£¥]?)?
    (?<![0-9A-Za-z_])(?<![0-9][.,])
    (?:(?=10(?:\^|[⁻⁰¹²³⁴-⁹]))10(?P<bare>EXPONENT)|(?P<digits>
        [0-9]{1,3}(?:(?:[\ \u00a0\u2009\u202f'’_]|\\,|\{,\})[0-9]{3}(?![0-9])){1,6}(?:[.,][0-9]++)?
        | [0-9]++(?:[.,][0-9]++)*+
        | (?<![.)])\.[0-9]++
    )
    (?:[eE](?P<power>[-−+]?[0-9]{1,3})\b
        | [^\S\n]?(?:[x×*·⋅]|\\times|\\cdot)[^\S\n]?10(?P<tens>EXPONENT))?)
    (?:(?P<percent>[\ \u00a0\u202f]?\\?%|\ per\ ?cent)
        | \ ?(?P<scale>thousand|[mb]illion|trillion|bn|(?<!\ )[kKM])\b)?
    """.replace("EXPONENT", _EXPONENT),
    re.VERBOSE,
)
_GAP = re.compile(r"[ \u00a0\u2009\u202f'’_]|\\,|\{,\}")
_WITH_A_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d+)?")
_WITH_A_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?")
_TYPES = re.compile(
    r"^(?:Name|Length|Freq|dtype): .*|, dtype=[^)]*|\b(?:np\.\w+|array)(?=\()", re.MULTILINE
)


class Figure(NamedTuple):
    text: str
    start: int
    end: int
    readings: tuple[Decimal, ...]
    """The likeliest first, since 1,234 has two. Each keeps the place of its last digit."""
    unscaled: tuple[Decimal, ...]
    """The readings of the 1.5 in "1.5 million"."""
    is_percentage: bool
    parts: tuple[Decimal, ...]
    """What it would be as a list, which "5,120" is in a CSV file and "5 120" in a table."""


def figures_in(text: str) -> Iterator[Figure]:
    for found in _FIGURE.finditer(_FOREIGN_SIGN.sub(_in_ascii, text)):
        digits = found["digits"] or "1"
        if len(digits) > _MOST_DIGITS:
            digits = digits[:_MOST_DIGITS].rstrip(".,")
        power = _exponent(found["power"] or found["tens"] or found["bare"] or "0")
        power += _SCALES.get((found["scale"] or "").lower(), 0)
        sign, spellings = "-" if found["minus"] else "", _spellings(digits)
        yield Figure(
            text=text[found.start() : found.end()],
            start=found.start(),
            end=found.end(),
            readings=tuple(Decimal(f"{sign}{each}e{power}") for each in spellings),
            unscaled=tuple(map(Decimal, spellings)) if found["scale"] else (),
            is_percentage=bool(found["percent"]),
            parts=(Decimal(10), Decimal(power)) if found["bare"] else _parts(digits),
        )


def numbers_in_words(text: str) -> list[Decimal]:
    words = re.findall(r"[a-z]+", text.lower())
    return [Decimal(_IN_WORDS[word]) for word in words if word in _IN_WORDS]


def rounds_to(value: Decimal, shown: Decimal) -> bool:
    """Whether `shown` is the value rounded at its own last digit, or cut after three or more."""
    step = Decimal(1).scaleb(int(shown.as_tuple().exponent))
    excess = value.copy_abs() - shown.copy_abs()
    is_cut = step < 1 and len(shown.as_tuple().digits) >= 3 and 0 <= excess < step
    is_noise = step < 1 and abs(excess) <= abs(shown) * _PRECISION_OF_A_FLOAT
    return (value < 0) == (shown < 0) and (abs(excess) <= step / 2 or is_cut or is_noise)


def without_types(output: str) -> str:
    """Without what pandas and NumPy print around a value, such as "dtype: int64"."""
    return _TYPES.sub("", output)


def _in_ascii(sign: re.Match[str]) -> str:
    return _SIGNS.get(sign[0]) or str(unicodedata.decimal(sign[0]))


def _exponent(written: str) -> int:
    plain = unicodedata.normalize("NFKC", written).replace("−", "-")
    return int(re.sub("[^-0-9]", "", plain))


def _spellings(digits: str) -> list[str]:
    bare = _GAP.sub("", digits)
    plain = []
    if _WITH_A_POINT.fullmatch(bare):
        plain.append(bare.replace(",", ""))
    if _WITH_A_COMMA.fullmatch(bare):
        plain.append(bare.replace(".", "").replace(",", "."))
    return list(dict.fromkeys(plain))


def _parts(digits: str) -> tuple[Decimal, ...]:
    is_dotted = "," not in digits and digits.count(".") > 1  # a date or a version
    pieces = re.findall(r"\d+" if is_dotted else r"\d+(?:\.\d+)?", digits)
    return tuple(map(Decimal, pieces)) if len(pieces) > 1 else ()


def digits_of_figures(text: str) -> set[str]:
    """They are the same however a figure is written."""
    return {re.sub(r"\D", "", each.text).strip("0") for each in figures_in(text)}
