"""Whether a reply is run, given as the answer, or sent back."""

from datetime import date

import pytest

from interpreter import Attachment, TextCard
from interpreter.agent.checks import data
from interpreter.core.turns import Rejection, Turn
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


@pytest.mark.parametrize(
    ("prompt", "reply", "told"),
    [
        ("In JavaScript, what is 17 times 19?", "It is 323.", "Send javascript code that"),
        ("In JavaScript, what is 17 times 19?", "", "between ```javascript and"),
        ("What is 17 times 19?", "", "between ```python and"),
    ],
)
def test_code_is_asked_for_in_the_questions_language(prompt, reply, told):
    review, read = reviewed(reply, question(prompt))
    assert told in review.rejection(read, parse).feedback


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
        ("Was the peak in 2019 or in 2021?", [], "In 2021.", True),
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


@pytest.mark.parametrize(
    ("code", "is_warned"),
    [
        ("print(len(df[df.amount > 650]))", False),
        ("n = len(df)\nleast = 650\nprint((df.amount > least).sum())", False),
        ("def big(x):\n    return x > 650\nprint(df.amount.map(big).sum())", False),
        ("print(len(df))\ntotal = 650", True),
        ("print(len(df))\nnorth = 650\nprint(north + 1)", True),
        ("import matplotlib.pyplot as plt\nprint(len(df))\nplt.bar(['north'], [650])", True),
    ],
)
def test_a_constant_backs_an_answer_about_data_only_if_it_met_the_data(code, is_warned):
    found = warnings("2, at 650.", SALES, question("Large amounts?", step(code, "2")))
    assert ["Check 650" in text for text in found] == [True] * is_warned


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
        "It is 12. For other numbers you can use:\n" + fenced("print(a * b)", "python no-run"),
    ],
)
def test_an_answer_may_quote_the_result_and_the_code(answer):
    assert verdict(answer, question("3 times 4?", step("print(3 * 4)", "12\n"))) == "answer"


@pytest.mark.parametrize(
    "prompt",
    [
        "Just give me the code and its total",
        "Escribe un bucle, pero no lo ejecutes",
        "Give me the code only; I will run it myself",
    ],
)
def test_the_model_or_run_code_decides_whether_code_runs_and_not_the_users_words(prompt):
    turns, code = (SALES, question(prompt)), "print(df.amount.sum() * 1000)"
    assert verdict(fenced(code), *turns) == "run"
    assert verdict(fenced(code, "python no-run"), *turns) == "answer"
    assert verdict(fenced(code), *turns, runs_code=False) == "answer"
    assert warnings(fenced(code) + "It scales by 1000.", *turns, runs_code=False) == []


def test_a_result_of_code_that_was_only_shown_is_doubted():
    reply = fenced("print(df.amount.sum())  # 999") + "It prints 999."
    assert "Check 999" in warnings(reply, SALES, question("Total amount?"), runs_code=False)[-1]


SHOWN = fenced("print('hello'[::-1], max(3, 17))", "python no-run")


@pytest.mark.parametrize("is_in_the_same_reply", [True, False])
@pytest.mark.parametrize(
    ("words", "is_a_claim"),
    [
        ("I ran it, and the output is olleh.", True),
        ("I have not run it. The output is the word backwards.", False),
        ("Lo ejecuté:\n" + fenced("olleh", "text"), True),
        ("実行しました:\n" + fenced("olleh", "output"), True),
        ("Ejecútalo así:\n" + fenced("python reverse.py", ""), False),
    ],
)
def test_code_that_was_only_shown_has_no_output(words, is_a_claim, is_in_the_same_reply):
    turns = [question("Reverse hello")]
    if is_in_the_same_reply:
        words = SHOWN + words
    else:
        turns.insert(0, question("Show me how", answer=SHOWN))
    assert verdict(words, *turns) == ("unbacked" if is_a_claim else "answer")
    assert ["was not run" in text for text in warnings(words, *turns)] == [True] * is_a_claim


@pytest.mark.parametrize(("output", "is_warned"), [("olleh", True), ("HELLO", False)])
def test_the_output_of_one_block_does_not_back_that_of_another(output, is_warned):
    asked = question("Change hello", step("print('hello'.upper())", "HELLO"))
    assert bool(warnings(f"{SHOWN}I ran it:\n{fenced(output, 'text')}", asked)) == is_warned


