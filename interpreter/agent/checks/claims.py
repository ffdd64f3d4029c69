"""Tells what a reply states from what it asks or suggests, by its form and in any language."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from interpreter.agent.checks.figures import figures_in

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!^\d\.)(?<!^\d\d\.)\s+|(?<=[。！？؟])")
_QUESTION = re.compile(r"(?:[?？؟]|か。|[\u0370-\u03ff];)[\W_]{0,9}$")
_LIST_ITEM = re.compile(r"[ \t]{0,12}(?:[-*+•]|\d{1,2}[.)]) +(?=\S.{14})")
# As in "the top 5" or "since 2024".
_PARAMETER = re.compile(r"\d\d?|20\d\d")
_RULE_OF_THUMB = re.compile(r"(?<![\d.,-])\d\d?(?:(?: ?– ?|-| to )\d\d?(?![.,-]?\d)|-(?=[^\W\d]))")


class Sentences(NamedTuple):
    statements: str
    questions: str
    suggestions: str
    """The items of a list, which may also be findings that have no figure."""


def sentences_in(reply: str, values: Sequence[str]) -> Sentences:
    """`values` are those of the tables' text columns."""
    lines = reply.splitlines()
    ideas = [line for line in lines if _is_a_suggestion(line, values)]
    ideas = ideas if len(ideas) > 1 else []
    sentences = [part for line in lines if line not in ideas for part in _SENTENCE_END.split(line)]
    asked = [each for each in sentences if _QUESTION.search(each) and _has_no_result(each)]
    stated = [sentence for sentence in sentences if sentence not in asked]
    return Sentences("\n".join(stated), "\n".join(asked), "\n".join(ideas))


def without_rules_of_thumb(advice: str) -> str:
    """Such as "10 to 12 times" or "a 20-year term". A reply with an equation is no advice."""
    return advice if "=" in advice else _RULE_OF_THUMB.sub(" ", advice)


def without_today(reply: str) -> str:
    """The model is told the date, which it may write in any order and language."""
    today = date.today()
    day, month = rf"0?{today.day}(?:st|nd|rd|th)?", rf"(?:0?{today.month}|[^\W\d]{{3,12}})"
    gap = r"(?:[-./, 年月]{1,2}| [^\W\d]{2} )"
    orders = (day, month, today.year), (month, day, today.year), (today.year, month, day)
    forms = "|".join(gap.join(map(str, order)) for order in orders)
    return re.sub(rf"(?<!\d)(?:{forms})(?!\d)", " ", reply)


def _has_no_result(text: str) -> bool:
    return all(_PARAMETER.fullmatch(figure.text) for figure in figures_in(text))


def _is_a_suggestion(line: str, values: Sequence[str]) -> bool:
    """An item such as "Plot the top 5 products". One that counts a value is a finding."""
    if not (marker := _LIST_ITEM.match(line)):
        return False
    text = line[marker.end() :].rstrip(" .*")
    figures = list(figures_in(text))
    if not _has_no_result(text) or any(figure.end == len(text) for figure in figures):
        return False
    return not (figures and any(value.casefold() in text.casefold() for value in values))
