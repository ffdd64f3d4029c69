"""Finds the figures in an answer that come neither from the code nor from the user."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal

from interpreter.agent.checks.constants import Constants, settings_in
from interpreter.agent.checks.figures import Figure, numbers_in_words, rounds_to
from interpreter.agent.checks.scales import scaled_figures_in
from interpreter.core.limits import OUTPUT_BYTES
from interpreter.core.results import Execution
from interpreter.core.screen import as_shown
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
_RECENT_YEAR = re.compile(r"(?:19|20)\d\d")
_STATISTICS = re.compile(r"\bscipy(?:\.| import [\w, ]{0,80}?)stats\b|\bstatsmodels\b")
_USUAL_LEVELS = {Decimal("0.05"), Decimal("0.95")}
"""The libraries' defaults, which the code need not spell out."""
_BOUNDS_OF_P = {Decimal("0.01"), Decimal("0.001")}
_BELOW = re.compile(r"[<≤] ?$")
# Each level of confidence, by the critical values and quantiles that stand for it in code.
_LEVELS = {
    Decimal(each): Decimal(level)
    for level, constants in {
        "0.90": "1.645",
        "0.95": "1.96 0.025 0.975 97.5",
        "0.99": "2.576 2.58 0.005 0.995 99.5",
    }.items()
    for each in constants.split()
}


class Sources:
    """All that a conversation's figures may come from."""

    def __init__(self) -> None:
        self._given: set[Decimal] = set()
        self.outputs: deque[str] = deque()
        self._constants = Constants()
        self._counts_cents = self._does_statistics = False

    def add_words(self, text: str) -> None:
        words = set(re.findall(r"[a-z]+", text.lower()))
        self._counts_cents |= not words.isdisjoint({"cents", "pence"})
        self._given.update(numbers_in_words(text))
        self._given.update(_values_in(text))
        self._given.update(
            each.copy_abs() for figure in scaled_figures_in(text) for each in figure.readings
        )

    def add_code(self, code: str, data: Collection[str] | None = None) -> None:
        """Code that has run, without its comments. `data` is as for `Constants.add`."""
        self._constants.add(code, data)
        self._does_statistics |= bool(_STATISTICS.search(code))

    def add_step(self, step: Execution, file_sizes: Iterable[int] = ()) -> None:
        sizes: list[object] = [(table.total_rows, table.total_columns) for table in step.tables]
        sizes += [(size, size / 1e3, size / 1e6) for size in file_sizes]
        cells = [table.rows for table in step.tables]
        texts = step.stdout, step.stderr, step.value or ""
        stdout, stderr, value = (as_shown(shorten(text, OUTPUT_BYTES)) for text in texts)
        self.outputs.appendleft(f"{stdout}\n{value}\n{sizes} {cells}")
        if step.status == "ok":
            self.outputs.insert(1, stderr)
        while sum(map(len, self.outputs)) > _MOST_KEPT_CHARACTERS:
            self.outputs.pop()

    def untraced(self, answer: str, code: str, years_count: bool) -> list[str]:
        """`code` is what ran for this answer."""
        text = only_claims(answer)
        figures = scaled_figures_in(text)
        claims = {f.text: f for f in figures if years_count or not _YEAR.fullmatch(f.text)}
        open_claims = [f for f in claims.values() if not self._is_a_constant(f, text)]
        known, printed = self._given | settings_in(code), set[Decimal]()
        outputs = list(self.outputs)
        for some in (outputs[:2], outputs[2:]):  # the latest first, which is usually enough
            if not open_claims:
                break
            printed.update(value for output in some for value in _values_in(output))
            values, results = sorted(known | printed), sorted(printed)
            open_claims = [
                figure
                for figure in open_claims
                if not (self._is_among(figure, text, values) or _is_rounded(figure, results))
            ]
        return [figure.text for figure in open_claims]

    def is_in(self, figure: Figure, answer: str, line: str) -> bool:
        """Whether that figure of the answer could have been taken from the line."""
        values = sorted(_values_in(line))
        return bool(values) and (
            self._is_among(figure, answer, values) or _is_rounded(figure, values)
        )

    def _is_a_constant(self, figure: Figure, text: str) -> bool:
        constants = self._constants.values
        shown = {each.copy_abs() for each in figure.readings}
        if self._does_statistics:
            is_a_bound = _BELOW.search(_just_before(figure, text))
            constants = constants | _USUAL_LEVELS | (_BOUNDS_OF_P if is_a_bound else set())
        if figure.is_percentage:
            shown |= {each.scaleb(-2) for each in shown}
            levels = {_LEVELS[each] for each in constants & _LEVELS.keys()}
            # Times 1.19 adds 19%, and an alpha of 0.05 gives 95%.
            constants = constants | levels | {abs(1 - each) for each in constants if each < 2}
        # A long one, such as Planck's, may be cut short.
        precise = [each for each in shown if len(each.as_tuple().digits) >= 3]
        return not shown.isdisjoint(constants) or any(
            rounds_to(value, each) for each in precise for value in constants
        )

    def _is_among(self, figure: Figure, text: str, values: list[Decimal]) -> bool:
        is_rough = bool(_HEDGE.search(_just_before(figure, text)))
        readings = *figure.readings, *figure.unscaled  # the data may itself be in millions
        meanings = [(each.normalize() if is_rough else each).copy_abs() for each in readings]
        if figure.is_percentage:
            meanings += [meaning.scaleb(-2) for meaning in meanings]
        elif self._counts_cents:
            meanings += [meaning.scaleb(2) for meaning in meanings]
        may_be_a_list = figure.parts and (" " in figure.text or not _is_one_number(figure))
        return any(_has(values, meaning) for meaning in meanings) or bool(
            may_be_a_list and all(_has(values, part) for part in figure.parts)
        )


