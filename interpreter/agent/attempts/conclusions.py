"""Picks out what a try computed: the values that its output holds and its answer rests on."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

from interpreter.agent.checks.figures import Figure, figures_in, rounds_to, without_types
from interpreter.core.cards import tables_of
from interpreter.core.results import Execution, File
from interpreter.core.screen import as_shown
from interpreter.core.text import shorten
from interpreter.core.turns import Turn

_LONGEST_OUTPUT, _LONGEST_COMPARED_WHOLE = 100_000, 4000
_DATE = re.compile(r"(?<![\d.])(\d{4}(?:-[01]\d(?:-[0-3]\d)?(?!\d)|Q[1-4]))(?:[ T]00:00:00)?")
_NUMBERING = re.compile(r"^[ \t>#*]{0,12}\d{1,2}[.)](?= )", re.MULTILINE)
_STRING = re.compile(r"""'([^'\n]*+)'|"([^"\n]*+)\"""")


class Number(NamedTuple):
    printed: Decimal
    stated: Decimal
    """As the answer rounds it. Both are in the answer's unit, with the output's sign."""
    is_percentage: bool = False


Value = Number | str


class Conclusion(NamedTuple):
    answer: str
    numbers: Sequence[Number] = ()
    names: Sequence[str] = ()
    """Both are in the order of the answer."""
    given: frozenset[Value] = frozenset()
    """Those that were known before any code ran, from the question or a table's size."""
    is_all_output: bool = False
    """Whether the answer states no value, so that these are all those of the last output."""
    chosen: frozenset[str] = frozenset()
    passed_over: frozenset[str] = frozenset()
    """The code's own strings, such as "yes" and "no", that it printed, and those it did not."""
    files: frozenset[bytes] = frozenset()
    """Digests of the text files that it made, if the answer states no value."""


def conclusion_of(turns: Sequence[Turn], files: Iterable[File]) -> Conclusion | None:
    """Of the last turn, which made these files. None if it has nothing that can be compared."""
    question = turns[-1]
    steps = [done for done in question.executions if done.status == "ok"]
    outputs = [output for done in steps if (output := _output_of(done)).strip()]
    reader = _Reader(turns, "\n".join(done.code for done in steps))
    conclusion = reader.stated_in(question.answer, outputs)
    if {*conclusion.numbers, *conclusion.names} - conclusion.given:
        return conclusion
    if made := list(files):
        # Two right charts or workbooks differ in their bytes, and what is printed is by the way.
        digests = frozenset(_digest(file) for file in made if file.mime.startswith("text/"))
        return Conclusion(question.answer, files=digests) if digests else None
    picks_a_figure = len(conclusion.numbers) == 1 < len(list(figures_in(question.prompt)))
    if conclusion.names or picks_a_figure:  # one of those that the question offers
        return conclusion
    return reader.all_in(outputs[-1], conclusion) if outputs else None


def mentions(text: str, name: str) -> bool:
    return _is_in(name, text, {*_words(text)})


