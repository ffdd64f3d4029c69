import pytest

from interpreter.core.html.math import typeset


def test_a_formula_becomes_mathml():
    assert "<mfrac><mrow><mi>a</mi></mrow><mrow><mn>2</mn></mrow></mfrac>" in typeset(
        r"\frac{a}{2}"
    )


@pytest.mark.parametrize(
    "latex",
    [
        r"\href{http://elsewhere}{x}",
        r"\text{<img src=http://elsewhere>}",
        r"\text{</mtext></math><iframe src=http://elsewhere>}",
        r"\style{background:url(http://elsewhere)}{x}",
    ],
)
def test_it_holds_no_address(latex):
    assert "elsewhere" not in typeset(latex)


@pytest.mark.parametrize("latex", [r"\left(<b>", r"\def\a{\a\a}\a<b>", "{" * 3000 + "<b>"])
def test_what_cannot_be_typeset_is_shown_as_written(latex):
    assert typeset(latex) == f"<code>{latex.replace('<b>', '&lt;b&gt;')}</code>"
