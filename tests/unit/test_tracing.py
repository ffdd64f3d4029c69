from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interpreter import Execution, Isolation
from interpreter.agent.checks.tracing import Sources
from tests.unit.turns import statements


def untraced(answer, output, said="", code=""):
    sources, isolation = Sources(), Isolation(ok=True, checks=[])
    sources.add_words(said)
    sources.add_step(
        Execution(
            code=code, language="python", status="ok", stdout=output, seconds=0, isolation=isolation
        )
    )
    return sources.untraced(answer, code, years_count=True)


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ("1234567.891", "It is $1,234,567.89, or 1.234.567,89 €, or 1 234 568, or 12,34,568."),
        ("1234567.891", "That is 1.2 million, $1.23M, 1,235k or 1.23e6, about 1,200,000."),
        ("1234567.891", r"\(1{,}234{,}568\), or \(1.23 \times 10^{6}\)"),
        ("1.234568e+06", "1,234,568"),
        ("0.4567", "45.7%, or 46 percent, or .46"),
        ("45.67%", "0.4567 or 45.67"),
        ("66.666666", "66.67 or 66.6"),
        ("0.30000000000000004", "0.3"),
        ("2.675", "2.68 or 2.67"),
        ("12.5", "12.50, or 12,5"),
        ("-5.2", "It fell by 5.2, to −5.2."),
        ("2025-03-14 09:05:00", "On March 14, 2025 (14.03.2025), at 9:05."),
        ("north,5,120\n[1,2,3]", "5 and 120; 1, 2 and 3"),
        ("a   5 120", "5 and 120"),
        ("np.float64(7.25)", "7.25"),
        ("Q3 sensor_417", "Quarter 3, sensor 417, Q4"),
        ("12", "Its 12 million are in chart-1.png and sales_2024.csv."),
        ("7", "1. It is 7.\n2) See Step 3, the 2nd one, in m^2."),
        ("合计1234元", "总额是1,234元。"),
        (str(2**200), f"{2**200:,}"),
    ],
)
def test_a_figure_is_traced_however_it_is_written(output, answer):
    assert untraced(answer, output) == []


@pytest.mark.parametrize(
    ("output", "answer", "figure"),
    [
        ("323", "It is 333.", "333"),
        ("323", "333.", "333"),
        ("323", "It is 300.", "300"),
        ("323", "About 400.", "400"),
        ("323", "323.4", "323.4"),
        ("12.9", "12", "12"),
        ("8", "There are 7.", "7"),
        ("308742", "$3,087,420", "3,087,420"),
        ("160303.62", "$16,030.36", "16,030.36"),
        ("1 234", "1.5 million", "1.5 million"),
        ("1\n234", "1,234", "1,234"),
        ("0.4567", "47%", "47%"),
        ("0.4567", "45.67", "45.67"),
        ("5\ndtype: int64", "64", "64"),
        ("1234", "总额是1,243元。", "1,243"),
        (str(2**200), str(2**200 + 1), str(2**200 + 1)),
    ],
)
def test_a_figure_that_is_not_in_the_output_is_found(output, answer, figure):
    assert untraced(answer, output) == [figure]


def test_what_the_user_said_counts():
    said = "Amounts are in cents. What is 17% of a dozen, in 2024?"
    assert untraced("17% of 12 in 2024 is $123.45", "12345", said) == []
    assert untraced("$123.45", "12345") == ["123.45"]


def test_of_the_code_only_small_settings_count():
    code = "\n".join(each.text for each in statements("total = 333  # 7 rows\nprint(df.head(5))"))
    assert untraced("The top 5 of 7 make 333.", "", code=code) == [
        "7",
        "333",
    ]


@given(st.floats(1, 1e12), st.integers(0, 4), st.sampled_from(["", ","]))
def test_any_rounding_is_traced_and_a_slip_in_its_last_digit_is_not(value, places, separator):
    value = round(value, 3)
    shown = Decimal(f"{Decimal(str(value)):.{places}f}")
    assert untraced(f"It is {shown:{separator}f}.", str(value)) == []
    if value < 1e9 and (places, separator) != (0, ","):
        assert untraced(f"It is {shown + Decimal(2).scaleb(-places):{separator}f}.", str(value))


@given(st.text("0123456789.,-e% kM^x{}\n١", max_size=60))
def test_any_text_can_be_checked(text):
    assert set(untraced(text, "")) >= set(untraced(text, text))


def test_every_figure_of_a_long_answer_is_checked():
    wrong = [str(number) for number in range(50_000, 51_000)]
    assert untraced("; ".join(["777", *wrong]), "777") == wrong
