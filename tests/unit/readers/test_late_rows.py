"""What differs far down a file counts as it would at the top, also in the code for large tables."""

import pytest

from tests.unit.readers.conftest import as_rows

ROWS = 60_000
START = "zip,day,land,amount\n" + "".join(
    f"{10000 + n % 999},2026-01-{n % 28 + 1:02},{'Deutschland' if n % 2 else 'Côte'},{n % 500}.25\n"
    for n in range(ROWS)
)
SUM = sum(n % 500 + 0.25 for n in range(ROWS))


@pytest.mark.parametrize(
    ("line", "last_row", "said"),
    [
        ("10001,2026-02-01,FR,1.5", [10001, "2026-02-01", "FR", 1.5], None),
        ("01067,2026-02-01,FR,1.5", ["01067", "2026-02-01", "FR", 1.5], "kept as text"),
        (
            "+4915112345678,2026-02-01,FR,1.5",
            ["+4915112345678", "2026-02-01", "FR", 1.5],
            "as text",
        ),
        (f"{10**17},2026-02-01,FR,1.5", [f"{10**17}", "2026-02-01", "FR", 1.5], "as text"),
        ("10001,2026-02-01,NA,1.5", [10001, "2026-02-01", "NA", 1.5], "NA in 'land'"),
        ("10001,2026-02-01, FR ,n/a", [10001, "2026-02-01", "FR", None], None),
        ('10001,2026-02-01,FR,"1,000.5"', [10001, "2026-02-01", "FR", 1000.5], None),
        ("10001,2026-02-01,FR,free", [10001, "2026-02-01", "FR", "free"], "also holds 'free'"),
        ("10001,soon,FR,1.5", [10001, "soon", "FR", 1.5], "also holds 'soon'"),
        ("10001,2026-02-01", [10001, "2026-02-01", None, None], "too few fields"),
    ],
)
def test_a_late_row_is_read_as_an_early_one_would_be(read, line, last_row, said):
    found = read(f"{START}{line}\n")
    assert (len(found.frame), as_rows(found.frame.tail(1))[1]) == (ROWS + 1, last_row)
    assert found.said == "" if said is None else said in found.said


@pytest.mark.parametrize("label", ["Total", ""])
def test_a_late_total_is_left_out(read, label):
    assert read(f"{START},,{label},{SUM}\n").frame["amount"].sum() == SUM


@pytest.mark.parametrize(("usual", "late"), [("1.234,50", "1.5"), ("5%", "0.07")])
def test_a_late_number_in_another_style_is_noticed(read, usual, late):
    assert "left as text" in read("note;n\n" + f"x;{usual}\n" * ROWS + f"y;{late}\n").warning


def test_late_dates_settle_the_order(read):
    found = read("day,note\n" + "03/04/2026,x\n" * ROWS + "25/04/2026,y\n")
    assert (str(found.frame["day"][0].date()), found.warning) == ("2026-04-03", "")


def test_a_late_byte_settles_the_encoding(read):
    found = read((START.replace("ô", "o") + "10001,2026-02-01,Zürich,1.5\n").encode("cp1252"))
    assert found.frame["land"].iloc[-1] == "Zürich"


def test_a_late_row_with_a_field_too_many_is_named(read):
    found = read(f"{START}10001,2026-02-01,Korea, South,1.5\n")
    assert (len(found.frame), f"Row {ROWS + 2:,}" in found.warning) == (ROWS, True)
