"""Sheets built from random tables, titles, totals, gaps and locales."""

import csv
import datetime
import io
import random
from collections import Counter
from typing import NamedTuple

import pytest

from tests.unit.readers.conftest import cells_in, workbook


class Locale(NamedTuple):
    separator: str
    marks: str
    """Between thousands, and before decimals."""
    money: str
    day: str
    total: str
    subtotal: str


LOCALES = [
    Locale(",", ",.", "${}", "%m/%d/%Y", "Total", "{} Total"),
    Locale(",", ",.", "£{}", "%d/%m/%Y", "Grand total", "Subtotal"),
    Locale(";", ".,", "{} €", "%d.%m.%Y", "Gesamtbetrag", "{} Ergebnis"),
    Locale(";", " ,", "{} zł", "%Y-%m-%d", "Do zapłaty", "Saldo {}"),
    Locale(";", "'.", "CHF {}", "%d.%m.%y", "Montant dû", "Cumul {}"),
    Locale("\t", ".,", "Rp {}", "%d-%m-%Y", "Semua", "Bagian {}"),
    Locale(",", ",.", "¥{}", "%Y年%m月%d日", "累计", "{} 累计"),
]
NAMES = ["Oak", "Elm", "Ash", "Fir", "Yew", "Pine", "Lime", "Pear", "Plum", "Beech", "Birch"]
GROUPS = ["Nord", "Süd", "East", "West"]


class Made(NamedTuple):
    rows: list
    sums: dict
    """By the column's name, which no other table in the sheet has."""


def make_table(chance, locale, prefix, is_untidy, as_text):
    amounts = [f"{prefix} {word}" for word in ("sales", "cost", "units")[: chance.randint(1, 3)]]
    scales = [(chance.choice([20, 500, 90_000]), chance.choice([1, 1, 10, 0.01])) for _ in amounts]
    styles = [(chance.random() < 0.5, chance.random() < 0.3) for _ in amounts]
    has_days, has_groups = chance.random() < 0.4, chance.random() < 0.6
    has_subtotals = is_untidy and has_groups and chance.random() < 0.4
    day = datetime.date(2026, 1, 1)

    def written(value, unit, is_grouped, is_money):
        if not as_text:
            return round(value, 2)
        text = f"{value:{',' * is_grouped}.{2 if unit < 1 else 0}f}"
        text = text.translate(str.maketrans(",.", locale.marks))
        return locale.money.format(text) if is_money else text

    def row(group, name, when, values):
        when = when.strftime(locale.day) if when and as_text else when
        cells = [written(v, s[1], *how) for v, s, how in zip(values, scales, styles, strict=True)]
        return [*[group] * has_groups, name, *[when] * has_days, *cells]

    def total(label, lines):
        values = [sum(column) for column in zip(*lines, strict=True)]
        return row(label, None if has_groups else label, None, values)

    rows = [[*[f"{prefix} region"] * has_groups, f"{prefix} name", *["day"] * has_days, *amounts]]
    lines, are_above = [], chance.random() < 0.25
    for group in GROUPS[: chance.randint(1 + has_subtotals, 4)]:
        count = chance.randint(2 if has_subtotals else 3, 8)
        own = [[chance.randint(1, top) * unit for top, unit in scales] for _ in range(count)]
        days = [day := day + datetime.timedelta(chance.randint(1, 20)) for _ in own]
        block = [row(group, chance.choice(NAMES), *each) for each in zip(days, own, strict=True)]
        if has_subtotals:
            block.insert(0 if are_above else count, total(locale.subtotal.format(group), own))
        rows, lines = rows + block + [[]] * (is_untidy and chance.random() < 0.1), lines + own
    if is_untidy and chance.random() < 0.6:
        rows.insert(1 if chance.random() < 0.15 else len(rows), total(locale.total, lines))
    if is_untidy and chance.random() < 0.6:
        rows = [[f"The {prefix} report"], *[[]] * chance.randint(0, 1), *rows]
    if is_untidy and chance.random() < 0.3:
        rows += [[], ["Figures are provisional"]]
    return Made(rows, dict(zip(amounts, map(sum, zip(*lines, strict=True)), strict=True)))


