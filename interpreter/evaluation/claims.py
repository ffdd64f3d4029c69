"""Reads what an answer line claims. Of several candidates, only the final one counts."""

import contextlib
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from interpreter.agent.checks.figures import Figure, figures_in, numbers_in_words

_DISMISSAL = re.compile(
    r"(?:\bnot|n't|\bthan|\b(?:instead|out|ahead) of|\bfollowed by) (?:the )?\W?$", re.IGNORECASE
)
_REMARK = re.compile(r"(?<=\S) \((?![^()]*\bor\b)[^()]*\)")
_PREPOSITIONS = {"in", "for", "of", "on", "at", "after", "before", "over", "from", "to", "the"}
_LINKS = {"is", "are", "was", "were", "be", "or", "and"}
_DAY = re.compile(
    r"\b(?:\d{4}[-/]\d\d[-/]\d\d|\d\d? [A-Za-z]{3,9} \d{4}|[A-Za-z]{3,9} \d\d? \d{4})(?!\d)"
)
_DAY_FORMATS = "%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"
# What may come before and after a name without making it part of a longer one, or of a list.
_BEFORE_A_NAME = re.compile(
    r"(?:|.*(?:\b(?:is|are|was|were|be|[a-z]+ (?:in|at|by|for|to|on|called|named)) |[:=] ?))"
    r"(?:[Tt]he )?"
)
_AFTER_A_NAME = re.compile(
    r"(?: (?!(?:or|and|of)\b)[a-z]+|, (?:with|which|who|at|in|it|he|she|they|there|the|because)) \w"
)
_CLAUSE_BREAK = re.compile(r"[;,.] |\b(?:or|and|but|while)\b")


class _Stated(NamedTuple):
    number: Decimal
    lead: str
    """The text between the number before it and this one."""
    trail: str
    """That between this one and the next."""


def final_number(line: str, question: str = "") -> Decimal | None:
    if stated := _stated(line, question):
        return stated[-1].number
    word = line.lower().removesuffix(".")
    is_a_count = word.isalpha() and word not in ("half", "third", "quarter")
    return next(iter(numbers_in_words(word)), None) if is_a_count else None


def named_numbers(line: str, names: Sequence[str], question: str = "") -> dict[str, Decimal]:
    """Numbers that have none of the names go in order to those left, if they are as many."""
    numbers = _stated(line, question)
    if len(names) > 1 and _names_come_after(numbers, names):
        numbers = [stated._replace(lead=stated.trail) for stated in numbers]
    entries: list[_Stated] = []
    for stated in numbers:
        follows_a_name = entries and _has_a_name(entries[-1].lead, names)
        if follows_a_name and not _has_a_name(stated.lead, names):
            stated = stated._replace(lead=entries.pop().lead)  # a later candidate for that name
        entries.append(stated)
    found, others = {}, []
    for entry in sorted(entries, key=lambda entry: _meant(entry.lead, names)[1]):
        if name := _meant(entry.lead, names)[0]:
            found[name] = entry.number
        else:
            others.append(entry.number)
    left = [name for name in names if name not in found]
    if len(names) == 1:
        others = others[-1:]
    return found | (dict(zip(left, others, strict=True)) if len(left) == len(others) else {})


def final_day(line: str) -> date | None:
    line = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b(?: of)?|[,.]", "", line)
    days = [day_in(found[0]) for found in _upheld(_DAY.finditer(line))]
    return next(filter(None, reversed(days)), None)


def day_in(text: str) -> date | None:
    """If the text is a date, and nothing else."""
    for layout in _DAY_FORMATS:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), layout).date()
    return None


def final_name(line: str, names: Iterable[str]) -> str | None:
    """In lower case. The longest is tried first, so that none is found inside another."""
    any_name = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    found = list(_upheld(re.finditer(rf"(?<![\w-])(?:{any_name})(?![\w-])", line, re.IGNORECASE)))
    return found[-1][0].lower() if found else None


