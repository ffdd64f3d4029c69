"""Totals are known by their arithmetic or their formula, and kept where the code finds them."""

import io

import pytest
import xlsxwriter

from tests.unit.readers.conftest import as_rows

PROFIT_AND_LOSS = """\
Line,February,March
Revenue,,
Product sales,5000,5500
Services,1200,1350
Total revenue,6200,6850
Cost of goods,2100,2300
Gross profit,4100,4550
Expenses,,
Rent,900,900
Wages,1800,1950
Total expenses,2700,2850
Net income,1400,1700
"""


def with_formulas(rows, hidden=()):
    """A formula is a pair of its text and its saved value."""
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.set_row(number, options={"hidden": number in hidden})
            for column, cell in enumerate(row):
                formula = (cell[0], None, cell[1]) if isinstance(cell, tuple) else (cell,)
                sheet.write(number, column, *formula)
    return data.getvalue()


def test_the_lines_of_a_profit_and_loss_sheet_are_apart_from_its_totals(read):
    found = read(PROFIT_AND_LOSS)
    by_section = found.frame.groupby("section", dropna=False)["March"].sum()
    assert (by_section.tolist(), list(by_section.index[:2])) == (
        [2850, 6850, 2300],
        ["Expenses", "Revenue"],
    )
    assert found.reading.tables[0].totals.set_index("Line")["March"].to_dict() == {
        "Total revenue": 6850,
        "Gross profit": 4550,
        "Total expenses": 2850,
        "Net income": 1700,
    }
    assert ("The rows add up to the file's 'Total revenue'" in found.said, found.warning) == (
        True,
        "",
    )


def test_without_headings_the_totals_name_the_sections(read):
    content = (
        "Rivi,Maalis\nMyynti,550\nPalvelut,135\nTuotot,685\nVuokra,90\nPalkat,195\nKulut,285\n"
    )
    found = read(f"{content}Tulos,400\n")
    assert found.frame.groupby("section")["Maalis"].sum().to_dict() == {"Kulut": 285, "Tuotot": 685}


@pytest.mark.parametrize(
    "rows",
    [
        "销售部,王,100\n销售部,李,200\n销售部 汇总,,300\n"
        "市场部,张,50\n市场部,赵,70\n市场部 汇总,,120\n总计,,420",
        "A,a,100\nA,b,200\nB,c,50\nB,d,70\nGesamtbetrag,,420",
        "A,a,100\nA,b,200\nB,c,50\nB,d,70\nЗагалом,,420",
        "A,,300\nA,a,100\nA,b,200\nB,,120\nB,c,50\nB,d,70",
        "Všichni,,420\nA,,300\nA,a,100\nA,b,200\nB,,120\nB,c,50\nB,d,70",
        "A,,300\nA,a,100\nA,b,200\nB,,120\nB,c,50\nB,d,70\nTotal,,420",
        "Total,,420\nA,a,100\nA,b,200\nA,,300\nB,c,50\nB,d,70\nB,,120",
    ],
)
def test_totals_are_found_in_any_language_above_or_below_their_rows(read, rows):
    found = read(f"team,who,amount\n{rows}\n")
    assert (found.frame["amount"].tolist(), found.warning) == ([100, 200, 50, 70], "")


def test_a_formula_proves_a_total_whatever_its_label(read):
    rows = [["what", "kind", "paid"], ["a", "x", 1], ["b", "x", 1], ["c", "y", 1]]
    found = read(with_formulas([*rows, ["Monthly spend", "all", ("=SUM(C2:C4)", 3)]]), "t.xlsx")
    assert (found.table, found.warning) == (rows, "")
    assert as_rows(found.reading.tables[0].totals)[1] == ["Monthly spend", "all", 3]


def test_a_running_formula_is_no_total(read):
    rows = [["n", "sum"], [4, ("=A2", 4)], [9, ("=B2+A3", 13)], [2, ("=SUM(A$2:A4)", 15)]]
    assert len(read(with_formulas(rows), "t.xlsx").frame) == 3


@pytest.mark.parametrize(
    "content",
    [
        "what,kind,paid\na,x,100\nb,x,250\nc,y,40\nTotal,,350\n",
        with_formulas(
            [["what", "paid"], ["a", 100], ["b", 250], ["c", 40], ["Spent", ("=SUM(B2:B3)", 350)]]
        ),
    ],
    ids=["typed", "formula"],
)
def test_a_total_that_does_not_add_up_is_a_warning(read, content):
    found = read(content, "t.csv")
    assert found.frame["paid"].sum() == 390
    assert "says 350 for 'paid', but its rows add up to 390" in found.warning


@pytest.mark.parametrize("below", ["Tea,Food,4\nGum,Food,9\n", ""])
def test_a_product_that_happens_to_add_up_is_kept_with_a_doubt(read, below):
    content = f"product,category,units\nSoap,Care,10\nBrush,Care,15\nColgate Total,,25\n{below}"
    found = read(content)
    assert "Colgate Total" in found.frame["product"].tolist()
    assert "may be a total. It is kept." in found.warning
    kept, dropped = (read(content, **choice.read_as) for choice in found.choices)
    assert (len(kept.frame) - len(dropped.frame), kept.warning, dropped.warning) == (1, "", "")
    assert found.choices[1].example == f"'units' sums to {dropped.frame['units'].sum()}"


