"""What a cell looks like.

Its shape is its text with 9 for each digit, except a 0 that begins a number. A million values have
only a few shapes, and those are quick to examine.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import dates, numerals

ERRORS = {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
NEVER_TEXT = {"", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "<NA>", "\\N"} | ERRORS
"""These mean "no value" in any column."""
NO_NUMBER = NEVER_TEXT | {"NA", "na", "N.A.", "n.a.", "None", "none", "NaT", "NAN"}
"""These mean it among numbers or dates. Elsewhere, NA may be Namibia."""
NO_NUMBER |= {"-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", ".", "..", "...", "…", ":"}

_FEW_SHAPES = 300
_MAY_BE_NO_LABEL = (
    r"^\s*(?:\S{0,7}|[^09]{0,9}[09０-９][^A-Za-z]*(?:[eE].?[09]+)?[^09]{0,9}"
    r"|(?:[^09]{0,25}[09]{1,4}){2}.{0,40})\s*$"
)
_SHORT_WORDS = r"^\s*\pL{5,}\s*$"


class Kind(IntEnum):
    EMPTY = 0
    ABSENT = 1
    LABEL = 2
    NUMBER = 3
    DATE = 4
    """Or a time."""


@lru_cache(1 << 16)
def kind_of(shape: str) -> Kind:
    text = shape.strip()
    if text in NO_NUMBER:
        return Kind.ABSENT if text else Kind.EMPTY
    if numeral := numerals.parse(text):
        return Kind.LABEL if numeral.is_faint else Kind.NUMBER
    return Kind.DATE if dates.CLOCK.fullmatch(text) or dates.pattern_of(text) else Kind.LABEL


def is_value(text: str) -> bool:
    """Whether it is a number or a date."""
    return len(text) < 80 and kind_of(re.sub(r"(?<=\d)0|[1-8]", "9", text)) >= Kind.NUMBER


def kinds_of(shapes: Any) -> Any:
    if len(shapes) < _FEW_SHAPES:
        return np.array([kind_of(shape) for shape in shapes.to_pylist()], dtype=np.uint8)
    kinds = np.full(len(shapes), Kind.LABEL, dtype=np.uint8)
    matches = (pc.match_substring_regex(shapes, each) for each in (_MAY_BE_NO_LABEL, _SHORT_WORDS))
    places = np.flatnonzero(pc.and_not(*matches))
    kinds[places] = [kind_of(shape) for shape in shapes.take(places).to_pylist()]
    return kinds


def shapes_of(texts: Any) -> Any:
    """Of one chunk of strings."""
    validity, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts)]
    raw = np.frombuffer(data or b"", np.uint8)
    is_digit = raw - ord("0") < 10
    goes_on = np.zeros(len(raw) + 1, dtype=bool)
    goes_on[1:] = is_digit
    goes_on[starts] = False
    becomes_nine = is_digit & (goes_on[:-1] | (raw != ord("0")))
    shapes = pa.py_buffer(np.maximum(raw, becomes_nine.view(np.uint8) * np.uint8(ord("9"))))
    buffers = [validity, offsets, shapes]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers, offset=texts.offset)
