"""Finds the rows that add up others, and would double every sum."""

import re
from typing import Any

import numpy as np
import pandas as pd

from . import cells
from .notes import Notes, listed, quoted

_WORDS = (
    "totals?|sub-?totals?|sum|summe|gesamt|gesamtsumme|gesamtergebnis|zwischensumme|insgesamt"
    "|totale|totaal|totalt|totaux|somme|suma|soma|summa|razem|celkem|toplam|yhteensä|итого|всего"
)
LABEL = rf"(?i)^\s*(?:(?:.* )?(?:{_WORDS})(?:[ :(].*)?|[合总總小][计計]|합계|총계|소계)\s*$"


def find(body: Any, notes: Notes) -> list[int]:
    """`body` holds the table's rows as text. A label alone is not enough: Total is a company."""
    labelled = body.apply(lambda column: column.str.contains(LABEL)).any(axis=1).to_numpy()
    if len(body) < 2 or labelled.sum() > len(body) / 2:
        return []
    last = body.iloc[-1].tolist()
    above = body.iloc[-50:-1]
    words = [n for n in body.columns if any(map(cells.is_label, above[n]))]
    amounts = [n for n in body.columns if cells.kind(body[n].iloc[-1]) == "number"]
    others = [n for n in body.columns if n not in amounts and above[n].ne("").all()]
    gaps = sum(not body[n].iloc[-1] for n in others)
    if not (labelled.any() or gaps or len(body) < 10_000):
        return []
    suspects = labelled.copy()
    suspects[-1] = True
    matches = _matches(
        body.drop(columns=[n for n in words if n not in amounts]), suspects, labelled
    )
    found = labelled & (matches > 0)
    if labelled[-1]:
        found[-1] |= gaps > 0 and gaps >= len(others) - 1
    elif matches[-1] and len(body) > 2:
        found[-1] = gaps > 0 and gaps >= len(others) - (matches[-1] > 1)
    sums_throughout = len(body) > 3 and matches[-1] == len(amounts) > 0
    if not found[-1] and (labelled[-1] or sums_throughout):
        notes.warn(
            f"The last row, {quoted(' '.join(filter(None, last)))}, may be a total. It is kept."
        )
    if found.any():
        labels = [next(filter(None, row)) for row in body[found].head(1000).to_numpy().tolist()]
        notes.add(f"Left out as totals: {listed(labels)}.")
    return [int(number) for number in body.index[found]]


def _matches(body: Any, suspects: Any, labelled: Any) -> Any:
    """For each suspect, in how many columns it is the sum of all rows, or of its own section's."""
    matches = np.zeros(len(body), dtype=int)
    section = np.cumsum(labelled) - labelled
    for name in body.columns:
        fits = np.zeros(len(body), dtype=bool)
        for values in _readings(body[name]):
            parts = np.where(labelled, 0, np.nan_to_num(values))
            own = np.where(labelled, 0, parts)  # an unlabelled suspect is no part of its own sum
            for sums in (parts.sum(), np.bincount(section, parts)[section]):
                fits |= np.isclose(values, sums - own, rtol=1e-4, atol=0.011) & (values != 0)
        matches += fits & suspects
    return matches


def _readings(texts: Any) -> list[Any]:
    """Roughly, with either decimal mark."""
    sign = np.where(texts.str.contains("^[^0-9]*[(\N{MINUS SIGN}-]|-$"), -1, 1)
    marks = ".," if texts.str.contains(",", regex=False).any() else "."
    digits = (texts.str.replace(f"[^0-9{re.escape(m)}]", "", regex=True) for m in marks)
    numbers = (pd.to_numeric(each.str.replace(",", "."), errors="coerce") for each in digits)
    return [sign * each.to_numpy(dtype=float) for each in numbers]