@pytest.mark.parametrize(
    "values", [[1, 2, 3], [100, 200, 300], [5, 5, 5, 5], [0, 7, 7], [30, -30, 30, 30], [8, 5, 3]]
)
def test_small_numbers_that_add_up_are_chance(read, values):
    found = read("who,n\n" + "".join(f"{'abcd'[at]},{n}\n" for at, n in enumerate(values)))
    assert (found.frame["n"].tolist(), found.warning) == (values, "")


@pytest.mark.parametrize(("total", "sum_", "is_doubted"), [(90, 90, True), (690, 690, False)])
def test_hidden_rows_count_if_the_sheets_total_counts_them(read, total, sum_, is_doubted):
    rows = [["who", "n"], ["a", 10], ["b", 200], ["c", 30], ["d", 400], ["e", 50]]
    content = with_formulas([*rows, ["Total", ("=SUBTOTAL(9,B2:B6)", total)]], hidden=(2, 4))
    found = read(content, "t.xlsx")
    assert (found.frame["n"].sum(), bool(found.warning)) == (sum_, is_doubted)
    if is_doubted:
        assert [each.example for each in found.choices] == ["'n' sums to 90", "'n' sums to 690"]
        assert read(content, "t.xlsx", keep_hidden_rows=True).frame["n"].sum() == 690


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("ends", [("1000", "1150"), ("", "")])
def test_a_running_balance_proves_the_opening_and_closing_ones(read, step, ends):
    moves = ["Pay,500,1500", "Rent,-300,1200", "Tea,-50,1150"]
    rows = [f"Alku,1000,{ends[0]}", *moves, f"Loppu,1150,{ends[1]}"][::step]
    found = read("what,amount,balance\n" + "\n".join(rows))
    assert (found.frame["amount"].sum(), found.warning) == (150, "")


def test_the_first_of_a_running_total_is_no_opening_balance(read):
    found = read("day,sold,so far\nMon,517,517\nTue,233,750\nWed,91,841\nThu,408,1249\n")
    assert len(found.frame) == 4


def test_the_user_may_keep_the_totals(read):
    assert len(read(PROFIT_AND_LOSS, keep_totals=True).frame.dropna(subset="March")) == 9


@pytest.mark.parametrize(
    ("rows", "is_doubted"),
    [
        ("Food,400\nCar,250\nPhone,50\nFun,300\nRent,1000", True),
        ("Salary,3200\nRent,1500\nFood,600\nCar,400\nSavings,700", True),
        ("2026-03-01,123.45\n2026-03-02,411.09\n2026-03-04,241.2\n2026-03-09,775.74", False),
    ],
)
def test_a_row_that_nothing_marks_is_not_dropped_for_a_round_sum_or_a_payout(
    read, rows, is_doubted
):
    found = read(f"what,amount\n{rows}\n")
    assert (len(found.frame), bool(found.warning)) == (rows.count("\n") + 1, is_doubted)


def test_rows_that_repeat_their_neighbours_are_no_totals(read):
    found = read("id,mail,phone,age\n114001,x,,34\n114002,,y,34\n114003,x,,34\n114004,,y,51\n")
    assert (len(found.frame), found.warning) == (4, "")


def test_profits_are_known_between_totals_that_are_labelled(read):
    found = read(
        "Account,2026\nIncome,\nSales,5200\nFees,1800\nTotal Income,7000\nCosts,\nWood,2100\n"
        "Total Costs,2100\nGross Profit,4900\nOther,\nMisc,130\nTotal Other,130\nNet Other,-130\n"
        "Net Income,4770\n"
    )
    by_section = found.frame.groupby("section")["2026"].sum().to_dict()
    assert (by_section, len(found.frame)) == ({"Costs": 2100, "Income": 7000, "Other": 130}, 4)


def test_a_pivot_table_may_have_a_group_of_one(read):
    rows = (
        "East,310\nTea,120\nGum,190\nNorth,75\nTea,75\nWest,450\nGum,280\nJam,170\nGrand Total,835"
    )
    found = read(f"Row Labels,Sum\n{rows}\n")
    assert (found.frame["Sum"].tolist(), found.warning) == ([120, 190, 75, 280, 170], "")


@pytest.mark.parametrize(
    "below",
    [
        ",Subtotal,650\n,VAT,130\n,Total,780\n,Paid,200\n,Due,580",
        "Average,,216.67\nMax,,500\nMin,,30",
        "Total: Campaigns,-,650\nTotal: Account,-,900",
        "Total,Sum,650\n,Count,3",
    ],
)
def test_what_follows_a_total_of_everything_is_no_line(read, below):
    found = read(f"what,kind,amount\nDesign,a,500\nHosting,b,120\nDomain,b,30\n{below}\n")
    assert (found.frame["amount"].tolist(), found.warning) == ([500, 120, 30], "")


def test_durations_have_totals_too(read):
    found = read("day,Hours\nMon,7:30\nTue,8:15\nWed,8:00\nTotal,23:45\n")
    assert (str(found.frame["Hours"].sum()), found.warning) == ("0 days 23:45:00", "")


@pytest.mark.parametrize(
    "content",
    [
        "day,text,amount\n{0}1,Saldo anterior,1000\n{0}2,Pix,-45\n"
        "{0}3,Pay,700\n{0}4,Saldo do dia,1655",
        "day,text,amount,balance\n{0}1,Opening balance,1000,1000\n{0}2,Shop,-45,955\n"
        "{0}3,Pay,700,1655",
    ],
)
def test_a_balance_may_be_known_by_what_it_is_named_like(read, content):
    assert read(content.format("2026-03-0")).frame["amount"].tolist() == [-45, 700]
