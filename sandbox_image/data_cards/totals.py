"""Finds the rows that add up others, and would double every sum.

Dropping a real row is as bad, and neither a label nor a sum is proof alone: Total is a company,
and 1 + 2 is the next row's number.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from . import header
from .notes import Notes, listed, quoted

_WORDS = (
    "totals?|sub-?totals?|sum|summe|gesamt|gesamtsumme|gesamtergebnis|zwischensumme|insgesamt"
    "|totale|totaal|totalt|totaux|somme|suma|soma|summa|razem|celkem|toplam|yhteensä|итого|всего"
    "|[合总總小][计計]|합계|총계|소계"
)
LABEL = rf"(?i)^(?:(?:grand |overall )?(?:{_WORDS})(?: general| général)?|all) ?:?$"
WITHIN_A_LABEL = rf"(?i)^(?:(?:.* )?(?:{_WORDS})(?:[ :(].*)?|all)$"


def find(body: Any, notes: Notes) -> list[int]:
    """`body` holds the table's rows as text."""
    labelled = _rows_with(WITHIN_A_LABEL, body)
    if len(body) < 2 or labelled.sum() > len(body) / 2:
        return []
    plain = body[~labelled]
    kinds = header.column_kinds(plain.head(50).to_numpy().tolist())
    numbers = [n for place, n in enumerate(body.columns) if kinds.get(place) == "number"]
    # A total leaves blank what every other row fills.
    gaps = body.loc[:, plain.iloc[:-1].ne("").all()].eq("").sum(axis=1).to_numpy()
    if not (labelled.any() or gaps[-1] or len(body) < 10_000):
        return []
    sums = _Sums(body[[n for n in numbers if not _counts_up(body[n])]], labelled)
    is_bare = _rows_with(LABEL, body)
    words = len(body.columns) - len(numbers)
    is_shaped_so = (gaps > 0) | (words <= 1) | sums.throughout
    found = labelled & sums.somewhere & is_shaped_so
    if not (found & (sums.of_several | (gaps > 0))).any():
        found[:] = False
    if (found & ~is_bare).sum() < 0.75 * (labelled & ~is_bare).sum():
        found &= is_bare  # such as a product with the word in its name, which now and then adds up
    has_no_key = not body.iloc[-1, 0] and gaps[-1] >= max(words, 1)
    found[-1] |= is_bare[-1] and gaps[-1] >= max(words - 1, 1)
    found[-1] |= has_no_key and sums.somewhere[-1] and sums.of_several[-1]
    adds_up = sums.throughout[-1] and sums.of_several[-1] and not found.any()
    if not found[-1] and (is_bare[-1] or (adds_up and (len(body) > 3 or len(numbers) > 1))):
        last = quoted(" ".join(filter(None, body.iloc[-1])))
        notes.warn(f"The last row, {last}, may be a total. It is kept.")
    if found.any():
        notes.add(f"Left out as totals: {listed(map(_name, body[found].to_numpy().tolist()))}.")
    return [int(number) for number in body.index[found]]


class _Sums:
    """For each row: whether it is the sum of all the unlabelled others, or of its section's."""

    def __init__(self, amounts: Any, labelled: Any) -> None:
        section = np.cumsum(labelled) - labelled
        matches = np.zeros(len(amounts), dtype=int)
        self.of_several = np.zeros(len(amounts), dtype=bool)
        for name in amounts.columns:
            fits = np.zeros(len(amounts), dtype=bool)
            for values in _readings(amounts[name]):
                parts = np.where(labelled, 0, np.nan_to_num(values))
                for group in (np.zeros_like(section), section):
                    others = np.bincount(group, parts)[group] - parts
                    fit = np.isclose(values, others, rtol=1e-4, atol=0.011) & (values != 0)
                    count = np.bincount(group, ~labelled)[group] - ~labelled
                    self.of_several |= fit & (count > 1)
                    fits |= fit
            matches += fits
        self.somewhere = matches > 0
        self.throughout = self.somewhere & (matches == amounts.ne("").sum(axis=1).to_numpy())


def _rows_with(pattern: str, body: Any) -> Any:
    return body.apply(lambda column: column.str.contains(pattern)).any(axis=1).to_numpy()


def _counts_up(texts: Any) -> bool:
    return bool(texts.tolist() == [str(number) for number in range(1, len(texts) + 1)])


def _name(row: list[str]) -> str:
    labels = (cell for cell in row if re.match(WITHIN_A_LABEL, cell))
    return next(labels, " ".join(filter(None, row)))


def _readings(texts: Any) -> list[Any]:
    """Roughly, with either decimal mark."""
    sign = np.where(texts.str.contains("^[^0-9]*[(\N{MINUS SIGN}-]|-$"), -1, 1)
    marks = ".," if texts.str.contains(",", regex=False).any() else "."
    digits = (texts.str.replace(f"[^0-9{mark}]", "", regex=True) for mark in marks)
    numbers = (pd.to_numeric(each.str.replace(",", "."), errors="coerce") for each in digits)
    return [sign * each.to_numpy(dtype=float) for each in numbers]
