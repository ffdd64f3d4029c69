"""Notices values that a conversion blanks or misreads."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.core.strings.accessor import StringMethods

from ..calls import Call, Steps, watch
from ..syntax import attributes_in
from . import wording

_TARGETS = {"to_numeric": "numbers", "to_datetime": "dates", "to_timedelta": "durations"}
_SAMPLE = 1000
_LOOKS_FOR_BLANKS = {"isna", "isnull", "notna", "notnull"}
_FILLS_BLANKS = {"fillna", "combine_first"}
_NANOSECONDS_IN_A_MONTH = 31 * 86_400 * 10**9


@watch(pd.to_numeric, pd.to_datetime, pd.to_timedelta, indirectly=True)
def _parsing(call: Call) -> Steps:
    source = call["arg"]
    if call["errors"] == "coerce":
        _note_losses(call, source, (yield), f"were not {_TARGETS[call.function]}")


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
    # A function that gives text may well mean to pick out some values only.
    if not is_a_function or (source.dtype.kind == "O" and result.dtype.kind in "fMm"):
        why = "came out blank" if is_a_function else "were not in the mapping"
        _note_losses(call, source, result, why, unless=_FILLS_BLANKS)


@watch(pd.cut)
def _binning(call: Call) -> Steps:
    source = call["x"]
    _note_losses(call, source, (yield), "were in none of the bins", unless=_FILLS_BLANKS)


@watch(StringMethods.replace, StringMethods.strip, StringMethods.lower, StringMethods.upper)
def _text_methods(call: Call) -> Steps:
    if (source := call["self"]._orig).dtype == object:  # only this type can mix text with numbers
        _note_losses(call, source, (yield), "were not text and became blank", _FILLS_BLANKS)


@watch(StringMethods.extract)
def _extracting(call: Call) -> Steps:
    source, pattern = call["self"]._orig, re.compile(call["pat"], call["flags"])
    result = yield
    if pattern.groups > 1:
        return
    result = result.squeeze(axis="columns") if result.ndim > 1 else result
    matches = [found for text in source.dropna().iloc[:_SAMPLE] if (found := pattern.search(text))]
    if not all(re.fullmatch(r"[-+\d.,]+", found[1] or "0") for found in matches):
        return
    # A value with no digit had no number to lose.
    with_digits = source.where(source.str.contains(r"\d")) if matches else source
    _note_losses(call, with_digits, result, "did not match the pattern", _FILLS_BLANKS)
    for found in matches:
        if found.end(1) == found.end() and re.match(r"[.,]\d", found.string[found.end() :]):
            call.found(
                "misread",
                f"The pattern cut numbers{wording.in_column(source.name)} short, such as "
                f"{wording.value(found.string)} to {wording.value(found[1])}.",
            )
            return


def _note_losses(
    call: Call, source: Any, result: Any, why: str, unless: set[str] | None = None
) -> None:
    """There is no loss if the code applies one of `unless` to the result."""
    if np.ndim(source) != 1 or not (is_blank := np.asarray(pd.isna(result))).any():
        return
    source = pd.Series(source)
    lost = source[is_blank].dropna()
    lost = lost[~lost.isin([each for each in lost.unique()[:_SAMPLE] if _is_a_placeholder(each)])]
    following = {name for steps in call.uses for name in attributes_in(steps)[:1]}
    is_a_search = following and following <= _LOOKS_FOR_BLANKS and len(call.uses) == 1
    if lost.empty or is_a_search or following & (unless or set()):
        return
    example = max(lost.iloc[:_SAMPLE], key=lambda each: any(map(str.isdigit, str(each))))
    call.found(
        "lost",
        f"{len(lost):,} of {source.count():,} values{wording.in_column(source.name)} {why}, "
        f"such as {wording.value(example)}.",
        column=source.name if isinstance(source.name, str) else None,
    )


def _is_a_placeholder(cell: object) -> bool:
    return isinstance(cell, str) and not any(map(str.isalnum, cell))
