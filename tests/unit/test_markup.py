import pytest

from interpreter.core.html.cells import cells, plain_type
from interpreter.core.html.markup import notice, prose


@pytest.mark.parametrize(
    "answer",
    [
        "2**10 + 3**2 = 1033, and 2*3*4 = 24.",
        "(a+b)*(a-b)*2 and 2**-1 * 3**-2",
        "2*π*r*h and x²*3*y",
        "1024.",
        "1.",
        "42. That is the total.",
    ],
)
def test_numbers_and_operators_are_shown_as_written(answer):
    assert f"<p>{answer}</p>" in prose(answer)


def test_emphasis_and_lists_still_work():
    html = prose("1. It is **42**.\n2. *Roughly*")
    assert "<li>It is <strong>42</strong>.</li>" in html
    assert "<li><em>Roughly</em></li>" in html
    assert "<strong>42</strong>" in prose("合計は**42**です")


def test_a_command_in_a_notice_is_set_as_code_and_the_rest_stays_text():
    assert notice("Run `a <b>` <i>") == "Run <code>a &lt;b&gt;</code> &lt;i&gt;"


def test_a_columns_numbers_line_up_and_none_is_rounded_to_nothing():
    rows = [[695.0, 2025, None], [0.1 + 0.2, True, "x"], [2.5e-9, 7, 1e300]]
    texts = [[text for text, _ in row] for row in cells(rows)]
    assert texts == [["695.0", "2025", ""], ["0.3", "True", "x"], ["2.5e-09", "7", "1e+300"]]


def test_a_large_number_gains_no_digits_from_its_binary_form():
    texts = [text for ((text, _),) in cells([[98765432109.87], [25000000000.1], [5.125]])]
    assert texts == ["98,765,432,109.870", "25,000,000,000.100", "5.125"]


@pytest.mark.parametrize("answer", ["> 50", ">= -0.5", " >$3 each"])
def test_greater_than_is_no_quotation_mark(answer):
    assert prose(answer) == f"<p>{answer.strip().replace('>', '&gt;')}</p>\n"


def test_amounts_get_separators_and_years_and_codes_do_not():
    rows = [[2024, 10115, 1250000, 2**70], [1999, 80331, 950, None]]
    texts = [[text for text, _ in row] for row in cells(rows)]
    assert texts == [["2024", "10115", "1,250,000", str(2**70)], ["1999", "80331", "950", ""]]


def test_types_are_in_plain_words():
    names = "Int64 BIGINT double[pyarrow] DECIMAL(9,2) datetime64[us] INTERVAL TIME bool str POINT"
    assert [plain_type(name) for name in names.split()] == [
        *["whole number", "whole number", "number", "number", "date", "duration", "time"],
        *["yes or no", "text", "text"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and then $10.",
        "From $5-$10, or $1,200.50/$1,300.",
        "Between 5$ and 10$, or US$5 and R$ 7.",
        "It was $5, or 6$ with tax.",
        "$5-$x",
        "Revenue ($) and cost ($) rose, in $/kg or ($/t).",
        "The $$ tier has 40 and the $$$ tier has 12",
        "Cheap ($$) places beat pricey ($$$) ones",
        "$(500)/$(300) and $100→$-50",
        "价格是$5到$十",
        "Use $HOME and $PATH.",
        "Call __init__, _private_ or a_b_c.",
        r"Look in C:\data\*.csv or D:\_old\(1)\[a]\$x$.",
        r"On \\server\share\*.xlsx",
    ],
)
def test_prices_names_and_paths_stay_as_written(text):
    assert prose(text) == f"<p>{text}</p>\n"


@pytest.mark.parametrize(
    ("text", "display"),
    [
        (r"So $\frac{a}{b}$, for $5.", "inline"),
        (r"So \(\frac{a_1}{b_2}\).", "inline"),
        (r"$2 \times \frac{3}{4}$", "inline"),
        ("$$\n\\frac{a}{b}\n$$", "block"),
        ("\\[\n\\frac{a}{b}\n\\]", "block"),
    ],
)
def test_maths_is_typeset(text, display):
    html = prose(text)
    assert (html.count("<math"), "<mfrac>" in html, f'display="{display}"' in html) == (1, 1, 1)
    assert html.count("$") == text.count("$5")


def test_maths_needs_no_command():
    assert prose("If $x$ is $2x + 1$, then $$E = mc^2$$").count("<math") == 3


def test_a_formula_loses_nothing_after_a_percent_sign_and_links_nowhere():
    assert "<mn>240</mn>" in prose(r"\(5% \cdot 240\)")
    assert "href" not in prose(r"$\href{http://example.invalid}{x}$")
    assert "<math" not in prose("`$x^2$`")
