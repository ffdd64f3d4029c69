"""Every cell ends up in one table, or is set aside with a reason."""

import pytest
from openpyxl.worksheet.table import Table

from tests.unit.readers.conftest import workbook

BUDGET = [
    ["Cost", "Amount", None, "Income", "Amount"],
    ["Rent", 900, None, "Salary", 2000],
    ["Food", 300, None, "Bonus", 150],
    ["Phone", 50, None, "Total", 2150],
    ["Gym", 30],
]


def set_aside(plan):
    return [(each.cells, each.reason) for each in plan.set_aside]


def test_tables_side_by_side_are_read_apart(read):
    found = read(workbook(BUDGET), "budget.xlsx")
    assert [frame["Amount"].sum() for frame in found.frames] == [1280, 2150]
    costs, incomes = (each.plan for each in found.reading.tables)
    assert (costs.place, incomes.place, found.warning) == ("A1:B5", "D1:E3", "")
    assert set_aside(incomes) == [("D4:E4", "total")]


def test_an_empty_column_inside_a_table_does_not_split_it(read):
    found = read("shop,2025,,2026\nA,10,,11\nB,25,,21\nC,7,,\n")
    assert found.table[:2] == [["shop", "2025", "2026"], ["A", 10, 11]]


@pytest.mark.parametrize("header", ["item,amount", "person,pay"])
@pytest.mark.parametrize("gap", ["", "\n", ",\n,\n"])
def test_a_table_below_another_is_its_own_and_is_named_for_its_title(read, header, gap):
    found = read(f"Plan\nitem,amount\nA,10\nB,25\n{gap}Actual\n{header}\nA,7\nB,40\nC,2\n")
    assert [frame.iloc[:, 1].sum() for frame in found.frames] == [35, 49]
    assert [each.plan.title for each in found.reading.tables] == ["Plan", "Actual"]
    assert found.warning == ""


def test_a_narrow_table_above_a_wide_one_is_no_preamble(read):
    narrow = "".join(f"Ward {n},{n * 7 % 31},{n * n},x\n" for n in range(35))
    wide = "".join(f"Site {n}" + f",{n + 11}" * 8 + "\n" for n in range(40))
    found = read(f"Wards\nward,a,b,c\n{narrow}\n\nSites\nsite,d,e,f,g,h,i,j,k\n{wide}")
    assert [frame.shape for frame in found.frames] == [(35, 4), (40, 9)]


def test_tables_of_words_are_told_apart_too(read):
    found = read(
        "Staff\nname,role\nAnn,dev\nBo,qa\n\nSites\ncity,land,lead\nRom,IT,Ann\nGent,BE,Bo\n"
    )
    assert [frame.shape for frame in found.frames] == [(2, 2), (2, 3)]


def test_the_pages_of_a_report_are_one_table(read):
    page = "Sales report\nPage {0}\nitem,amount\nA{0},1{0}\nB{0},4{0}\n\n"
    found = read("".join(page.format(number) for number in (1, 2, 3)))
    assert (found.frame["amount"].tolist(), found.warning) == ([11, 41, 12, 42, 13, 43], "")


@pytest.mark.parametrize(
    ("content", "table"),
    [
        (
            "Created as new,Sample 22 Saturday, February 11\n"
            "cm-1,%T\n4000.00,98.78\n3999.00,98.7\n",
            [["cm-1", "%T"], [4000, 98.78], [3999, 98.7]],
        ),
        ("Our garden\nrain\n12\n40\n", [["rain"], [12], [40]]),
        ("Our guests\n\nname\nAnn\nBo\n", [["name"], ["Ann"], ["Bo"]]),
        ("Prices,\nitem,price\nTea,2\nGum,7\n", [["item", "price"], ["Tea", 2], ["Gum", 7]]),
    ],
)
def test_a_title_above_a_narrow_table_is_not_its_header(read, content, table):
    found = read(content)
    assert (found.table, found.warning) == (table, "")


def test_a_header_may_have_any_depth(read):
    rows = [
        ["Region", 2025, None, None, None, 2026],
        [None, *["Plan", None, "Actual", None] * 2],
        [None, *["H1", "H2"] * 4],
        ["North", *range(11, 19)],
        ["South", *range(41, 49)],
    ]
    frame = read(workbook(rows), "t.xlsx").frame
    assert list(frame)[:3] == ["Region", "2025 Plan H1", "2025 Plan H2"]
    assert frame["2026 Actual H2"].tolist() == [18, 48]


def test_headings_above_distinct_names_are_told(read):
    found = read(",Women,,Men,\nsubject,Ann,Eva,Bo,Max\nArt,1,5,2,9\nMaths,3,3,8,1\n")
    assert "The heading above 'Bo', 'Max' is 'Men'." in found.said