def make_sheet(seed, is_untidy):
    chance = random.Random(seed)
    locale, as_text = chance.choice(LOCALES), chance.random() < 0.75
    rows, sums = make_table(chance, locale, "first", is_untidy, as_text)
    for prefix in ("second", "third")[: chance.choice([0, 0, 1, 2]) * is_untidy]:
        more = make_table(chance, locale, prefix, is_untidy, as_text)
        sums |= more.sums
        if prefix == "second" and chance.random() < 0.5:
            width = max(map(len, rows)) + chance.randint(1, 2)
            rows += [[]] * (len(more.rows) - len(rows))
            beside = more.rows + [[]] * len(rows)
            rows = [
                [*a, *[None] * (width - len(a)), *b] for a, b in zip(rows, beside, strict=False)
            ]
        else:
            rows += [[]] * chance.randint(1, 3) + more.rows
    if not as_text:
        return Made(rows, sums), workbook(rows), "t.xlsx"
    width = max(map(len, rows)) * (chance.random() < 0.7)
    padded = ([*row, *[None] * (width - len(row))] for row in rows)
    csv.writer(text := io.StringIO(), delimiter=locale.separator).writerows(padded)
    return Made(rows, sums), text.getvalue(), "t.csv"


def places_of(plan):
    """Every cell that the plan accounts for, as often as it does."""
    aside = [cell for each in plan.set_aside for cell in cells_in(each.cells)]
    return [*aside, *(cells_in(plan.place) - {*aside})]


@pytest.mark.parametrize(("is_untidy", "most_warned"), [(False, 0.02), (True, 0.1)])
def test_each_cell_is_accounted_for_and_each_sum_is_right_or_in_doubt(read, is_untidy, most_warned):
    seeds, warned = range(200), []
    for seed in seeds:
        made, content, name = make_sheet(seed, is_untidy)
        found = read(content, name)
        filled = {(r, c) for r, row in enumerate(made.rows) for c, cell in enumerate(row) if cell}
        counts = Counter(cell for each in found.reading.tables for cell in places_of(each.plan))
        assert {counts[cell] for cell in filled} == {1}, seed
        columns = {name: column for frame in found.frames for name, column in frame.items()}
        is_right = all(
            name in columns and columns[name].sum() == pytest.approx(total)
            for name, total in made.sums.items()
        )
        assert is_right or any(each.choices and each.is_warning for each in found.remarks), seed
        warned += [seed] * bool(found.warning)
    assert len(warned) <= most_warned * len(seeds), warned


SCRAPS = [
    *[None] * 9,
    *[
        "Oak",
        "Elm",
        "Total",
        "Note: x y",
        "a,b",
        'say "hi"',
        "two\nlines",
        " pad ",
        "NA",
        "-",
        "---",
    ],
    *["1", "2", "3", "6", "007", "1.5", "1,5", "1.234", "(4)", "5%", "$3", "1e9", "inf", "2026"],
    *["2026-01-05", "03/04/26", "13.04.2026", "5 mai 2026", "32:15", "TRUE", "#REF!", "kg"],
    *[1, 2, 3, 2.5, 0, True, datetime.date(2026, 1, 5), datetime.time(9), "=A1+A2"],
]


def make_scraps(seed):
    chance = random.Random(seed)
    columns = [chance.sample(SCRAPS, chance.randint(1, 3)) for _ in range(chance.randint(1, 5))]
    rows = [
        [chance.choice(SCRAPS if chance.random() < 0.25 else own) for own in columns]
        for _ in range(chance.randint(1, 12))
    ]
    rows = [row[: chance.randint(0, 5)] if chance.random() < 0.2 else row for row in rows]
    if seed % 3 == 0:
        return workbook(rows), "t.xlsx"
    csv.writer(text := io.StringIO(), delimiter=chance.choice(",;\t")).writerows(rows)
    return text.getvalue(), "t.csv"


def test_any_jumble_is_read_as_its_code_reads_it_or_else_refused_with_a_cause(read):
    for seed in range(300):
        found = read(*make_scraps(seed))
        assert found.frames or "could not be read" in found.warning, seed