@pytest.mark.parametrize(
    ("prompt", "code", "others", "unread"),
    [
        ("Simulate some dice", "print(random.randint(1, 6))", [], None),
        ("Plot 6 squares, with data labels, as a png file", "print(squares())", [], None),
        ("What is the total on this receipt?", "print(2 + 4)", [], "photo.png"),
        ("Add the 2 prices in the photo", "print(2 + 4)", [], "photo.png"),
        ("The total amount?", "print(random.randint(1, 6))", [SALES], "sales.csv"),
    ],
)
def test_a_photo_need_be_read_only_for_a_question_about_it(prompt, code, others, unread):
    photo = Turn(kind="file", card=Attachment(name="photo.png", size=99))
    found = warnings("It is 6.", photo, *others, question(prompt, step(code, "6")))
    assert [f"never read {unread}. " in text for text in found] == [True] * bool(unread)


def test_with_a_tool_a_plain_block_runs_only_if_the_model_will_neither_call_nor_mark_it():
    block, call = fenced("print(17 * 19)"), '{"name": "run_code", "arguments": {"code": "f()"}}'
    asked_back = Rejection(reason="unrun", reply=block, feedback="")
    assert verdict(block, question("17 times 19?"), has_tool=True) == "unrun"
    marked = fenced("print(17 * 19)", "python no-run")
    assert verdict(marked, question("The code only", asked_back), has_tool=True) == "answer"
    assert verdict(block, question("17 times 19?", asked_back), has_tool=True) == "run"
    looked = question("Total?", step("print(df.columns)", "['region', 'amount']"))
    assert verdict(f"Next I will add it up:\n{block}", looked, has_tool=True) == "unrun"
    assert verdict(f"<tool_call>{call}</tool_call>", question("Go"), has_tool=True) == "run"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("By amount or by number of sales?", "answer"),
        ("I can do that. Do you mean the north, or the south?", "answer"),
        ("你是指金额还是数量？", "answer"),
        ("You could:\n1. Compare north with south.\n2. Plot the top 5 amounts as bars.", "answer"),
        ("The south. Anything else?", "unbacked"),
        ("It sold 999, shall I draw that?", "unbacked"),
        ("Do you mean the last 12 months, or 2024?", "answer"),
        ("It sold 9. Anything else?", "unbacked"),
        ("- The north has 9 sales in all\n- The south has 8 sales in all", "unbacked"),
        ("1. south\n2. north", "unbacked"),
        ("Sales are rising.", "unbacked"),
    ],
)
def test_a_question_back_or_a_suggestion_is_shown_but_a_guess_is_not(reply, expected):
    assert verdict(reply, SALES, question("Which region is best?")) == expected


@pytest.mark.parametrize(
    ("amounts", "expected"),
    [("50000, 45000", "run"), ("50, 45", "run"), ("61, 45000", "invented_data")],
)
def test_figures_that_the_user_gave_may_go_into_a_table(amounts, expected):
    prompt = "The targets by region are North 50k, South 45k. What is their mean?"
    code = f"goals = pd.DataFrame({{'goal': [{amounts}]}})\nprint(goals.goal.mean().round(2))"
    assert verdict(fenced(code), SALES, question(prompt)) == expected
    found = warnings("It is 47,500.", SALES, question(prompt, step(code, "47500.0")))
    assert bool(found) == (expected != "run")


def test_code_that_is_quoted_in_an_explanation_is_not_run():
    earlier = question("Total?", step("x = df.amount.sum()\nprint(x)", "12"), answer="12")
    quote, turns = "I ran:\n" + fenced("df.amount.sum()"), (SALES, earlier, question("How?"))
    explained = f"{quote}That adds the column up, which gives 12."
    assert (verdict(explained, *turns), reviewed(explained, *turns)[1].text) == (
        "answer",
        explained,
    )
    assert verdict(quote, *turns) == "run"
    assert verdict(explained, SALES, earlier, SALES, question("And in the new file?")) == "run"


@pytest.mark.parametrize(
    "reply", [fenced("wc -l sales.csv", "bash"), fenced("`print(df.amount.sum())", "")]
)
def test_python_is_asked_for_in_place_of_a_block_that_cannot_run(reply):
    review, read = reviewed(reply, question("How many lines?"))
    assert "between ```python and ```" in review.rejection(read, parse).feedback


