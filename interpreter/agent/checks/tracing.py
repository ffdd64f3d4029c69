"""Finds the figures in an answer that neither the code printed nor the user gave."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from decimal import Decimal

from interpreter.agent.checks.figures import Figure, figures_in, numbers_in_words, rounds_to
from interpreter.core.limits import OUTPUT_BYTES
from interpreter.core.results import Execution
from interpreter.core.text import shorten

_MOST_KEPT_CHARACTERS = 4_000_000
_NOT_A_CLAIM = re.compile(
    r"^[ \t>#*]{0,12}\d{1,2}[.)](?=[ *]{1,4}[^\s\d])"  # a list's numbering
    r"|\b(?:step|part|option|block|figure|python|node)\ \d{1,2}(?:\.\d+)?\b(?![.,]\d)"
    r"|\b\d{1,2}(?:st|nd|rd|th|D)\b|(?<!10)\^\{?\d{1,2}\b"
    r"|(?<![\w-])[\w-]{1,80}\.(?:csv|tsv|xlsx?|json|png|jpg|svg|html|pdf|txt|parquet|docx|zip)\b"
    r"|\bUTF-8\b",
    re.IGNORECASE | re.MULTILINE,
)
_HEDGE = re.compile(
    r"(?:about|around|approx\w*\.?|roughly|nearly|almost|over|under|than|some|[~≈])\W{0,5}$", re.I
)
_YEAR = re.compile(r"1\d{3}|20\d\d")
# As in "the top 5" or "times 100", which say what was done and not what was found.
_SETTINGS_OF_CODE = {*map(Decimal, range(11)), Decimal(100)}


class Sources:
    """All that a conversation's figures may come from."""

    def __init__(self) -> None:
        self._given: set[Decimal] = set()
        self.outputs: deque[str] = deque()
        self._counts_cents = False

    def add_words(self, text: str) -> None:
        words = set(re.findall(r"[a-z]+", text.lower()))
        self._counts_cents |= not words.isdisjoint({"cents", "pence"})
        self._given.update(numbers_in_words(text))
        self._given.update(_values_in(text))
        self._given.update(
            each.copy_abs() for figure in figures_in(text) for each in figure.readings
        )

    def add_step(self, step: Execution, file_sizes: Iterable[int] = ()) -> None:
        sizes: list[object] = [(table.total_rows, table.total_columns) for table in step.tables]
        sizes += [(size, size / 1e3, size / 1e6) for size in file_sizes]
        cells = [table.rows for table in step.tables]
        texts = step.stdout, step.stderr, step.value or ""
        stdout, stderr, value = (shorten(text, OUTPUT_BYTES) for text in texts)
        self.outputs.appendleft(f"{stdout}\n{value}\n{sizes} {cells}")
        if step.status == "ok":
            self.outputs.insert(1, stderr)
        while sum(map(len, self.outputs)) > _MOST_KEPT_CHARACTERS:
            self.outputs.pop()

    def untraced(self, answer: str, code: str, years_count: bool) -> list[str]:
        """`code` is what ran for this answer."""
        text = _NOT_A_CLAIM.sub(lambda found: " " * len(found[0]), answer)
        claims = {f.text: f for f in figures_in(text) if years_count or not _YEAR.fullmatch(f.text)}
        open_claims = list(claims.values())
        known = self._given | (_SETTINGS_OF_CODE & set(_values_in(_parameters_in(code))))
        outputs = list(self.outputs)
        for some in (outputs[:2], outputs[2:]):  # the latest first, which is usually enough
            if not open_claims:
                break
            known.update(value for output in some for value in _values_in(output))
            values = sorted(known)
            open_claims = [f for f in open_claims if not self._is_among(f, text, values)]
        return [figure.text for figure in open_claims]

    def _is_among(self, figure: Figure, text: str, values: list[Decimal]) -> bool:
        is_rough = bool(_HEDGE.search(text[max(figure.start - 20, 0) : figure.start]))
        meanings = [(each.normalize() if is_rough else each).copy_abs() for each in figure.readings]
        if figure.is_percentage:
            meanings += [meaning.scaleb(-2) for meaning in meanings]
        elif self._counts_cents:
            meanings += [meaning.scaleb(2) for meaning in meanings]
        if figure.unscaled is not None:  # the data may itself be in millions
            meanings.append(figure.unscaled)
        may_be_a_list = figure.parts and (" " in figure.text or not _is_one_number(figure))
        return any(_has(values, meaning) for meaning in meanings) or bool(
            may_be_a_list and all(_has(values, part) for part in figure.parts)
        )


def _is_one_number(figure: Figure) -> bool:
    return bool(figure.readings) and not re.fullmatch(r"\d+,\d\d?", figure.text)


def _parameters_in(code: str) -> str:
    """Without `[0]` and the like, which every program has."""
    return re.sub(r"\[-?\d\]|\.\df|axis=\d", "", code)


def _values_in(text: str) -> Iterator[Decimal]:
    for figure in figures_in(text):
        values = [value.copy_abs() for value in (*figure.readings[:1], *figure.parts)]
        yield from values
        if figure.is_percentage:
            yield from (value.scaleb(-2) for value in values)
    yield from map(Decimal, re.findall(r"(?<=[A-Za-z_])[0-9]{1,30}+(?<!int64|int32|oat64)", text))


def _has(values: list[Decimal], shown: Decimal) -> bool:
    at = bisect_left(values, shown)
    return any(rounds_to(value, shown) for value in values[max(at - 1, 0) : at + 1])
