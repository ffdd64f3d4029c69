"""A large file is judged by its start, so whatever differs further down must still be noticed."""

import pytest

ROWS = 130_000
START = "zip,day,land,amount\n" + "".join(
    f"{10000 + n % 999},2026-01-{n % 28 + 1:02},{'DE' if n % 2 else 'Côte'},{n % 500}.25\n"
    for n in range(ROWS)
).replace("DE", "Deutschland")
SUM = sum(n % 500 + 0.25 for n in range(ROWS))


def read(desk, content):
    assert len(content) > 4_000_000
    return desk.attach(content, "large.csv")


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
def test_a_late_row_is_read_as_an_early_one_would_be(desk, line, last_row, said):
    card = read(desk, f"{START}{line}\n")
    assert card.tables[0].rows == ROWS + 1
    assert desk.dump("df.tail(1)")[1] == last_row
    notes = " ".join(note for note in card.notes if "replaces the earlier file" not in note)
    assert notes == "" if said is None else said in notes


@pytest.mark.parametrize("label", ["Total", ""])
def test_a_late_total_is_left_out(desk, label):
    read(desk, f"{START},,{label},{SUM}\n")
    assert desk.run("float(df['amount'].sum())").value == str(SUM)


@pytest.mark.parametrize(
    ("usual", "late", "said"),
    [
        ("1.234,50", "1.5", "left as text"),
        ("5%", "0.07", "left as text"),
        ("12", "1.250", "two readings"),
    ],
)
def test_a_late_number_in_another_style_is_noticed(desk, usual, late, said):
    card = read(desk, "note;n\n" + f"{'x' * 30};{usual}\n" * ROWS + f"y;{late}\n")
    assert said in card.warnings[0]


def test_a_late_blank_row_is_left_out(desk):
    card = read(desk, START + ",,,\n" + START.partition("\n")[2][:50_000].rpartition("\n")[0])
    assert card.tables[0].types[0] == "int64"


def test_late_dates_settle_the_order(desk):
    card = read(desk, "day,note\n" + f"03/04/2026,{'x' * 30}\n" * ROWS + "25/04/2026,y\n")
    assert desk.dump("df.head(1)")[1][0] == "2026-04-03"
    assert card.warnings == []


def test_a_late_byte_settles_the_encoding(desk):
    read(desk, (START.replace("ô", "o") + "10001,2026-02-01,Zürich,1.5\n").encode("cp1252"))
    assert desk.dump("df.tail(1)")[1][2] == "Zürich"


def test_a_late_row_with_a_field_too_many_is_refused(desk):
    card = read(desk, f"{START}10001,2026-02-01,Korea, South,1.5\n")
    assert (card.tables, f"Row {ROWS + 2:,}" in card.warnings[0]) == ([], True)
