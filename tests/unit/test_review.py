"""Whether a reply is run, given as the answer, or sent back."""

import pytest

from tests.support import fenced
from tests.unit.turns import attached, question, reviewed, statements, step

SALES = attached("sales.csv", region=["north", "south"], amount=[5, 7])


def parse(block):
    return statements(block.code)


def verdict(text, *turns, **more):
    review, reply = reviewed(text, *turns, **more)
    rejection = review.rejection(reply, parse)
    return rejection.reason if rejection else "run" if reply.block else "answer"


def warnings(text, *turns, **more):
    review, reply = reviewed(text, *turns, **more)
    return review.doubts(reply).warnings


def test_earlier_output_cards_and_instructions_are_sources():
    earlier = question("Total?", step("print(df['amount'].sum())", "12\n"), answer="12")
    turns, answer = (
        (SALES, earlier, question("Say that amount again")),
        "12, from 2 rows, before 19% tax.",
    )
    assert warnings(answer, *turns, instructions="Tax is 19%.") == []
    assert "Check 19%" in warnings(answer, *turns)[0]


@pytest.mark.parametrize(
    ("prompt", "steps", "answer", "is_warned"),
    [
        ("Total?", [step("amounts = [1, 11]  # from df\nprint(sum(amounts))", "12")], "12", True),
        ("Which region is best?", [], "The south.", True),
        ("Total?", [step("print(open('sales.csv').read())", "5\n7")], "5 and 7", False),
        ("Total?", [step("x = df.amount"), step("print(f'{x.sum()}')", "12")], "12", False),
        ("Total?", [step("df = pd.DataFrame(df)\nprint(len(df))", "2")], "2", False),
        ("Total?", [step("import duckdb\nprint(duckdb.sql('from df'))", "5 7")], "5, 7", False),
        ("Total?", [step("print(1000 // len(df))", "500")], "500", False),
        ("Total?", [step("print(12)  # from sales.csv", "12")], "12", True),
        ("What is 17 times 19?", [step("print(17 * 19)", "323")], "323", False),
        ("Which columns has it?", [], "It has 2: region and amount.", False),
        ("Hello", [], "Hello! What would you like to know about your data?", False),
    ],
)
def test_only_an_answer_about_a_file_must_have_read_it(prompt, steps, answer, is_warned):
    turns = SALES, question(prompt, *steps)
    assert ["never read" in text for text in warnings(answer, *turns)] == [True] * is_warned
    assert verdict(answer, *turns) == ("unbacked" if is_warned else "answer")


@pytest.mark.parametrize(
    ("prompt", "output", "answer", "guess"),
    [
        ("Which region sold most?", "7", "North did, with 7.", "north"),
        ("Who sold most?", "7", "It was Ann Lee.", "Ann Lee"),
        ("Which region sold most?", "south", "South.", None),
        ("Which sold more, north or south?", "7", "The south.", None),
        ("Which is the largest amount?", "7", "The largest Amount is 7.", None),
        ("Which month?", "7", "It is July.", None),
    ],
)
def test_a_name_cannot_come_from_a_bare_number(prompt, output, answer, guess):
    review, reply = reviewed(answer, SALES, question(prompt, step("print(best(df))", output)))
    checked = [text.partition(":")[0] for text in review.doubts(reply).warnings]
    assert checked == [f"Check {guess}"] * bool(guess)
    assert ("idxmax or idxmin" in str(review.rejection(reply, parse))) == bool(guess)


@pytest.mark.parametrize(
    ("earlier_output", "prompt", "answer", "guess"),
    [
        ("12", "Which region sold most?", "The 'South' region.", "south"),
        ("north 5\nsouth 7", "Which region sold most?", "The 'South' region.", None),
        ("12", "Which regions are there?", "North and south.", None),
        ("12", "Which way do swallows fly?", "They go south.", None),
        ("12", "Who coined the word region?", "It was the Romans.", None),
    ],
)
def test_a_follow_up_cannot_pick_a_value_without_code(earlier_output, prompt, answer, guess):
    earlier = question("Look at it.", step("print(look(df))", earlier_output), answer="Done.")
    found = warnings(answer, SALES, earlier, question(prompt))
    assert [text.partition(":")[0] for text in found] == [f"Check {guess}"] * bool(guess)


def test_a_year_in_small_talk_is_no_claim_about_data():
    assert warnings("In 1991.", question("When did Python appear?")) == []


@pytest.mark.parametrize(
    "answer",
    [
        "It is 12.",
        fenced('{"total": 12}', "json"),
        fenced("12", "text"),
        "It is 12. I ran:\n" + fenced("print(3*4)"),
        fenced("print(3 * 4)") + "This gave 12.",
        "It is 12. For other numbers you can use:\n" + fenced("print(a * b)"),
    ],
)
def test_an_answer_may_quote_the_result_and_the_code(answer):
    assert verdict(answer, question("3 times 4?", step("print(3 * 4)", "12\n"))) == "answer"


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Show me a loop, but don't run it.", "answer"),
        ("Write a loop without running it", "answer"),
        ("Just give me the code for a loop", "answer"),
        ("How many buses don't run on Sundays?", "run"),
        ("How far can I go without running out of fuel?", "run"),
    ],
)
def test_code_is_only_shown_if_the_user_says_so(prompt, expected):
    assert verdict(fenced("print('loop')") + "It has 1 line.", question(prompt)) == expected


@pytest.mark.parametrize(
    ("steps", "code", "expected"),
    [
        ([step("if 1:\nprint(5)", error="IndentationError")], "if 1:\n print(5)", "run"),
        ([step("print(d['ab'])", error="KeyError")], "print(d['a b'])", "run"),
        ([step("print(x)", error="NameError"), step("x = 5")], "print(x)", "run"),
        ([step("int('a')", error="ValueError")], '# Again\nint( "a" )', "repeated"),
        ([step("x = 5\nprint(x)", "5")], "print(x)", "repeated"),
    ],
)
def test_a_small_change_is_not_a_repeat_but_a_disguise_is(steps, code, expected):
    assert verdict(fenced(code), question("Go", *steps)) == expected


def test_reading_and_judging_a_reply_changes_nothing():
    turn = question("Total?", step("print(df.amount.sum())", "12"))
    before = turn.model_dump()
    review, repeat = reviewed(fenced("print(df.amount.sum())"), SALES, turn)
    _, miscopied = reviewed("It is 333.", SALES, turn)
    reasons = [review.rejection(reply, parse).reason for reply in (repeat, miscopied) * 2]
    assert (reasons, turn.model_dump()) == (["repeated", "unbacked"] * 2, before)
