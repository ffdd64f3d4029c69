"""Dates as people write them."""

import re
from datetime import datetime
from typing import Any

import pandas as pd

from .numerals import shapes

ISO = "ISO8601"

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_ROUGHLY = re.compile(
    rf"(?:\d{{1,4}}[-/.年] ?\d\d?[-/.月] ?\d{{1,4}}日?|\d\d?[- /]?{_MONTH}[- /,]*\d{{2,4}}"
    rf"|{_MONTH}[- ]\d\d?,?[- ]\d{{2,4}})(?:[T, ]+\d\d?:\d\d.{{0,25}})?",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[+-]\d\d(:?\d\d)?)?)?")
_ZONE = r":[0-9.]+ ?(?:Z|[+-][0-9:]+)$"
_DAYS = (
    *("%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%Y年%m月%d日"),
    *(f"%d{s}%m{s}{year}" for s in ("/", "-", ".", ". ") for year in ("%Y", "%y")),
    *(f"%m{s}%d{s}{year}" for s in "/-." for year in ("%Y", "%y")),
    *(f"%d{s}{m}{s}{y}" for s in (" ", "-", "/", "") for m in ("%b", "%B") for y in ("%Y", "%y")),
    *(f"{month} %d{comma} %Y" for month in ("%b", "%B") for comma in (",", "")),
)
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_TIMES = ("", *(f"{gap}{clock}" for gap in (" ", ", ") for clock in _CLOCKS))
_NAMED_FOR_DATES = re.compile(
    r"(?i:(?<!to )\bdate\b|datum|fecha|дата|timestamp|^(day|when)$|^(created|updated) ?(at|on)$)"
    r"|[a-z](?<!To)Date|日期|日付|날짜"
)
_NUMBERED: dict[str, dict[str, Any]] = {
    r"(19|20)[0-9]{6}": {"format": "%Y%m%d"},
    r"(3[0-9]|4[0-9]|5[0-4])[0-9]{3}(\.[0-9]+)?": {"unit": "D", "origin": "1899-12-30"},
    r"1[0-9]{9}": {"unit": "s"},
    r"1[0-9]{12}": {"unit": "ms"},
}
_DASHED = re.compile(r"\d\d-\d\d-\d\d")
# Such as 1.2.10, which is a version.
_DOUBTFUL = re.compile(r"(\d\.\d\d?|\d\d?\.\d)\.\d\d")


def looks_like_one(text: str) -> bool:
    return bool(_ROUGHLY.fullmatch(text))


def in_numbers(name: object, texts: Any) -> dict[str, Any] | None:
    """The options that read such numbers as 20260131 or 46053, if the name says they are dates."""
    if not _NAMED_FOR_DATES.search(str(name).replace("_", " ")):
        return None
    fitting = (how for pattern, how in _NUMBERED.items() if texts.str.fullmatch(pattern).all())
    options = next(fitting, None)
    if options and "format" in options and _parse(texts, options).isna().any():
        return None
    return options


def readings(texts: Any) -> dict[str, dict[str, Any]]:
    """The options for `pd.to_datetime` that read them all, under `day`, `month` or `sure`."""
    kinds = shapes(texts.tolist())
    if not all(map(looks_like_one, kinds)) or any(map(_DOUBTFUL.fullmatch, kinds)):
        return {}
    if all(map(_ISO.fullmatch, kinds)):
        options = {"format": ISO} | ({"utc": True} if texts.str.contains(_ZONE).any() else {})
        return {"sure": options} if _parse(texts, options).notna().all() else {}
    found: dict[str, dict[str, Any]] = {}
    for day in _DAYS:
        order = "day" if re.match("%d.+%m", day) else "month" if day[:2] == "%m" else "sure"
        if order not in found and (formats := _formats(texts, day)):
            mixed = {"format": "mixed", "dayfirst": order == "day"}
            found[order] = {"format": formats[0]} if len(formats) == 1 else mixed
    if _DASHED.fullmatch(texts.iloc[0]) and _formats(texts, "%y-%m-%d"):
        # Real dates lie closer together than the same digits read backwards.
        year_first = {"format": "%y-%m-%d"}
        if all(_span(texts, year_first) < _span(texts, other) for other in found.values()):
            return {"sure": year_first}
    if len(found) == 2 and _parse(texts, found["day"]).equals(_parse(texts, found["month"])):
        return {"sure": found["day"]}
    return found


def doubt_about_years(texts: Any, options: dict[str, Any]) -> str | None:
    if "%y" not in options.get("format", ""):
        return None
    moments = _parse(texts, options)
    is_far_off = moments.max().year > datetime.now().year + 5
    if not (is_far_off or _DASHED.fullmatch(texts.iloc[0])):
        return None
    return f"{texts.iloc[moments.argmax()]!r} is assumed to be {moments.max():%d %B %Y}."


def _span(texts: Any, options: dict[str, Any]) -> Any:
    moments = _parse(texts, options)
    return moments.max() - moments.min()


def _formats(texts: Any, day: str) -> list[str]:
    """Those that it takes to read them all, if there are such: some may lack a time."""
    formats: list[str] = []
    while len(texts):
        fitting = (day + time for time in _TIMES if _fits(texts.iloc[0], day + time))
        if not (found := next(fitting, None)) or found in formats:
            return []
        formats.append(found)
        texts = texts[_parse(texts, {"format": found}).isna()]
    return formats


def _fits(text: str, pattern: str) -> bool:
    try:
        datetime.strptime(text, pattern)
    except ValueError:
        return False
    return True


def _parse(texts: Any, options: dict[str, Any]) -> Any:
    return pd.to_datetime(texts, errors="coerce", **options)