def gives_name(line: str, name: str, question: str = "") -> bool:
    """With no rivals to go by, it must be all of the line, or stand free in a sentence."""
    line, name = _folded(line), _folded(name)
    if _REMARK.search(name) and not _REMARK.search(line):
        name = _REMARK.sub("", name)
    elif not _REMARK.search(name):
        line = _REMARK.sub("", line)
    words = re.split(r"(?<=\S)[\s,.•·/–-]+(?=\S)", re.sub(r"(?i)^the ", "", name))
    pattern = r"\W+".join(map(re.escape, words))
    return any(
        _BEFORE_A_NAME.fullmatch(line[: found.start()])
        and _only_describes(line[found.end() :], question)
        and not (found[0].islower() and line[found.end() :])
        for found in re.finditer(pattern, line, re.IGNORECASE)
    )


def _only_describes(rest: str, question: str) -> bool:
    """Whether the rest of a sentence neither denies its subject nor brings in another name."""
    if not rest:
        return True
    names = _words(" ".join(re.findall(r"\b[A-Z]\w*", rest)))
    if names - _words(_folded(question)) or (names and _CLAUSE_BREAK.search(rest[1:])):
        return False
    return bool(_AFTER_A_NAME.match(rest)) and not re.search(r"\b(?:not|isnt|wasnt|or)\b", rest)


def _folded(text: str) -> str:
    """Without accents, quotation marks, a list's brackets and a full stop."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(re.sub("[\"'‘’“”]", "", "".join(letters)).split()).strip("[].!")


def _upheld(found: Iterable[re.Match[str]]) -> Iterator[re.Match[str]]:
    return (each for each in found if not _is_dismissed(each.string, each.start()))


def _is_dismissed(line: str, start: int) -> bool:
    return bool(_DISMISSAL.search(_just_before(line, start)))


def _just_before(line: str, start: int) -> str:
    """A few words, since a model that is stuck may write a line of thousands of numbers."""
    return line[max(start - 40, 0) : start]


def _stated(line: str, question: str) -> list[_Stated]:
    """The numbers that are offered as a result, and not denied, in brackets or only quoted."""
    if any(figures_in(bare := _REMARK.sub("", line))):
        line = bare
    line = re.sub(r"(?<![\d/.])(\d{1,9})/([1-9]\d{0,8})(?![\d/]|\.\d)", _quotient, line)
    figures = [f for f in figures_in(line) if f.readings and not _is_dismissed(line, f.start)]
    results = [figure for figure in figures if not _is_context(figure, line, question)]
    figures = results or figures
    ends, starts = [0, *(f.end for f in figures)], [*(f.start for f in figures), len(line)]
    gaps = [line[end:start] for end, start in zip(ends, starts, strict=True)]
    return [_Stated(f.readings[0], *gaps[at : at + 2]) for at, f in enumerate(figures)]


def _quotient(fraction: re.Match[str]) -> str:
    return f"{Decimal(fraction[1]) / Decimal(fraction[2]):f}"


def _is_context(figure: Figure, line: str, question: str) -> bool:
    """As 2019 is in "34.65 in 2019" if the question has it, and in "mean 2019 = 34.65"."""
    if re.match(r" ?=|: ", line[figure.end :]):
        return True
    before = re.search(r"(\w+) \W?$", _just_before(line, figure.start).lower())
    if not before or before[1] in _LINKS:
        return False
    is_asked = any(figure.readings == asked.readings for asked in figures_in(question))
    return is_asked and (before[1] in _PREPOSITIONS or before[0] + figure.text in question.lower())


def _names_come_after(numbers: list[_Stated], names: Sequence[str]) -> bool:
    """As in "7 cats and 6 dogs"."""
    return all(_meant(each.trail, names)[0] for each in numbers) and not any(
        _has_a_name(first.lead, names) for first in numbers[:1]
    )


def _has_a_name(lead: str, names: Sequence[str]) -> bool:
    return bool(re.search(r"[^\W\d]\w*\W?\s*[=:]", lead) or _meant(lead, names)[0])


def _meant(lead: str, names: Sequence[str]) -> tuple[str | None, tuple[int, float]]:
    """The one name that shares most words with the text, and how well it fits."""
    fits = {}
    for name in names:
        words = _words(name) - {"of", "in", "value"} or _words(name)
        if shared := len(words & _words(lead)):
            fits[name] = shared, shared / len(words)
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    return (best[0], fits[best[0]]) if len(best) == 1 else (None, (0, 0))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
