import io

import pytest
from kernels.python_kernel import dollars
from matplotlib import text
from matplotlib.figure import Figure

MONEY = [
    "Sales rose from $120 to $340",
    "$",
    "$$",
    "$$$$",
    "$-$$",
    "$10k-$20k",
    "10$-20$",
    "Price ($) against cost ($)",
    "$/kg or $/lb",
    "US$/CA$",
    "$5 unit_cost, 10% of $50",
]
FORMULAS = ["$x^2$", r"$\alpha$", "$x$", "$ x^2 $", "CO$_2$", r"$\pm$5", "$n = 5$", "$n=$5", "$5$"]


def drawn(label, **options):
    figure = Figure(figsize=(4, 1), dpi=50)
    figure.text(0, 0.5, label, **options)
    figure.savefig(pixels := io.BytesIO(), format="raw")
    return pixels.getvalue()


@pytest.fixture
def adapt(monkeypatch):
    for name in ("_preprocess_math", "_get_rendered_text_width"):
        monkeypatch.setattr(text.Text, name, getattr(text.Text, name))
    return lambda: dollars.watch_text(text)


def test_money_is_drawn_as_written_and_a_formula_as_before(adapt):
    mixed = "$R^2$ for $5 and $6"
    expected = {label: drawn(label, parse_math=False) for label in MONEY}
    expected |= {label: drawn(label) for label in [*FORMULAS, r"\$5 and \$6"]}
    expected[mixed] = drawn(r"$R^2$ for \$5 and \$6")
    adapt()
    assert [label for label, pixels in expected.items() if drawn(label) != pixels] == []
    assert drawn("A $$ meal", wrap=True) == drawn("A $$ meal", parse_math=False)
