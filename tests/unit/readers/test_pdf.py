"""Tables and text in PDFs."""

import io
import itertools
import time
from types import SimpleNamespace

import pypdfium2
import pytest
from readers import Budget, File, ReadAs, source
from readers.documents import pdf as reader
from readers.documents import words

from .pages import Page, pdf

BANK = [30, 110, -330, -400, -470]
NAMES = ["Date", "Details", "Out", "In", "Balance"]
FIRST = [
    ["13/01/2026", "Rent", "700.00", "", "1,300.00"],
    ["", "flat 12"],
    ["14/01/2026", "Salary", "", "2,150.25", "3,450.25"],
    ["15/01/2026", "Grocer", "41.10", "", "3,409.15"],
    ["16/01/2026", "Books", "9.15", "", "3,400.00"],
]
SECOND = [
    ["20/01/2026", "Garage", "310.00", "", "3,090.00"],
    ["21/01/2026", "Dentist", "85.50", "", "3,004.50"],
]
STATEMENT = [
    NAMES,
    ["2026-01-13", "Rent flat 12", 700, None, 1300],
    ["2026-01-14", "Salary", None, 2150.25, 3450.25],
    ["2026-01-15", "Grocer", 41.1, None, 3409.15],
    ["2026-01-16", "Books", 9.15, None, 3400],
    ["2026-01-20", "Garage", 310, None, 3090],
    ["2026-01-21", "Dentist", 85.5, None, 3004.5],
]
TOWNS = [["Town", "Shops"], ["Ayr", "12"], ["Rye", "7"], ["Ely", "31"]]
AS_READ = [TOWNS[0], ["Ayr", 12], ["Rye", 7], ["Ely", 31]]
PROSE = "the survey of 12 towns went on for some weeks"


def statement(first, second):
    pages = [Page().rows(rows, BANK) for rows in ([NAMES, *first], second)]
    for number, page in enumerate(pages, 1):
        page.text(30, 30, "Big Bank").rows([["Big Bank", "", "", "", str(number)]], BANK, 165)
    return pdf(*pages)


@pytest.mark.parametrize("header", [[NAMES], []])
def test_a_statement_is_joined_across_pages(read, header):
    found = read(statement(FIRST, header + SECOND), "bank.pdf")
    assert found.table == STATEMENT
    assert (found.plan.sheet, found.reading.document.pages, found.warning) == ("page 1", 2, "")
    assert "Garage" not in source.render(found.plan, "df")


@pytest.mark.parametrize("sums", [["", "", "3,400.00"], ["750.25", "2,150.25", "3,400.00"]])
@pytest.mark.parametrize("at_the_foot", [True, False])
def test_sums_that_are_carried_forward_are_not_data(read, sums, at_the_foot):
    carried = ["", "Übertrag", *sums]
    found = read(statement(FIRST + [carried] * at_the_foot, [NAMES, carried, *SECOND]), "a.pdf")
    assert found.table == STATEMENT
    assert "Übertrag" in found.said


def test_a_row_may_wrap_onto_the_next_page(read):
    found = read(statement(FIRST, [NAMES, ["", "and maps"], SECOND[0]]), "a.pdf")
    assert [row[1] for row in found.table[-2:]] == ["Books and maps", "Garage"]


def test_an_amount_may_be_on_the_last_line_of_its_row(read):
    first = [["13/01/2026", "Rent"], ["", "flat 12", *FIRST[0][2:]], *FIRST[2:]]
    assert read(statement(first, SECOND), "a.pdf").table == STATEMENT


def test_tables_with_their_own_captions_stay_apart(read):
    pages = (Page().text(30, 40, each).rows(TOWNS, [30, -200]) for each in ("North", "South"))
    found = read(pdf(*pages), "a.pdf")
    assert [each.plan.title for each in found.reading.tables] == ["North", "South"]
    assert found.tables == [AS_READ, AS_READ]
    assert "Rows like its own are on page 2" in found.warning


