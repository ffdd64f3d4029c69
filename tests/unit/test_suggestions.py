from interpreter import Attachment
from interpreter.core.cards import TextCard
from interpreter.server.page.suggestions import suggestions
from tests.unit.turns import attached


def test_questions_name_what_the_file_has_and_add_up_no_key():
    card = attached("a.csv", Menge=[1, 2, 3], Ort=["Ulm", "Köln", "Ulm"], order_id=[7, 8, 9]).card
    card.tables[0].categories["Ort"] = ["Ulm", "Köln"]
    assert suggestions(card) == [
        "What is the average Menge for each Ort?",
        "Draw a histogram of Menge.",
        "Show the 5 rows with the highest Menge.",
    ]


def test_any_file_that_can_be_read_gets_three():
    report = Attachment(name="{a}.pdf", size=1, text=TextCard(start="Hello"))
    cards = report, Attachment(name="a.bin", size=1), attached("a.csv", note=["x"]).card
    assert [len({*suggestions(card)}) for card in cards] == [3, 3, 3]
    assert suggestions(report)[0] == "Summarise {a}.pdf."
    assert suggestions(Attachment(name="a.xlsx", size=1, is_readable=False)) == []
