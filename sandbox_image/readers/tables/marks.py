"""What makes a row stand out from the others, apart from its figures."""

import re
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow.compute as pc

from .cells import Kind
from .grid import Values

_WORDS = (
    "totals?|(?:sub|sous)-?totals?|sum|summe|gesamt|gesamtsumme|(?:gesamt)?ergebnis|zwischensumme"
    "|insgesamt|totale|totaal|totalt|totaux|somme|suma|summa|razem|celkem|toplam|yhteensä"
    "|итого|всего|всього|разом|ogółem|łącznie|összesen|ukupno|spolu|jumlah|tổng|σύνολο|i alt"
    "|[合总總小][计計]|汇总|합계|총계|소계|รวม|कुल|المجموع|الإجمالي"
)
_COLUMNS_WITH_LABELS = 20


class Label(IntEnum):
    NONE = 0
    ENDS_SO = 1
    """As a product's name may."""
    BEGINS_SO = 2
    MEAN = 3
    TOTAL = 4


_PATTERNS = {
    Label.ENDS_SO: rf".*\s(?:{_WORDS})(?:[ :(/].*)?",
    Label.BEGINS_SO: rf"(?:{_WORDS})[ :(/].*|(?:gesamt|sub-?total).*|all(?: \w+s)?|overall|soma",
    Label.MEAN: "(?:average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|平均) ?:?",
    Label.TOTAL: rf"(?:grand |overall )?(?:{_WORDS})(?: general| général)? ?:?",
}
_ANY_LABEL = rf"(?i)^\s*(?:{'|'.join(_PATTERNS.values())})\s*$"


def label_of(text: str) -> Label:
    fitting = (each for each in reversed(_PATTERNS) if re.fullmatch(_PATTERNS[each], text, re.I))
    return next(fitting, Label.NONE)


def name_of(row: int, columns: list[Values], kinds: Any) -> str:
    """Its first label."""
    labelled = np.flatnonzero(kinds[row] == Kind.LABEL)[:1].tolist()
    return "".join(columns[at].cells.text(columns[at].rows[row]) for at in labelled)


def labels_in(columns: list[Values]) -> Any:
    labels = np.zeros(len(columns[0].rows), dtype=np.uint8)
    for values in [each for each in columns if each.count(Kind.LABEL)][:_COLUMNS_WITH_LABELS]:
        shapes = values.shapes(Kind.LABEL)
        matching = shapes.filter(pc.match_substring_regex(shapes, _ANY_LABEL)).to_pylist()
        by_label = {shape: label_of(shape.strip()) for shape in matching}
        for label in set(by_label.values()):
            rows = values.have_shape([shape for shape in matching if by_label[shape] == label])
            if rows.mean() <= 0.6:
                labels[rows] = np.maximum(labels[rows], label)
    return labels


def gaps_in(columns: list[Values], kinds: Any) -> Any:
    """The rows that leave a cell blank which most rows fill, or have a word among values."""
    gaps = np.zeros(len(kinds), dtype=bool)
    for at, values in enumerate(columns):
        blanks = values.count(Kind.EMPTY)
        # Below a short invoice there may be more sums than it has lines.
        are_last = 0 < blanks <= 8 and blanks < len(kinds) and not kinds[-blanks:, at].any()
        if are_last or 0 < blanks <= 0.5 * len(kinds):
            gaps |= kinds[:, at] == Kind.EMPTY
        if 0 < values.count(Kind.LABEL) <= values.count(Kind.NUMBER, Kind.DATE):
            gaps |= kinds[:, at] == Kind.LABEL
    return gaps
