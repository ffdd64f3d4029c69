"""A file that stays on the disk must give what it would as a DataFrame."""

import gzip

import pytest
import readers
from readers.views import sample

from tests.unit.readers.conftest import as_rows

ROWS = 1200


@pytest.fixture
def view(read, monkeypatch):
    """The middle of the file is in no sample."""
    monkeypatch.setattr(sample, "_FIRST_CHARACTERS", 1500)
    monkeypatch.setattr(sample, "_LAST_BYTES", 500)

    def view(content, name="big.csv", **read_as):
        found = read(content, name, readers.Budget(10**9, largest_text=100), **read_as)
        assert not found.reading.tables or found.plan.on_disk.rows == len(found.value)
        return found

    return view


def table(usual, late=None, header="id,value", end="", sep=","):
    rows = [f"{n + 1}{sep}{usual(n)}" for n in range(ROWS)]
    rows[ROWS // 2] = f"601{sep}{late}" if late is not None else rows[ROWS // 2]
    return "\n".join([header, *rows, end])


def whole(n):
    return n * 37 % 1000


FILES = {
    "a late fraction": table(whole, "1.5"),
    "a late code": table(whole, "007"),
    "a late word": table(whole, "about five"),
    "a late dash": table(whole, "-"),
    "a late marker among words": table(lambda n: "North", "NULL"),
    "a late error": table(whole, "#REF!"),
    "a late NaN": table(lambda n: n / 4, "NaN"),
    "a late power": table(whole, "5e-05"),
    "a late long number": table(whole, "12345678901234567"),
    "a late thousand": table(whole, '"1,234,567"'),
    "late values": table(lambda n: "", "12.5"),
    "a late day": table(lambda n: f"0{1 + n % 9}/0{1 + n * 5 % 7}/2026", "24/03/2026"),
    "a late time": table(lambda n: "2026-01-31", "2026-02-01 10:30:00"),
    "a late zone": table(lambda n: "2026-01-31T10:00:00+01:00", "2026-07-01T10:00:00+02:00"),
    "late letters": table(lambda n: "Bonn", "Köln über München").encode("cp1252"),
    "commas": table(lambda n: f"{whole(n)},25", "1.200,5", "id;Wert", sep=";"),
    "money": table(lambda n: f"${whole(n)}.10", '"($1,200.00)"'),
    "full-width digits": table(whole, "１２３"),
    "percent": table(lambda n: f"{n % 90}%", "2.5%"),
    "months": table(lambda n: f"{1 + n % 28} janv. 2026", "3 août 2026"),
    "short years": table(lambda n: f"24/03/{40 + n % 50}"),
    "durations": table(lambda n: f"{n % 40}:15", header="id,Hours"),
    "serials": table(lambda n: 46000 + n % 90, header="id,date"),
    "truth": table(lambda n: n % 3 == 0, "false"),
    "lines in a value": table(lambda n: '"a\nb, ""c"""', " padded "),
    "a title": "Sales report\n\n" + table(whole),
    "a total": table(whole, end=f"Gesamt,{sum(map(whole, range(ROWS)))}\n"),
    "a total and an average": table(
        whole, end=f"Total,{sum(map(whole, range(ROWS)))}\nAverage,499.5\n"
    ),
    "a stray quotation mark": table(lambda n: "nut", '"Big" pipe'),
    "both line endings": table(whole).replace("\n", "\r\n", 700),
    "files joined": table(whole) + table(whole),
    "a blank row": table(whole, "5\n,\n\n602,6"),
    "Windows": table(whole).replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": table(lambda n: "é", header="id\tvalue", sep="\t").encode("utf-16"),
}


@pytest.mark.parametrize("case", FILES)
def test_a_view_has_the_values_and_the_doubts_of_a_frame(read, view, case):
    small, large = read(FILES[case]), view(FILES[case])
    frame = small.frame
    for name in frame.select_dtypes("datetimetz"):
        frame[name] = frame[name].dt.tz_localize(None)
    assert as_rows(large.value.df()) == as_rows(frame)
    assert bool(large.warning) == bool(small.warning)


def test_a_total_is_known_by_its_sum_alone(view):
    rows = "".join(f"item {n},{whole(n)}.5\n" for n in range(ROWS))
    total = sum(map(whole, range(ROWS))) + ROWS / 2
    found = view(gzip.compress(f"name,sum\n{rows}všetko,{total}\n".encode()), "big [1].csv.gz")
    assert found.value.sum("sum").fetchall()[0] == (total,)
    assert "Left out as totals: 'všetko" in found.said


def test_subtotals_that_stay_in_the_view_are_doubted(view):
    group = "a,1200\nb,3450\nc,17\nSubtotal,4667\n"
    assert "seem to be totals" in view("name,sum\n" + group * 300).warning


def test_a_total_among_the_rows_is_doubted(view):
    rows = "".join(f"item {n},{whole(n)}\n" for n in range(600))
    total = f"Total,{sum(map(whole, range(600)))}\n"
    assert "seem to be totals" in view(f"name,sum\n{rows}{total}{rows}").warning


def test_rows_inside_an_unclosed_quotation_are_doubted(view):
    content = table(lambda n: "nut", '"5 inch').replace("\n650,nut", '\n650,"a" b')
    assert "quotation mark" in view(content).warning


def test_names_that_differ_only_in_case_are_told_apart(view):
    assert view(table(whole, header="Sum,sum")).value.columns == ["Sum", "sum_2"]


def test_a_doubt_can_be_settled(view):
    content = table(lambda n: f"0{1 + n % 9}/0{1 + n * 5 % 7}/2026")
    other = view(content).choices[1].read_as
    assert view(content, **other).value.fetchall()[1][1].isoformat() == "2026-06-02"


def test_lines_that_do_not_fit_are_counted(view):
    found = view(table(whole, "5,6").replace("\n700,", "\n-,"))
    assert "1 line, such as '601,5,6'" in found.warning
    assert found.plan.on_disk.rows == len(found.value.df()) == ROWS - 1
