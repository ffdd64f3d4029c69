"""Tells what a reply states from what it asks or suggests, by its form and in any language."""

import re
from collections.abc import Sequence
from datetime import date

from interpreter.agent.checks.figures import figures_in

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!^\d\.)(?<!^\d\d\.)\s+|(?<=[。！？؟])")
_QUESTION = re.compile(r"[?？؟][\W_]{0,9}$")
_LIST_ITEM = re.compile(r"[ \t]{0,12}(?:[-*+•]|\d{1,2}[.)]) +(?=\S.{14})")
_COUNTS = {str(count) for count in range(1, 11)}
_DIGITS_OF_A_RULE_OF_THUMB = 2


def statements_in(reply: str, values: Sequence[str]) -> tuple[str, bool]:
    """The reply without its questions and suggestions, and whether it had any.

    `values` are those of the tables' text columns.
    """
    lines = reply.splitlines()
    ideas = [line for line in lines if _is_a_suggestion(line, values)]
    ideas = ideas if len(ideas) > 1 else []
    sentences = [part for line in lines if line not in ideas for part in _SENTENCE_END.split(line)]
    stated = [sentence for sentence in sentences if not _only_asks(sentence)]

    return "\n".join(stated), bool(ideas) or len(stated) < len(sentences)


def has_a_result(reply: str, figures: Sequence[str]) -> bool:
    """Whether one of these figures is worked out, and no rule of thumb in the midst of advice."""
    sentences = [each for line in reply.splitlines() for each in _SENTENCE_END.split(line) if each]
    ends = {each.text for end in (*sentences[:1], *sentences[-2:]) for each in figures_in(end)}
    is_exact = any(
        len(re.sub(r"\D", "", f).strip("0")) > _DIGITS_OF_A_RULE_OF_THUMB for f in figures
    )
    return is_exact or "=" in reply or not ends.isdisjoint(figures)


def without_today(reply: str) -> str:
    """The model is told the date, which it may write in any order and language."""
    today = date.today()
    day, month = rf"0?{today.day}(?:st|nd|rd|th)?", rf"(?:0?{today.month}|[^\W\d]{{3,12}})"
    gap = r"(?:[-./, 年月]{1,2}| [^\W\d]{2} )"
    orders = (day, month, today.year), (month, day, today.year), (today.year, month, day)
    forms = "|".join(gap.join(map(str, order)) for order in orders)
    return re.sub(rf"(?<!\d)(?:{forms})(?!\d)", " ", reply)


def _only_asks(sentence: str) -> bool:
    is_a_question = bool(_QUESTION.search(sentence))
    return is_a_question and all(figure.text in _COUNTS for figure in figures_in(sentence))


def _is_a_suggestion(line: str, values: Sequence[str]) -> bool:
    """An item such as "Plot the top 5 products". One that counts a value is a finding."""
    if not (marker := _LIST_ITEM.match(line)):
        return False
    text = line[marker.end() :].rstrip(" .*")
    figures = list(figures_in(text))
    if any(figure.text not in _COUNTS or figure.end == len(text) for figure in figures):
        return False
    return not (figures and any(value.casefold() in text.casefold() for value in values))