def test_details_that_hold_figures_are_set_aside_with_a_warning(read):
    found = read("Opening:,100\nIn:,70\nOut:,45\n\nday,payee,amount\nMon,Ann,70\nTue,Bo,-45\n")
    assert (found.frame.shape, set_aside(found.plan)) == ((2, 3), [("A1:B3", "details")])
    assert "make no table" in found.warning


def test_a_table_that_the_workbook_defines_is_taken_as_it_is(read):
    def define(sheet):
        sheet.add_table(Table(displayName="Costs", ref="A1:B3"))
        sheet.add_table(Table(displayName="Staff", ref="C1:D4"))

    rows = [["a", "n", "who", "pay"], ["x", 1, "Ann", 5], ["y", 7, "Bo", 2], [None, None, "Cy", 1]]
    found = read(workbook(rows, define), "t.xlsx")
    named = [(each.plan.title, each.frame.shape) for each in found.reading.tables]
    assert named == [("Costs", (2, 2)), ("Staff", (3, 2))]


@pytest.mark.parametrize("stray", ["Z1048576", "XFD1048576", "A1048576"])
def test_a_stray_cell_far_away_is_set_aside(read, stray):
    rows = [["item", "n"], *([f"x{n}", n * n + 3] for n in range(10))]
    found = read(workbook(rows, lambda sheet: sheet.__setitem__(stray, "x")), "t.xlsx")
    assert (found.table, set_aside(found.plan)) == (rows, [(stray, "note")])


def test_an_invoice_is_named_only_in_its_first_line(read):
    found = read(
        "no,day,customer,item,amount\n1,2026-01-05,Acme,Paper,10\n,,,Toner,60\n,,,Pens,5\n"
        "2,2026-01-09,Bolt,Rail,40\n"
    )
    assert found.frame.groupby("customer")["amount"].sum().to_dict() == {"Acme": 75, "Bolt": 40}
    assert found.warning == ""


def test_an_orders_own_amount_is_not_repeated_down_its_lines(read):
    found = read("no,day,freight,item\n1,2026-01-05,20,Paper\n,,,Toner\n2,2026-01-09,8,Rail\n")
    assert (found.frame["freight"].sum(), found.frame["no"].tolist()) == (28, [1, 1, 2])


def test_a_label_that_is_only_missing_is_not_filled(read):
    found = read("region,item,n\nNorth,a,1\n,b,7\nNorth,c,2\nSouth,d,5\n")
    assert (found.table[2], found.warning) == ([None, "b", 7], "")


def test_a_blank_that_may_repeat_the_label_above_is_a_doubt(read):
    content = "team,who,n\nRed,Ann,1\n,Bo,7\nBlue,Cy,2\n,Di,5\n"
    found = read(content)
    assert found.frame["team"].tolist() == ["Red", "Red", "Blue", "Blue"]
    assert read(content, **found.choices[1].read_as).frame["team"].count() == 2


def test_the_user_may_say_which_row_is_the_header(read):
    content = "a,b\nc,d\ne,f\n"
    assert read(content, header_row=2).table == [["c", "d"], ["e", "f"]]
    assert read(content, header_row=0).table[:2] == [["column_1", "column_2"], ["a", "b"]]
    assert "Row 9 is empty" in read(content, header_row=9).warning


def test_rows_with_only_a_name_are_no_headings(read):
    found = read("name,art,maths\nAnn,,\nBob,51,72\nCy,64,80\nDi,,\nEd,77,49\nFay,90,58\n")
    assert (found.frame.shape, found.remarks) == ((6, 3), [])


def test_headings_in_two_columns_give_two_sections(read):
    found = read(
        ",Account,2026\nAssets,,\n,Bank,\n,Current,5400\n,Savings,2000\n,Total Bank,7400\n"
        ",Debtors,\n,Trade,1250\n,Total Debtors,1250\nTotal Assets,,8650\n"
    )
    assert found.table[1:] == [
        ["Assets", "Bank", "Current", 5400],
        ["Assets", "Bank", "Savings", 2000],
        ["Assets", "Debtors", "Trade", 1250],
    ]


def test_a_page_break_with_sums_carried_over_adds_nothing(read):
    head = "Sales report,,Page {}\nDate,Item,Amount\n"
    found = read(
        f"{head.format(1)}2026-03-01,A,10.5\n2026-03-02,B,20.25\n,Carried forward,30.75\n"
        f"{head.format(2)},Brought forward,30.75\n2026-03-03,C,5.1\n2026-03-04,D,7.2\n"
        ",Total,43.05\n"
    )
    assert (found.frame["Amount"].tolist(), found.warning) == ([10.5, 20.25, 5.1, 7.2], "")
