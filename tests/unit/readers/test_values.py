"""A conversion loses nothing, and takes its reading from what the file offers."""

import pandas as pd
import pytest


def column(read, name, values, separator=",", **read_as):
    rows = "".join(f'x{at}{separator}"{value}"\n' for at, value in enumerate(values))
    found = read(f"id{separator}{name}\n{rows}", **read_as)
    return [row[1] for row in found.table[1:]], found


def test_a_comma_in_a_header_does_not_make_commas_the_separator(read):
    rows = [f"{n % 28 + 1:02}.03.2026;Nord;{100 + n},25" for n in range(40)]
    titled = read("\n".join(["Umsatz, März 2026", "Datum;Region;Betrag, EUR", *rows]))
    lines = [f"{row};x" if at % 20 else row for at, row in enumerate(rows)]
    short = read("\n".join(["Datum;Region;Betrag, EUR;Notiz", *lines]))
    assert [each.frame["Betrag, EUR"].sum() for each in (titled, short)] == [4790, 4790]


def test_stray_quotation_marks_swallow_no_rows(read):
    found = read('id\tsaid\tstars\n1\t"Great lamp\t5\n2\tok\t3\n3\tit is 20"\t4\n4\tno\t1\n')
    assert found.frame["stars"].tolist() == [5, 3, 4, 1]


@pytest.mark.parametrize(
    ("name", "values", "meant"),
    [
        ("n", ["$2.500", "$35.000", "$800"], [2500, 35000, 800]),
        ("n", ["Rp 25.000", "Rp 1.500"], [25000, 1500]),
        ("n", ["£1,200", "£3,400"], [1200, 3400]),
        ("n", ["1,200.00 DR", "45.00 CR"], [-1200, 45]),
        ("n", ["12.50", "45.00 CR"], [12.5, -45]),
        ("n", ["RM1,200.00", "RM35.50"], [1200, 35.5]),
        ("n", ["1 200,50 zł", "35,00 zł"], [1200.5, 35]),
        ("n", ["1.500.000.000", "2.400.000.000"], [15e8, 24e8]),
        ("n", ["1'200.–", "49.50"], [1200, 49.5]),
        ("n", ["△300", "1150"], [-300, 1150]),
        ("code", ["K21.9", "R10.4"], ["K21.9", "R10.4"]),
        ("code", ["Q1", "Q2"], ["Q1", "Q2"]),
        ("d", ["12 janv. 2026", "3 févr. 2026"], ["2026-01-12", "2026-02-03"]),
        ("d", ["3 Januari 2026", "17 Mei 2026"], ["2026-01-03", "2026-05-17"]),
        ("d", ["5 de marzo de 2026", "1 de mayo de 2026"], ["2026-03-05", "2026-05-01"]),
        ("d", ["Montag, 5. Januar 2026", "Freitag, 6. März 2026"], ["2026-01-05", "2026-03-06"]),
        ("d", ["5 января 2026 г.", "6 мая 2026 г."], ["2026-01-05", "2026-05-06"]),
        ("d", ["2026年1月5日", "2026年12月6日"], ["2026-01-05", "2026-12-06"]),
        ("d", ["March 1st, 2026", "May 22nd, 2026"], ["2026-03-01", "2026-05-22"]),
        ("d", ["2026-01-15", "24/03/2026"], ["2026-01-15", "2026-03-24"]),
        ("d", ["03.04.2026", "05.04.2026"], ["2026-04-03", "2026-04-05"]),
        ("Date (DD/MM/YYYY)", ["03/04/2026"], ["2026-04-03"]),
        ("Fecha dd/mm/aaaa", ["03/04/2026"], ["2026-04-03"]),
        ("d", ["Fri 03/04/2026"], ["2026-04-03"]),
        ("born", ["14/03/55", "20/07/88"], ["1955-03-14", "1988-07-20"]),
        ("born", ["14/03/55"], ["1955-03-14"]),
        ("d", ["2026-01-31 18:30:00 -0800"], ["2026-01-31 18:30:00-08:00"]),
        ("Hours", ["32:15", "7:30"], [pd.Timedelta("32h15m"), pd.Timedelta("7h30m")]),
        ("time", ["32:15", "1:02:15"], [pd.Timedelta("32m15s"), pd.Timedelta("1h2m15s")]),
        ("Stunde", ["09:15", "17:30"], ["09:15", "17:30"]),
    ],
)
def test_values_that_can_be_settled_are_read_with_no_doubt(read, name, values, meant):
    got, found = column(read, name, values)
    assert (got, found.warning) == (meant, "")


