"""The world's names of months and weekdays, and its currency signs, from Babel.

Collecting them takes seconds, so the image's build saves them.
"""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_SAVED = Path(__file__).with_suffix(".json")
_FEWEST_SPEAKERS_PERCENT = 20


class Vocabulary(NamedTuple):
    months: dict[str, dict[str, int]]
    """For each name, the month from 1 to 12 that it means in each language."""
    weekdays: dict[str, list[int]]
    """Monday is 0."""
    currencies: dict[str, list[str]]
    """For each sign or code, the decimal marks of the countries that write it for their own."""
    time_units: dict[str, str]
    """`h` or `min`."""


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(*json.loads(_SAVED.read_bytes())) if _SAVED.exists() else _collect()


def save() -> None:
    _SAVED.write_text(json.dumps(_collect()))


def key(word: str) -> str:
    return word.casefold().strip(" .")


def _collect() -> Vocabulary:
    from babel import numbers

    months: dict[str, dict[str, int]] = defaultdict(dict)
    weekdays: dict[str, set[int]] = defaultdict(set)
    currencies: dict[str, set[str]] = defaultdict(set)
    time_units: dict[str, str] = {}
    for locale in _locales():
        for number, name in _names(locale.months):
            for form in (name, name[:3]) if len(name) > 3 else (name,):
                months[form].setdefault(locale.language, number)
        for number, name in _names(locale.days):
            weekdays[name].add(number)
        for code in numbers.get_territory_currencies(locale.territory):
            currencies.setdefault(code, set())  # a code is written in any country
            sign = numbers.get_currency_symbol(code, locale).rstrip(".")
            currencies[sign] |= (
                {numbers.get_decimal_symbol(locale)} - {""} if sign != code else set()
            )
        for unit, short in (("duration-hour", "h"), ("duration-minute", "min")):
            names = locale.unit_display_names.get(unit, {}).values()
            time_units |= {key(name): short for name in names if len(name) > 2}
    time_units.pop("time", None)  # the Norwegian for an hour
    return Vocabulary(
        dict(months),
        {name: sorted(days) for name, days in weekdays.items()},
        {sign: sorted(marks) for sign, marks in currencies.items()},
        time_units,
    )


def _locales() -> list[Any]:
    """Those of each country's official languages."""
    from babel import Locale, core, localedata

    wanted = (
        f"{language}_{territory}"
        for territory, languages in core.get_global("territory_languages").items()
        for language, facts in languages.items()
        if facts.get("official_status") and facts["population_percent"] > _FEWEST_SPEAKERS_PERCENT
    )
    return [Locale.parse(name) for name in sorted(wanted) if localedata.exists(name)]


def _names(calendar: Any) -> list[tuple[int, str]]:
    forms = [calendar[use][width] for use in calendar for width in ("wide", "abbreviated")]
    names = [(number, key(name)) for form in forms for number, name in form.items()]
    return [(number, name) for number, name in names if not any(map(str.isdigit, name))]