class _Reader:
    def __init__(self, turns: Sequence[Turn], code: str) -> None:
        tables = tables_of([card for turn in turns for card in turn.cards])
        self._prompt, self._code = turns[-1].prompt, code
        self._known = {*_readings(self._prompt), *(Decimal(table.rows) for table in tables)}
        self._echoes = self._known & {*_readings(code)}
        # The model wrote these itself, or they head a table. Neither is a result.
        self._wording = {*_words("\n".join([code, *(c for t in tables for c in t.columns)]))}

    def stated_in(self, answer: str, outputs: list[str]) -> Conclusion:
        output, claims = "\n".join(outputs), _NUMBERING.sub("", answer)
        latest_first = [sorted(_values(each), key=abs) for each in reversed(outputs)]
        figures = figures_in(_DATE.sub(" ", claims))
        numbers = [number for figure in figures if (number := _source(figure, latest_first))]
        words = {*_words(claims)}
        names = [name for name in self._names(output) if _is_in(name, claims, words)]
        names.sort(key=lambda name: _place(name, claims))
        if len(dates := {*_DATE.findall(output)}) == 1:  # an answer may spell it in any way
            names += [date for date in dates if date not in self._wording]
        strings = {"".join(found).strip() for found in _STRING.findall(self._code)} - {""}
        printed = {text for text in strings if _has_phrase(output, text)}
        return self._with(Conclusion(answer), numbers, names)._replace(
            chosen=frozenset(text for text in printed if _has_phrase(claims, text)),
            passed_over=frozenset(strings - printed),
        )

    def all_in(self, output: str, conclusion: Conclusion) -> Conclusion:
        """As for a plain yes or no, a count in words, or a figure that the question has too."""
        output = shorten(output, _LONGEST_COMPARED_WHOLE)
        numbers = [Number(value, value) for value in _values(output)]
        whole = self._with(conclusion._replace(is_all_output=True), numbers, self._names(output))
        if whole.numbers or whole.names:
            return whole
        if numbers:
            return whole._replace(numbers=numbers)
        return whole._replace(names=[" ".join(output.casefold().split())])

    def _names(self, output: str) -> list[str]:
        return [word for word in dict.fromkeys(_words(output)) if word not in self._wording]

    def _with(self, conclusion: Conclusion, numbers: list[Number], names: list[str]) -> Conclusion:
        numbers = [number for number in numbers if abs(number.printed) not in self._echoes]
        asked = {*_words(self._prompt)}
        given: list[Value] = [number for number in numbers if abs(number.printed) in self._known]
        given += [name for name in names if _is_in(name, self._prompt, asked)]
        return conclusion._replace(
            numbers=numbers, names=[*dict.fromkeys(names)], given=frozenset(given)
        )


def _output_of(done: Execution) -> str:
    text = f"{as_shown(done.stdout)}\n{done.value or ''}"
    if not text.strip():
        text = "\n".join(" | ".join(map(str, row)) for table in done.tables for row in table.rows)
    return without_types(shorten(text, _LONGEST_OUTPUT))


def _digest(file: File) -> bytes:
    """A table's headings are wording."""
    rows = file.data.partition(b"\n")[2] if file.mime == "text/csv" else b""
    return sha256((rows or file.data).strip()).digest()


def _readings(text: str) -> Iterator[Decimal]:
    return (abs(reading) for figure in figures_in(text) for reading in figure.readings)


def _values(output: str) -> Iterator[Decimal]:
    for figure in figures_in(_DATE.sub(" ", output)):
        # In a printed table, a single space is all that parts a row's number from its value.
        is_a_list = " " in figure.text or not figure.readings
        yield from figure.readings[:1]
        yield from figure.parts if is_a_list else ()


def _source(figure: Figure, outputs: list[list[Decimal]]) -> Number | None:
    """The printed value that the figure stands for. Each output is sorted by size."""
    meanings = [(abs(reading), 0) for reading in figure.readings]
    meanings += [(stated, 2) for stated, _ in meanings if figure.is_percentage]
    meanings += [(stated, 0) for stated in figure.unscaled]
    for values in outputs:
        for stated, power in meanings:
            at = bisect_left(values, stated.scaleb(-power), key=abs)
            near = [value.scaleb(power) for value in values[max(at - 1, 0) : at + 1]]
            if fitting := [value for value in near if rounds_to(abs(value), stated)]:
                _, printed = min((abs(abs(value) - stated), value) for value in fitting)
                return Number(printed, stated.copy_sign(printed), figure.is_percentage)
    return None


def _words(text: str) -> Iterator[str]:
    """Dates count as words. A single letter keeps its case, to tell group A from "a"."""
    yield from _DATE.findall(text)
    for kind, letters in groupby(_DATE.sub(" ", text), _kind_of):
        word = "".join(letters)
        if kind and not word[0].isdigit():
            yield word if len(word) == 1 else word.casefold()


def _kind_of(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Lu", "Ll", "Nd") or character == "_":
        return "spaced"
    return "unspaced" if category[0] in "LM" else ""


def _is_in(name: str, text: str, words: set[str]) -> bool:
    """Scripts without capitals often have no spaces, or join small words to a name."""
    return name in text if _kind_of(name[0]) == "unspaced" else name in words


def _place(name: str, text: str) -> int:
    text = text if len(name) == 1 else text.casefold()
    found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
    return found.start() if found else text.find(name)


def _has_phrase(text: str, phrase: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE))