def test_a_ruled_table_has_cells_that_wrap(read):
    page = Page().grid([20, 120, 220], [48, 64, 92, 106, 120])
    page.rows([TOWNS[0], ["Ayr", "12"], ["Harbour"], *TOWNS[2:]], [30, -200])
    assert read(pdf(page), "a.pdf").table == [TOWNS[0], ["Ayr Harbour", 12], *AS_READ[2:]]


def test_rules_between_only_the_columns_do_not_join_the_rows(read):
    page = Page().grid([20, 120, 220], [48, 64, 110]).rows(TOWNS, [30, -200])
    assert read(pdf(page), "a.pdf").table == AS_READ


def test_a_financial_report(read):
    rows = [
        ["", "", "2025", "", "2024"],
        ["Products " + "." * 40, "$", "12,345", "$", "11,002"],
        ["Services" + " ." * 20, "", "4,100", "", "3,907"],
        ["Returns of goods that were"],
        ["sold abroad", "", "(123)", "", "(98)"],
        ["Total", "$", "16,322", "$", "14,811"],
    ]
    found = read(pdf(Page().rows(rows, [30, 250, -320, 350, -420])), "a.pdf")
    assert found.table[1:] == [
        ["Products", 12345, 11002],
        ["Services", 4100, 3907],
        ["Returns of goods that were sold abroad", -123, -98],
    ]
    assert found.plan.reconciled == ["Total"]


def test_a_footnotes_mark_is_not_a_digit(read):
    found = read(pdf(Page().rows(TOWNS, [30, -200]).text(200, 70.5, "1", size=6)), "a.pdf")
    assert found.frame["Shops"].tolist() == ["12¹", "7", "31"]
    assert "12¹" in found.warning


def test_text_that_is_printed_twice_counts_once(read):
    page = Page().rows(TOWNS, [30, -200]).rows(TOWNS, [30.3, -200.3], top=60.2)
    assert read(pdf(page), "a.pdf").table == AS_READ


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_page_may_be_turned(read, turn):
    with pypdfium2.PdfDocument(pdf(Page().rows(TOWNS, [30, -200]))) as document:
        document[0].set_rotation(turn)
        document.save(data := io.BytesIO())
    assert read(data.getvalue(), "a.pdf").table == AS_READ


def test_a_table_may_be_printed_sideways(read):
    page = Page()
    for at, row in enumerate(TOWNS):
        for y, cell in zip((300, 200), row, strict=True):
            page.text(60 + 14 * at, y, cell, rotation=90, rotation_mode="anchor")
    assert read(pdf(page), "a.pdf").table == AS_READ


def test_prose_lists_contents_and_charts_are_not_tables(read):
    prose = Page().text(20, 30, "Findings", size=16).rows([[PROSE, PROSE]] * 8, [20, 260])
    prose.rows([[f"{n}.", "Count the shops"] for n in range(1, 6)], [20, 50], top=220)
    contents = Page().rows([[f"Part {n} " + "." * 60, n] for n in "1223"], [20, -300])
    chart = Page()
    for at in (0.1, 0.55):
        axes = chart.figure.add_axes((at, 0.2, 0.35, 0.6))
        axes.bar_label(axes.bar(list("abcd"), [30, 30, 50, 10]))
        axes.grid()
    found = read(pdf(prose, contents, chart), "a.pdf")
    assert found.tables == []
    assert found.reading.document.outline == ["Findings (page 1)"]
    assert PROSE in found.reading.document.start
    assert [(n, "Part 3" in text) for n, text in words.pdf_text("a.pdf", [2])] == [(2, True)]


def test_a_table_in_one_of_two_columns_of_prose(read):
    page = Page().rows([[PROSE]] * 12, [20]).rows([[PROSE]] * 3, [260])
    page.rows(TOWNS, [260, -400], top=116).rows([[PROSE]] * 2, [260], top=186)
    assert read(pdf(page), "a.pdf").table == AS_READ


