"""Notices values that a conversion blanks or misreads."""

import ast
import re
from collections import deque
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.core.strings.accessor import StringMethods

from ..calls import Call, Steps, watch
from ..syntax import attributes_in
from . import wording

_TARGETS = {"to_numeric": "numbers", "to_datetime": "dates", "to_timedelta": "durations"}
_SAMPLE = 1000
_NUMBER = re.compile(r"[-+\d.,]+")
_REST_OF_A_NUMBER = re.compile(r",\d|\.0*[1-9]")
_TWO_NUMBERS = re.compile(r"\d\s*[^\d\s.,'’]\D{0,20}\d")
_CONVERSION = re.compile(r"\b(?:to_numeric|(?:float|int)\d*)\b", re.IGNORECASE)
_NANOSECONDS_IN_A_MONTH = 31 * 86_400 * 10**9


class _Loss(NamedTuple):
    labels: Any
    places: Any
    text: str
    takes_a_default: bool
    """Whether one value for all of them may be meant, as "other" is after a mapping."""


_losses = deque[_Loss](maxlen=10)


@watch(pd.to_numeric, pd.to_datetime, pd.to_timedelta, indirectly=True)
def _parsing(call: Call) -> Steps:
    source = call["arg"]
    if call["errors"] == "coerce":
        _note_losses(
            call, source, (yield), f"were not {_TARGETS[call.function]}", takes_a_default=False
        )


@watch(pd.to_datetime)
def _dates_from_numbers(call: Call) -> Steps:
    source, is_explained = call["arg"], call["unit"] or call["format"]
    is_small = source.dtype.kind in "iuf" and source.abs().max() < _NANOSECONDS_IN_A_MONTH
    yield
    if is_small and not is_explained:
        call.found(
            "misread",
            f"The numbers{wording.in_column(source.name)}, such as "
            f"{wording.value(source.dropna().iloc[0])}, all became dates in January 1970.",
        )


@watch(pd.Series.map, pd.Series.apply)
def _mapping(call: Call) -> Steps:
    source, is_a_function = call["self"], callable(call["func"])
    result = yield
    if not is_a_function:
        _note_losses(call, source, result, "were not in the mapping", takes_a_default=True)
    # A function that gives text may well mean to pick out some values only.
    elif source.dtype.kind == "O" and result.dtype.kind in "ifMm":
        _note_losses(call, source, result, "came out blank", takes_a_default=False)
        pairs = zip(source.iloc[:_SAMPLE], result, strict=False)
        if any(number and str(cell).strip() == f"{number:g}" for cell, number in pairs):
            had_a_value = source.astype("str").str.contains("[1-9]")
            zeroed = result.fillna(1).mask(had_a_value & (result == 0))
            _note_losses(call, source, zeroed, "became 0", takes_a_default=False)


@watch(pd.cut)
def _binning(call: Call) -> Steps:
    source = call["x"]
    _note_losses(call, source, (yield), "were in none of the bins", takes_a_default=True)


@watch(StringMethods.replace, StringMethods.strip, StringMethods.lower, StringMethods.upper)
def _text_methods(call: Call) -> Steps:
    if (source := call["self"]._orig).dtype == object:  # only this type can mix text with numbers
        _note_losses(call, source, (yield), "were not text and became blank", takes_a_default=False)


@watch(StringMethods.isnumeric, StringMethods.isdigit, StringMethods.isdecimal)
def _picking_numbers(call: Call) -> Steps:
    """As a filter before a conversion, it drops "7.5" and "1,200" along with the words."""
    source = call["self"]._orig
    is_picked = (yield).fillna(False).astype(bool)
    if call.picks_rows and _CONVERSION.search(ast.unparse(call.seen.syntax.tree)):
        kept = source.where(is_picked | _has_no_digit(source))
        why = f"have more than digits and were left out by {call.function}"
        _note_losses(call, source, kept, why, takes_a_default=False)


@watch(StringMethods.extract)
def _extracting(call: Call) -> Steps:
    source, pattern = call["self"]._orig, re.compile(call["pat"], call["flags"])
    result = yield
    if pattern.groups > 1:
        return
    result = result.squeeze(axis="columns") if result.ndim > 1 else result
    matches = [found for text in source.dropna().iloc[:_SAMPLE] if (found := pattern.search(text))]
    if not all(_NUMBER.fullmatch(found[1] or "0") for found in matches):
        return
    kept = result.mask(_has_no_digit(source), "") if matches else result
    _note_losses(call, source, kept, "did not match the pattern", takes_a_default=False)
    for found in matches:
        if found.end(1) == found.end() and _REST_OF_A_NUMBER.match(found.string, found.end()):
            _note_misreading(call, source, "cut numbers short", found.string, found[1])
            return


@watch(StringMethods.replace)
def _keeping_only_digits(call: Call) -> Steps:
    source, pattern = call["self"]._orig, call["pat"]
    if call["regex"] and re.match(r"\[\^|\\D", pattern):
        for cell, result in zip(source.iloc[:_SAMPLE], (yield), strict=False):
            if isinstance(cell, str) and _TWO_NUMBERS.search(cell) and _NUMBER.fullmatch(result):
                _note_misreading(call, source, "joined separate numbers", cell, result)
                return


@watch(pd.Series.fillna, pd.Series.combine_first)
def _filling(call: Call) -> Steps:
    """Code may read in a second way what the first has blanked."""
    if call.get("inplace") is True or not _losses:
        return
    given = [call["self"], call["value" if call.function == "fillna" else "other"]]
    columns = [each for each in given if isinstance(each, pd.Series)]
    result = yield
    for loss in _losses:
        if (len(columns) > 1 or loss.takes_a_default) and result.index.equals(loss.labels):
            was_blank = any(each.isna().to_numpy()[loss.places].all() for each in columns)
            if was_blank and result.notna().to_numpy()[loss.places].all():
                call.mended(loss.text)


def _note_losses(call: Call, source: Any, result: Any, why: str, takes_a_default: bool) -> None:
    if np.ndim(source) != 1 or not (is_blank := np.asarray(pd.isna(result))).any():
        return
    source = pd.Series(source)
    lost = source.reset_index(drop=True)[is_blank].dropna()
    lost = lost[~lost.isin([each for each in lost.unique()[:_SAMPLE] if _is_a_placeholder(each)])]
    if lost.empty or _only_looks_for_blanks(call):
        return
    example = max(lost.iloc[:_SAMPLE], key=lambda each: any(map(str.isdigit, str(each))))
    text = (
        f"{len(lost):,} of {source.count():,} values{wording.in_column(source.name)} {why}, "
        f"such as {wording.value(example)}."
    )
    call.found("lost", text, column=source.name if isinstance(source.name, str) else None)
    _losses.append(_Loss(source.index, lost.index.to_numpy(), text, takes_a_default))


def _only_looks_for_blanks(call: Call) -> bool:
    """`notna` by itself makes a filter, which drops them."""
    match [attributes_in(steps) for steps in call.uses]:
        case [["isna" | "isnull", *_]] | [["notna" | "notnull", _, *_]]:
            return True
    return False


def _note_misreading(call: Call, source: Any, how: str, cell: object, result: object) -> None:
    call.found(
        "misread",
        f"The pattern {how}{wording.in_column(source.name)}, such as "
        f"{wording.value(cell)} to {wording.value(result)}.",
    )


def _has_no_digit(source: Any) -> Any:
    """Such a value had no number to lose."""
    return ~source.str.contains(r"\d", na=False)


def _is_a_placeholder(cell: object) -> bool:
    return isinstance(cell, str) and not any(map(str.isalnum, cell))
