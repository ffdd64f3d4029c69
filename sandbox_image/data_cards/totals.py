"""Finds the rows that sum others up, and would double every sum.

Dropping a real row is as bad, so it takes two signs of three: a label, the arithmetic, and cells
left blank that other rows fill. Total is a company, and 1 + 2 is the next row's number.
"""

import re
from typing import Any

import numpy as np

from . import header
from .notes import Notes, joined, listed, quoted
from .sums import Sums

_WORDS = (
    "totals?|(?:sub|sous)-?totals?|sum|summe|gesamt|gesamtsumme|(?:gesamt)?ergebnis|zwischensumme"
    "|insgesamt|totale|totaal|totalt|totaux|somme|suma|summa|razem|celkem|toplam|yhteensä"
    "|итого|всего|[合总總小][计計]|합계|총계|소계"
)
LABEL = rf"(?i)^(?:grand |overall )?(?:{_WORDS})(?: general| général)? ?:?$"
_MEAN = r"(?i)^(?:average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|平均) ?:?$"
_EVERYTHING = r"(?i)^(?:all|all \w+s|overall|soma)$"  # more often a value than not
_PHRASE = rf"(?i)^(?:.* )?(?:{_WORDS})(?:[ :(/].*)?$"
ANY_LABEL = "(?i)" + "|".join(each.removeprefix("(?i)") for each in (_PHRASE, _MEAN, _EVERYTHING))


def find(body: Any, notes: Notes) -> list[int]:
    """`body` holds the table's rows as text."""
    labelled = _rows_with(ANY_LABEL, body)
    if len(body) < 2 or labelled.sum() > 0.6 * len(body):
        return []
    kinds = header.column_kinds(body[~labelled].head(50).to_numpy().tolist())
    numbers = [n for place, n in enumerate(body.columns) if kinds.get(place) == "number"]
    words = body.drop(columns=numbers)
    nameless = (body.iloc[:, 0].eq("") & words.eq("").all(axis=1)).to_numpy()
    suspects = labelled | nameless
    if suspects.all() or not (suspects.any() or len(body) < 10_000):
        return []
    always_filled = body[~suspects].ne("").all()
    has_gaps = body.loc[:, always_filled].eq("").any(axis=1).to_numpy()
    amounts = body[[n for n in numbers if _can_be_added(body[n], n == body.columns[0])]]
    if not suspects.any():
        _doubt_the_last_row(body, amounts, notes)
        return []
    sums = Sums(amounts, suspects)
    is_bare, is_phrase = _rows_with(LABEL, body), _rows_with(_PHRASE, body)
    at_the_end = np.logical_and.accumulate(suspects[::-1])[::-1]
    is_short = has_gaps | (words.shape[1] <= 1)

    found = is_phrase & (sums.somewhere | sums.roughly) & has_gaps
    found |= (is_bare | (labelled & at_the_end & is_short)) & sums.of_several
    found |= nameless & has_gaps & sums.of_several
    found |= _rows_with(_MEAN, body) & at_the_end & (sums.is_mean | has_gaps)
    found |= is_bare & at_the_end & (sums.roughly | (has_gaps & _begins_with(LABEL, body)))
    # Phrases in full rows count only together: a product with the word in it adds up now and then.
    phrases = is_phrase & ~is_bare & ~has_gaps
    adding_up = phrases & sums.somewhere & (is_short | sums.throughout)
    if adding_up.sum() >= max(2, 0.75 * phrases.sum()):
        found |= adding_up
    if found.any():  # then a section of one row is no coincidence either
        found |= (is_bare | (nameless & has_gaps)) & sums.somewhere
        notes.add(f"Left out as totals: {listed(map(_name, body[found].to_numpy().tolist()))}.")
    is_suspicious = (is_phrase & has_gaps) | (is_bare & (at_the_end | found.any()))
    if (kept := (is_suspicious | (adding_up & sums.of_several)) & ~found).any():
        rows = (joined(row) for row in body[kept].to_numpy().tolist())
        notes.warn(f"These rows may be totals, and are kept: {listed(rows)}.")
    return [int(number) for number in body.index[found]]


def _doubt_the_last_row(body: Any, amounts: Any, notes: Notes) -> None:
    """Its label may be in a language that we do not know."""
    sums = Sums(amounts, np.arange(len(body)) == len(body) - 1)
    if sums.throughout[-1] and sums.of_several[-1] and (len(body) > 3 or amounts.shape[1] > 1):
        last = quoted(joined(body.iloc[-1]))
        notes.warn(f"The last row, {last}, may be a total. It is kept.")


def _rows_with(pattern: str, body: Any) -> Any:
    return body.apply(lambda column: column.str.contains(pattern)).any(axis=1).to_numpy(copy=True)


def _begins_with(pattern: str, body: Any) -> Any:
    first = body.iloc[:, 0]
    for name in body.columns[1:]:
        first = first.where(first != "", body[name])
    return first.str.contains(pattern).to_numpy()


def _can_be_added(texts: Any, is_first: bool) -> bool:
    counts_up = is_first and texts.tolist() == [str(n) for n in range(1, len(texts) + 1)]
    return not (counts_up or texts.iloc[0].endswith("%"))


def _name(row: list[str]) -> str:
    return next((cell for cell in row if re.match(ANY_LABEL, cell)), joined(row))
