import csv
import io
from datetime import date, datetime, timedelta
from decimal import Decimal

import openpyxl
import pyarrow
import pytest

from interpreter import InputError, Table
from interpreter.library.service.tables import is_whole
from interpreter.server.page import grid
from interpreter.server.page.spreadsheets import as_csv, as_workbook

SHOPS = pyarrow.record_batch(
    {
        "id": [2**60, 2**60 + 1, 3, None],
        "shop": ["Zürich", "ávila", "Berlin", None],
        "amount": [0.1 + 0.2, 12500.5, -3.0, None],
        "at": [datetime(2024, 3, 31, 23, 59), datetime(2024, 4, 1), datetime(2023, 1, 1), None],
        "paid": [Decimal("1.10"), Decimal("20.00"), None, None],
    }
)


def shops(**query):
    return [row[1] for row in grid.Grid(SHOPS).page(grid.Query(**query))["rows"]]


@pytest.mark.parametrize(
    ("column", "text", "expected"),
    [
        (0, str(2**60 + 1), ["ávila"]),
        (0, "<3.5", ["Berlin"]),
        (1, "ZU\u0308R", ["Zürich"]),
        (1, ".*", []),
        (1, "avila", ["ávila"]),
        (2, "!=0.3", ["ávila", "Berlin", ""]),
        (2, ">", ["Zürich", "ávila", "Berlin", ""]),
        (1, "=berlin", ["Berlin"]),
        (1, "=", [""]),
        (2, "0.3", ["Zürich"]),
        (2, ">0.3", ["ávila"]),
        (2, "-3..12,500.5", ["Zürich", "ávila", "Berlin"]),
        (2, "!=", ["Zürich", "ávila", "Berlin"]),
        (3, "2024-03", ["Zürich"]),
        (3, "<=2024-03-31", ["Zürich", "Berlin"]),
        (3, ">2024-03", ["ávila"]),
        (4, "1.1", ["Zürich"]),
    ],
)
def test_filters(column, text, expected):
    assert shops(filters={column: text}) == expected


@pytest.mark.parametrize(("column", "text"), [(2, "1,5"), (2, "e5"), (3, "01/02/2024"), (9, "x")])
def test_a_filter_that_could_be_misread_is_refused(column, text):
    with pytest.raises(InputError):
        shops(filters={column: text})


def test_text_is_sorted_as_people_would_and_blanks_come_last():
    assert shops(sort=1) == ["ávila", "Berlin", "Zürich", ""]
    assert shops(sort=2, descending=True, filters={0: ">3"}) == ["ávila", "Zürich"]
    assert shops(sort=1, descending=True, start=2) == ["ávila", ""]


def test_a_column_has_the_decimals_of_its_longest_number_on_every_page():
    batch = pyarrow.record_batch({"x": [1.0] * 3001 + [1.25] + [1.0] * 3000 + [2.0]})
    assert grid.Grid(batch).page(grid.Query(start=3000, length=2))["rows"] == [("1.00",), ("1.25",)]


def test_past_its_limit_a_table_can_only_be_downloaded():
    batch = pyarrow.record_batch({"yes": pyarrow.repeat(True, grid.MOST_ROWS + 1)})
    with pytest.raises(InputError, match=r"5,000,000 rows.*Download it"):
        grid.Grid(batch)
    with pytest.raises(InputError, match="Download it as CSV"):
        as_workbook(batch)
    assert sum(piece.count(b"\n") for piece in as_csv(batch)) == grid.MOST_ROWS + 2


def test_an_earlier_releases_table_opens_from_its_preview():
    old = Table(columns=["a", "a"], rows=[[1, "x"], [2.5, 7]], total_rows=2, total_columns=2)
    assert grid.Grid(grid.load(old)).page(grid.Query())["rows"] == [("1.0", "x"), ("2.5", "7")]
    cut = old.model_copy(update={"rows": [[1, "x" * 500 + "…"], [2, ""]]})
    assert (is_whole(old), is_whole(cut)) == (True, False)


TEXTS = [
    "=1+1",
    " @cmd",
    "+49 30 123",
    "-5",
    "007",
    'a,"b"\nc',
    "<r><t>x</t></r>",
    "http://a.b",
    "名",
]


def test_no_text_in_a_csv_file_is_a_formula():
    batch = pyarrow.record_batch({"=name": TEXTS, "n": [-1.5] * 9})
    data = b"".join(as_csv(batch)).decode("utf-8-sig")
    texts, numbers = zip(*csv.reader(io.StringIO(data)), strict=True)
    assert texts == ("'=name", "'=1+1", "' @cmd", "'+49 30 123", *TEXTS[3:])
    assert set(numbers[1:]) == {"-1.5"}


def cells_of(columns):
    book = openpyxl.load_workbook(io.BytesIO(as_workbook(pyarrow.record_batch(columns))))
    return list(book.active.iter_rows(min_row=2))


def test_a_workbook_keeps_text_as_text_and_loses_no_digit():
    assert [(c.value, c.data_type) for (c,) in cells_of({"a": TEXTS})] == [(t, "s") for t in TEXTS]
    values = [
        2**60,
        12,
        float("inf"),
        date(1850, 1, 2),
        date(2024, 1, 2),
        timedelta(hours=30),
        True,
    ]
    (row,) = cells_of({str(at): [value] for at, value in enumerate(values)})
    assert [cell.value for cell in row] == [
        *[str(2**60), 12, "inf", "1850-01-02", datetime(2024, 1, 2), timedelta(hours=30), True]
    ]
    with pytest.raises(InputError, match="32,767 characters"):
        cells_of({"a": ["x" * 40_000]})


def test_extreme_values_are_shown_sorted_and_filtered():
    values = [1e308, float("nan"), -float("inf"), 0.125, 1e-9]
    table = grid.Grid(pyarrow.record_batch({"x": values, "none": pyarrow.nulls(5, "double")}))
    texts = [row[0] for row in table.page(grid.Query(sort=0))["rows"]]
    assert texts == ["-inf", "1e-09", "0.125", "1e+308", "nan"]
    assert table.page(grid.Query(filters={0: ">0"}))["matching"] == 3
