import pytest

from interpreter.core.html.markup import cells, notice, prose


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
    assert texts == ["98765432109.870", "25000000000.100", "5.125"]


@pytest.mark.parametrize("answer", ["> 50", ">= -0.5", " >$3 each"])
def test_greater_than_is_no_quotation_mark(answer):
    assert prose(answer) == f"<p>{answer.strip().replace('>', '&gt;')}</p>\n"