@pytest.mark.parametrize(
    ("reply", "is_warned"),
    [
        ("I can do that. By amount, or by the number of sales?", False),
        ("Acme has the largest amount. Anything else?", True),
        ("It sold 99, shall I draw that?", True),
        ("- The amounts fell steadily\n- There are no missing values", True),
    ],
)
def test_a_finding_cannot_hide_behind_a_question_or_in_a_list(reply, is_warned):
    found = warnings(reply, SALES, question("Which region is best?"))
    assert ["is a guess" in text for text in found] == [True] * is_warned


def test_random_numbers_are_not_the_users_figures():
    code = "df = pd.DataFrame({'amount': np.random.randint(3, 12, 3)})"
    assert verdict(fenced(code), SALES, question("Top 3 regions in 12 months?")) == "invented_data"


@pytest.mark.parametrize(
    ("earlier", "code"),
    [
        (
            "d = df\nd = d[d.region == 'north']\nprint(d.amount.sum())",
            "d = df\nprint(d.amount.sum())",
        ),
        ("n = 100\nprint(f(n))", "n = 10\nprint(f(n))"),
        ("print(random.randint(1, 6))", "print(random.randint(1, 6))"),
    ],
)
def test_code_that_may_give_another_result_is_no_quotation(earlier, code):
    turns = SALES, question("Go", step(earlier, "5"), answer="5"), question("And now?")
    assert verdict(fenced(code) + "It is 5.", *turns) == "run"


def test_advice_may_have_a_command_or_a_rule_of_thumb():
    command = "List them with:\n" + fenced("ls -l", "bash")
    advice = "Aim for 10 to 12 times your income. A 20-year term is typical."
    assert verdict(command, question("How do I list files?")) == "answer"
    assert verdict(advice, question("I am 45 and have 2 kids. And life insurance?")) == "answer"
    assert verdict("Sure! There are 76 days. Ask me more.", question("How long?")) == "unbacked"


def test_the_date_that_the_model_is_told_backs_no_other_figure():
    today, turns = date.today(), (SALES, question("Day?", step("print(len(df))", "")))
    assert warnings(f"It is {today}, or {today:%d.%m.%Y}, or {today:%B %d, %Y}.", *turns) == []
    assert f"Check {today.year}" in warnings(f"It sold {today.year}.", *turns)[0]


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


def test_a_finding_beside_code_that_was_only_shown_is_doubted():
    reply = fenced("print(df.amount.max())", "python no-run") + "Acme has the largest amount."
    assert "is a guess" in warnings(reply, SALES, question("Which region is best?"))[0]


def test_a_figure_inside_a_question_is_shown_but_checked_whatever_was_asked():
    reply, asked = "It is 28, anything else?", question("3 plus 4 times 6?")
    assert (verdict(reply, asked), "Check 28" in warnings(reply, asked)[0]) == ("answer", True)


def document(start, is_whole, **more):
    text = TextCard(start=start, is_whole=is_whole, is_ocr=bool(more))
    return Turn(kind="file", card=Attachment(name="bericht.pdf", size=9, text=text, **more))


@pytest.mark.parametrize(
    ("is_whole", "steps", "answer", "expected"),
    [
        (False, [], "Es sind 3.", "unbacked"),
        (False, [], "Es geht um den Umsatz.", "unbacked"),
        (False, [step("print(open('bericht.pdf'))", "<file>")], "Es sind 3.", "unbacked"),
        (False, [], "Es sind 1284.", "answer"),
        (False, [], "Was möchten Sie wissen?", "answer"),
        (True, [], "Es geht um den Umsatz.", "answer"),
        (False, [step("print(search_text(name, 'Azubis'))", "97 Azubis")], "97.", "answer"),
    ],
)
def test_a_document_is_not_answered_from_its_start_alone(is_whole, steps, answer, expected):
    turns = document("Wir haben 1.284 Leute.", is_whole), question("Wie viele?", *steps)
    assert verdict(answer, *turns) == expected


def test_a_figure_taken_straight_from_a_scan_is_doubted():
    scan = document("Total 1.284,50", True, warnings=["It was read by OCR."])
    assert "OCR" in data.check([scan, question("Total?")], "It is 1284.5.").warnings[0]
    assert not data.check([scan, question("Hello")], "Hello.").warnings


def test_a_columns_own_name_below_its_values_names_no_row():
    printed = step("print(df[df.amount == 7]['amount'])", "1    7\nName: amount, dtype: int64")
    assert "north" in warnings("It is north, with 7.", SALES, question("Which?", printed))[0]
