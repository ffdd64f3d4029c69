"""Finds the sums, such as "3 boxes x $4 = $12", in working that is written for people."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import NamedTuple

_NUMBER = r"(?:[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})"
_PLAIN_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\\(?:boxed|text|mathrm)\{([^{}]*)\}", r"\1"),
        (r"\\d?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1) / (\2))"),
        (r"(?<=[\d)]) ?\*\* ?(?=\d)", "^"),
        (r"\\left|\\right|\\[()\[\],]|\\(?=[$%])|[$€£¥]|\*\*|^\s*[-*] ", ""),
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"\\times|\\cdot|[×·]|(?<=[\w)%]) +x +(?=[\d(.])|(?<=\d)x(?=\d)", " * "),
        (r"(?:(?<=%)|(?<=/\d)) of (?=\d)", " * "),
        (r"\b(\d{1,9}) (\d/\d)\b", r"(\1 + \2)"),
        (r"(?<=\* )100 ?%", "100"),
        (r"\\div|÷", " / "),
        (r"[−–]", "-"),
        (r"≈|\\approx", "="),
        (r"(?<=[a-z\d])[/-](?=[a-z]{2})", " "),  # $3/hour, 3-mile
        (r"(?<=[\d)])\((?=\d)", " * ("),
        (r"\([A-Za-z][A-Za-z' ]+\)", " "),
    ]
]  # fmt: skip
_CLAUSE_BREAK = re.compile(r"[:;]|[,.] |\b(?:is|are|be|was|were)\b")
_TERM = re.compile(rf"{_NUMBER}(?: ?%)?|[^\W\d]+(?:['’]s)?|\S")
_CLAIM = re.compile(rf"(?P<number>(?>{_NUMBER}))(?P<percent> ?%)?+(?!\w|[A-Za-z ]*[-+*/^] *[\d(])")
_OPERATORS = {"+", "-", "*", "/", "^"}
_LONGEST_LINE = 1000
_UNITS_OF_A_KIND = [
    ("second", "minute", "hour", "day", "week", "month", "year"),
    ("inch", "foot", "feet", "yard", "mile"),
    ("cent", "dollar"),
]
# Over a term's kind: n for a number, o for an operator, and brackets.
_ARITHMETIC = re.compile(r"\(*n\)*(?:o\(*n\)*)+")

Term = Decimal | str


class Sum(NamedTuple):
    terms: list[Term]
    """Numbers, brackets and operators, and nothing else of what the model wrote."""
    result: Decimal
    """As claimed."""


def sums_in(working: str) -> Iterator[Sum]:
    for sides in _equations(working):
        waiting: list[Term] = []
        for left, right in pairwise(sides):
            # Of "a + b = c + d = e", the first form is the nearest to the given numbers.
            waiting = waiting or _arithmetic_ending(_CLAUSE_BREAK.split(left)[-1])
            if waiting and (claim := _CLAIM.match(right)):
                needs_scaling = claim["percent"] and Decimal(100) not in waiting
                terms = ["(", *waiting, ")", "*", Decimal(100)] if needs_scaling else waiting
                yield Sum(terms, Decimal(claim["number"]))
                waiting = []


def _equations(working: str) -> Iterator[list[str]]:
    """Each as its sides. One goes on in the next line, if that has the same left side or none."""
    sides = [""]
    for line in working.splitlines():
        line = line[:_LONGEST_LINE]
        for pattern, plain in _PLAIN_SPELLINGS:
            line = pattern.sub(plain, line)
        first, *rest = (side.strip() for side in line.split("="))
        if rest and first in ("", sides[0]):
            sides += rest
        elif first:
            yield sides
            sides = [first, *rest]
    yield sides


def _arithmetic_ending(clause: str) -> list[Term]:
    """What comes before two numbers in a row is prose."""
    terms = [] if _adds_unlike_units(clause) else _terms(clause)
    kinds = "".join(map(_kind, terms))
    start = kinds.rfind("nn") + 1
    depths = list(accumulate((kind == "(") - (kind == ")") for kind in kinds[start:]))
    is_whole = _ARITHMETIC.fullmatch(kinds, start) and min(depths) == depths[-1] == 0
    return terms[start:] if is_whole else []


def _adds_unlike_units(clause: str) -> bool:
    units = [
        {unit for unit in kind if re.search(rf"\d {unit}e?s? *(?:[-+]|$)", clause)}
        for kind in _UNITS_OF_A_KIND
    ]
    return any(len(each) > 1 for each in units)


def _terms(text: str) -> list[Term]:
    """Words are units, and go. Unknowns stay: a single letter, or a word after an operator."""
    terms: list[Term] = []
    for term in _TERM.findall(text):
        if re.match(_NUMBER, term):
            number = Decimal(term.rstrip("% "))
            terms.append(number.scaleb(-2) if term.endswith("%") else number)
        elif (len(term) == 1 and term not in "aAI") or not _OPERATORS.isdisjoint(terms[-1:]):
            terms.append(term)
    return terms


def _kind(term: Term) -> str:
    if isinstance(term, Decimal):
        return "n"
    return "o" if term in _OPERATORS else term if term in "()" else "?"
