from decimal import Decimal

import pytest
from babel.numbers import format_compact_decimal, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from interpreter import Execution, Isolation
from interpreter.agent.checks.tracing import Sources
from tests.unit.turns import statements

LOCALES = (
    "ar bg cs da de el en en_IN es fa fi fr he hi hr hu id it ja ko nb nl pl pt pt_PT ro ru sk sv "
    "th tr uk vi zh zh_Hant"
)


def untraced(answer, output, said="", code=""):
    sources, isolation = Sources(), Isolation(ok=True, checks=[])
    sources.add_words(said)
    sources.add_code(code)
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


@pytest.mark.parametrize(
    ("output", "right", "wrong"),
    [
        ("2345678.9", "aproximadamente 2.300.000", "aproximadamente 2.400.000"),
        ("2045678.9", "rund 2.000.000", "rund 2.100.000"),
        ("2345678.9", "2,346,000", "2,000,000"),
        ("298.4", "unos 300", "unos 310"),
        ("318.2 118", "320", "120"),
        ("2019", "2,000", "2020"),
        ("1250000000", "$1.25B", "$1.25T"),
        ("2345678.9", "2,3 Mio. €", "2,3 Mrd. €"),
        ("2345678900", "2,3 mil millones", "2,3 millones"),
        ("2345678.9", "2.3 millones", "2.3 regiones"),
        ("234567890", "2億3456万7890円", "2億3465万7890円"),
        ("120000000", "1억 2천만 원", "1억 3천만 원"),
        ("230000", "2 lakh 30 thousand", "2 lakh 40 thousand"),
        ("4.966e-19", "4.97 × 10⁻¹⁹ J", "4.97 × 10⁻¹⁸ J"),
        ("4.966e-19", r"4,97 \cdot 10^{-19}", r"4,79 \cdot 10^{-19}"),
        ("4.966e-19", "4.97·10^(−19)", "4.97·10^(19)"),
        ("6.022e+23", "6.02 x 10<sup>23</sup>", "6.02 x 10<sup>22</sup>"),
        ("1e-06", "10⁻⁶", "10⁻⁵"),
        ("1234567.891", "1’234’567.89", "1’234’576.89"),
        ("1234567.891", "1\u2009234\u2009568", "1\u2009234\u2009586"),
        ("1234.5", "١٬٢٣٤٫٥", "١٬٢٤٣٫٥"),
        ("0.457", "４５．７％", "４７．５％"),
        ("0.457", "45,7\u00a0%", "47,5\u00a0%"),
    ],
)
def test_a_figure_may_be_rounded_scaled_or_foreign_but_not_wrong(output, right, wrong):
    assert (untraced(right, output), len(untraced(wrong, output))) == ([], 1)


@pytest.mark.parametrize("locale", LOCALES.split())
def test_a_figure_is_traced_as_unicode_writes_it_in_each_locale(locale):
    for value in (23_456, 2_345_678, 345_678_912, 2_345_678_912):
        forms = [
            format_decimal(value + 0.5, locale=locale, numbering_system="default"),
            format_compact_decimal(value, format_type="long", locale=locale, fraction_digits=1),
        ]
        for written in forms:
            assert untraced(written, str(value + 0.5)) == [], written
            assert untraced(written, str(value * 10)), written


@pytest.mark.parametrize(
    ("code", "right", "wrong"),
    [
        ("print(t.interval(0.95, 9))", "95% confidence", "90% confidence"),
        ("print(mean - 1.96 * se)", "95% confidence", "99% confidence"),
        ("print(fit.conf_int(alpha=0.01))", "99% confidence", "95% confidence"),
        ("from scipy import stats\nprint(test(a, b))", "p < 0.001, at 95%", "p = 0.001"),
        ("stats = d.head(25)", "the first 25", "95% of them"),
        ("h = 6.62607015e-34\nprint(h * f)", "h is 6.626 × 10⁻³⁴", "h is 6.662 × 10⁻³⁴"),
        ("print(net * 1.19)", "with 19% tax", "with 19 items"),
        ("n = 100_000\nhits = 785\nprint(run(n))", "100,000 trials", "785 hits"),
        ("print(d.query('age > 65'))\nplt.title('All 333')", "those over 65", "all 333"),
        ("print(f'{d.quantile(0.75):12.2f}')", "at 75%", "at 12"),
        ("x = f(25)\nassert x == 333", "for 25", "it is 333"),
        ("if f(25):\n    print(42)", "for 25", "it is 42"),
        ("if (f(25)) console.log(42)", "for 25", "it is 42"),
        ("const n = 250; const x = 42; console.log(f(n))", "for 250", "it is 42"),
    ],
)
def test_a_constant_counts_if_the_code_calculates_with_it(code, right, wrong):
    assert (untraced(right, "", code=code), len(untraced(wrong, "", code=code))) == ([], 1)


def test_the_users_figures_may_be_written_another_way():
    said = "Vendimos 1,5 millones y 50k más."
    assert untraced("1.500.000 y 50.000, no 15.000.000", "", said) == ["15.000.000"]


def test_what_the_user_said_counts():
    said = "Amounts are in cents. What is 17% of a dozen, in 2024?"
    assert untraced("17% of 12 in 2024 is $123.45", "12345", said) == []
    assert untraced("$123.45", "12345") == ["123.45"]


def test_a_result_that_was_typed_into_the_code_does_not_count():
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


@given(st.text("0123456789.,-e% kM^x{}\n١万⁻²B", max_size=60))
def test_any_text_can_be_checked(text):
    assert set(untraced(text, "")) >= set(untraced(text, text))


def test_every_figure_of_a_long_answer_is_checked():
    wrong = [str(number) for number in range(50_000, 51_000)]
    assert untraced("; ".join(["777", *wrong]), "777") == wrong
