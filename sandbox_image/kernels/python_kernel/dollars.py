"""Keeps matplotlib from reading the text between two amounts of money as a formula."""

import functools
import itertools
import re
from typing import Any

_DOLLAR = re.compile(r"(?<!\\)\$")
_TEX = re.compile(r"\\[A-Za-z]|\^|_\{|^_")
_AWAITS_A_VALUE = re.compile(r"[A-Za-z]\w* ?[=<>] ?")


def watch_text(module: Any) -> None:
    """Only the drawing changes, so `get_text` still gives what the code has set."""
    text = module.Text
    prepare, measure = text._preprocess_math, text._get_rendered_text_width

    @functools.wraps(prepare)
    def prepared(this: Any, line: str) -> Any:
        reads_math = this.get_parse_math() and not this.get_usetex()
        return prepare(this, escaped(line) if reads_math else line)

    @functools.wraps(measure)
    def measured(this: Any, line: str) -> Any:
        return measure(this, escaped(line))

    text._preprocess_math, text._get_rendered_text_width = prepared, measured


def escaped(line: str) -> str:
    """With a backslash before each dollar sign that neither opens nor closes a formula."""
    pieces = _DOLLAR.split(line)
    done, at = pieces[0], 1
    while at < len(pieces):
        if at + 1 < len(pieces) and _is_a_formula(*pieces[at - 1 : at + 2]):
            done, at = f"{done}${pieces[at]}${pieces[at + 1]}", at + 2
        else:
            done, at = rf"{done}\${pieces[at]}", at + 1
    return done


def _is_a_formula(before: str, body: str, after: str) -> bool:
    """As in Pandoc, one has no space inside its signs and no digit after them, unless it is TeX."""
    if _AWAITS_A_VALUE.fullmatch(body):  # as in "$n = $5"
        return True
    leads_to_an_amount = after[:1].isdigit()
    if _TEX.search(body):
        return not (body[0].isdigit() and leads_to_an_amount)
    if body != body.strip() or leads_to_an_amount or before[-1:].isalnum():
        return False
    depths = itertools.accumulate((each in "([") - (each in ")]") for each in body)
    is_only_punctuation = not body.strip("-–/,.+|")  # as in "$$" and "$-$$"
    return not is_only_punctuation and min(depths) >= 0