def only_claims(answer: str) -> str:
    """With spaces in place of a list's numbering, file names and the like."""
    return _NOT_A_CLAIM.sub(lambda found: " " * len(found[0]), answer)


def _is_one_number(figure: Figure) -> bool:
    return bool(figure.readings) and not re.fullmatch(r"\d+,\d\d?", figure.text)


def _is_rounded(figure: Figure, results: list[Decimal]) -> bool:
    """Whether its last zeros stand for a result's digits, of which it keeps at least two.

    A year, or a count below 1,000, is too easily miscopied for that.
    """
    if figure.is_percentage or _RECENT_YEAR.fullmatch(figure.text):
        return False
    for shown in (each.copy_abs() for each in (*figure.readings, *figure.unscaled)):
        _, digits, last = shown.as_tuple()
        kept = max(len(bytes(digits).rstrip(b"\0")), 2)
        if kept < len(digits) and int(last) >= 0:
            half_a_step = Decimal(5).scaleb(shown.adjusted() - kept)
            near = [each for each in _beside(results, shown) if shown >= 1000 or each != int(each)]
            if any(abs(each - shown) <= half_a_step for each in near):
                return True
    return False


def _just_before(figure: Figure, text: str) -> str:
    return text[max(figure.start - 20, 0) : figure.start]


def _values_in(text: str) -> Iterator[Decimal]:
    for figure in scaled_figures_in(text):
        readings = *figure.readings[:1], *figure.unscaled[:1]
        values = [value.copy_abs() for value in (*readings, *figure.parts)]
        yield from values
        if figure.is_percentage:
            yield from (value.scaleb(-2) for value in values)
    yield from map(Decimal, re.findall(r"(?<=[A-Za-z_])[0-9]{1,30}+(?<!int64|int32|oat64)", text))


def _has(values: list[Decimal], shown: Decimal) -> bool:
    return any(rounds_to(value, shown) for value in _beside(values, shown))


def _beside(values: list[Decimal], shown: Decimal) -> list[Decimal]:
    at = bisect_left(values, shown)
    return values[max(at - 1, 0) : at + 1]
