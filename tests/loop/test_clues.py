from interpreter.testing import code_block

VISITS = """\
clinic,day,kind,fee
Ashby,2024-11-03,Check-up,5
ASHBY,2025-05-09,other,7
Ashby,2024-05-30,Check-up,11
Ball's Cross,2025-01-20,other,13
Ball's Cross,2025-01-21,Check-up,17
Ashby,2025-01-22,other,19
"""
FEES_OF_THE_ROWS_MEANT = {
    "What did ashby take?": [42],
    "Fees at Ball's Cross for check-ups?": [30, 33],
    "How much came in during january?": [49],
    "And in May 2024?": [11],
    "May I see all the other fees?": [],
    "Who came in May 9 times?": [],
    "What is a fee?": [],
}


def test_a_value_or_a_month_in_a_question_comes_with_code_that_selects_it(
    model, scripted_chat, tmp_path
):
    (tmp_path / "visits.csv").write_text(VISITS)
    scripted_chat.attach(tmp_path / "visits.csv")
    for question, fees in FEES_OF_THE_ROWS_MEANT.items():
        model.add(code_block("print(len(df))"), "Done.")
        scripted_chat.run(question)
        asked, *clues = model.requests[-2].messages[-1]["content"].splitlines()
        assert asked == question
        selections = [clue.partition(": ")[2].removesuffix(")") for clue in clues]
        assert [
            int(scripted_chat.execute(f"int({each}.fee.sum())").value) for each in selections
        ] == fees


def test_the_card_gives_values_periods_and_a_way_to_join(model, scripted_chat, tmp_path):
    (tmp_path / "visits.csv").write_text(VISITS)
    (tmp_path / "heads.csv").write_text("clinic,head\nAshby,Ann\n")
    (tmp_path / "stock.csv").write_text("item,count\ngauze,3\n")
    model.add("Hello.")
    scripted_chat.run(
        "Hello", [tmp_path / name for name in ("visits.csv", "heads.csv", "stock.csv")]
    )
    visits, heads, stock = (message["content"] for message in model.requests[0].messages[-4:-1])
    assert "'day' (datetime, 2024-05-30 to 2025-05-09), 'kind' ('Check-up', 'other')" in visits
    assert scripted_chat.execute(f"len({heads.rpartition(': ')[2]})").value == "3"
    assert "merge" not in stock