def test_a_correction_applies_to_the_table_that_it_names(read):
    data = pdf(Page().rows(TOWNS, [30, -200]))
    found = read(data, "a.pdf", sheets={"page 1": {"text_columns": ["Shops"]}})
    assert found.frame["Shops"].tolist() == ["12", "7", "31"]


def test_pages_that_there_was_no_time_for_are_named(tmp_path, monkeypatch):
    (path := tmp_path / "a.pdf").write_bytes(statement(FIRST, SECOND))
    now = time.monotonic()
    monkeypatch.setattr(reader, "time", SimpleNamespace(monotonic=itertools.count(now, 9).__next__))
    reading = reader.read(File(str(path), ReadAs(), Budget(10**9, now + 5)))
    assert "no time to search page 2" in reading.doubts[0].text
    assert "may be incomplete" in reading.tables[0].plan.doubts[-1].text


@pytest.mark.parametrize("end", [5, 600])
def test_a_damaged_file_says_so(read, end):
    assert "It is damaged" in read(pdf(Page().text(9, 9, "Hello"))[:end], "a.pdf").warning


def test_a_file_with_a_password_says_so(read):
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%s) /U (%s) >>" % ((b"x" * 32,) * 2)
    start, _, end = pdf(Page()).rpartition(b"/Root")
    assert "protected by a password" in read(start + lock + b" /Root" + end, "a.pdf").warning


def test_tables_side_by_side_whose_rows_are_not_level(read):
    page = Page().rows(TOWNS, [30, -150], step=21).rows(TOWNS, [250, -400])
    assert read(pdf(page), "a.pdf").tables == [AS_READ, AS_READ]


def test_thousands_below_a_name_are_not_a_row(read):
    page = Page().rows([TOWNS[0], ["", "£000"], *TOWNS[1:]], [30, -200])
    assert read(pdf(page), "a.pdf").table == [["Town", "Shops £000"], *AS_READ[1:]]


def test_rows_that_count_the_pages_by_chance_are_kept(read):
    pages = (Page().rows([*TOWNS, ["Other", count]], [30, -200]) for count in "12")
    assert read(pdf(*pages), "a.pdf").frame["Shops"].tolist() == [12, 7, 31, 1, 12, 7, 31, 2]


def test_rows_with_no_values_do_not_end_a_table(read):
    rows = [*TOWNS[:3], ["Hay", "n.a."], ["Wem", "n.a."], TOWNS[3]]
    found = read(pdf(Page().rows(rows, [30, -200])), "a.pdf")
    assert found.table == [*AS_READ[:3], ["Hay", None], ["Wem", None], AS_READ[3]]


@pytest.mark.parametrize("currency", ["", "£"])
def test_a_minus_at_the_left_edge_of_a_column_belongs_to_its_number(read, currency):
    amounts = [1200.5, -310.25, 44.1, -7.15, 980.0]
    rows = [[f"Item {n}", "-" * (n < 0) + currency, f"{abs(n):,.2f}"] for n in amounts]
    page = Page().rows([["Item", "", "Amount"], *rows], [30, 200, -300])
    assert read(pdf(page), "a.pdf").frame["Amount"].tolist() == amounts


def test_a_named_column_of_dashes_is_no_sign(read):
    rows = [["Item", "Out", "In"], *([name, "-", "5.10"] for name in ("Rent", "Fees", "Gifts"))]
    assert read(pdf(Page().rows(rows, [30, -200, -300])), "a.pdf").frame["In"].min() == 5.1


def test_the_text_keeps_a_minus_with_its_number_in_whatever_order_they_are_drawn(read):
    page = Page().text(200, 74, "-$").rows([["Rent", "700.00"], ["Fees", "41.10"]], [30, -300])
    assert read(pdf(page), "a.pdf").reading.document.start == "Rent 700.00\nFees -$ 41.10"


def test_right_to_left_text_is_put_in_its_order_of_reading(read):
    rows = [["עיר", "Shops"], ["תל אביב", "12"], ["חיפה", "7"], ["עכו", "31"]]
    assert read(pdf(Page().rows(rows, [30, -200])), "a.pdf").table[1] == ["תל אביב", 12]