@pytest.mark.parametrize(
    ("values", "taken", "other"),
    [
        (
            ["26/01/05", "26/01/20", "26/02/03", "26/02/17"],
            ["2026-01-05", "2026-01-20", "2026-02-03", "2026-02-17"],
            ["2005-01-26", "2020-01-26", "2003-02-26", "2017-02-26"],
        ),
        (["03/04/2026"], ["2026-03-04"], ["2026-04-03"]),
        (["345.1", "345.10"], ["345.1", "345.10"], [345.1, 345.1]),
        (["1,3", "2", "2,10"], ["1,3", "2", "2,10"], [1.3, 2, 2.1]),
        (["1,234"], [1234], [1.234]),
        (["32:15"], [pd.Timedelta("32h15m")], [pd.Timedelta("32m15s")]),
    ],
)
def test_a_doubt_offers_the_other_reading(read, values, taken, other):
    got, found = column(read, "v", values)
    assert (got, bool(found.warning)) == (taken, True)
    for choice, meant in zip(found.choices, (taken, other), strict=False):
        got, settled = column(read, "v", values, **choice.read_as)
        assert (got, settled.warning) == (meant, "")


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("d,day\n03/04/2026,Friday\n06/04/2026,Monday\n", "2026-04-03"),
        ("d,Tag\n03/04/2026,Mi\n06/04/2026,Do\n", "2026-03-04"),
        ("d,e\n03/04/2026,25/04/2026\n", "2026-04-03"),
        (
            "d\n" + "".join(f"01/{n % 12 + 1:02}/{2026 + n // 12}\n" for n in range(1, 15)),
            "2026-02-01",
        ),
        (
            "d\n09/01/2026\n03/02/2026\n11/02/2026\n02/03/2026\n01/05/2026\n08/05/2026\n",
            "2026-01-09",
        ),
    ],
)
def test_other_columns_and_the_order_of_the_rows_settle_dates(read, content, first):
    found = read(content)
    assert (found.table[1][0], found.warning) == (first, "")


def test_times_in_several_zones_keep_their_local_day_and_their_moment(read):
    found = read("at\n2026-01-31 18:30:00 -0800\n2026-07-31 18:30:00 -0700\n")
    assert found.table[:2] == [
        ["at", "at UTC"],
        ["2026-01-31 18:30:00", "2026-02-01 02:30:00+00:00"],
    ]


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("Qty;Price;Total\n1,200;3;3600\n", 1200),
        ("Qty;Price;Total\n1,200;3;3,6\n", 1.2),
        ("n;who\n1,200;a\n850;b\n2,050;Total\n", 1200),
        ("in;balance\n1,200;1300\n2,500;3800\n1,111;4911\n", 1200),
    ],
)
def test_arithmetic_settles_the_decimal_mark(read, content, first):
    found = read(content)
    assert (found.table[1][0], found.warning) == (first, "")


def test_rs_bare_na_among_quoted_words_is_missing(read):
    found = read('"id","land"\n1,"DE"\n2,NA\n')
    assert (found.frame["land"].count(), found.remarks) == (1, [])


def test_the_user_may_name_the_separator_and_columns_of_text(read):
    found = read("zip^n\n80331^1\n", separator="^", text_columns=["zip"])
    assert found.table == [["zip", "n"], ["80331", 1]]
