import pytest

from interpreter.agent.checks.provenance import figures_of, origin_of
from tests.unit.turns import attached, question, step

TURNS = [
    attached("a.csv", shop=["North"] * 17),
    question("Before", step("x", "old 31337\n")),
    question(
        "Above 250?",
        step("a", "share 0.4127\nloss -88.5\n"),
        step("b = 1.19", "Nord 1234567.891\nSüd 1234567.891\ncount 12.4\nrows 12\n"),
        step("c", error="ValueError: 9191"),
    ),
]


@pytest.mark.parametrize(
    ("figure", "sentence", "kind", "number", "line", "is_exact"),
    [
        ("41.3%", "A share of 41.3%.", "output", 1, "share 0.4127", False),
        ("88.5", "It lost 88.5", "output", 1, "loss -88.5", False),
        ("1.234.567,89", "Nord hat 1.234.567,89 €", "output", 2, "Nord 1234567.891", False),
        ("1,2 Mio", "Süd hat 1,2 Mio. €", "output", 2, "Süd 1234567.891", False),
        ("1234568", "Süd 1234568 und Nord 1234568", "output", 2, "Nord 1234567.891", False),
        ("12", "There are 12.", "output", 2, "rows 12", True),
        ("250", "Above 250.", "question", 0, "Above 250?", True),
        ("31,337", "It was 31,337", "output", 1, "old 31337", True),
        ("1.19", "Times 1.19", "code", 2, "b = 1.19", True),
    ],
)
def test_a_figure_is_found_on_its_line(figure, sentence, kind, number, line, is_exact):
    text, at, exact, _ = origin_of(*sentence.rpartition(figure), TURNS)
    assert (text.kind, text.step_number, text.lines[at], exact) == (kind, number, line, is_exact)


def test_a_figure_from_the_card_is_told_from_one_that_nothing_backs():
    assert origin_of("It has ", "17", " rows.", TURNS).text.kind == "card"
    assert origin_of("It is ", "9191", ".", TURNS) is None
    assert [each.text for each in figures_of("Step 2 wrote 5 rows to 2024.csv")] == ["5"]
