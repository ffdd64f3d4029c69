import pytest

import interpreter
from tests.scripted_ollama import Reply
from tests.support import fenced

INVENTION = fenced("df = pd.DataFrame({\n'amount': [1, 2, 3]})\nprint(df['amount'].sum())")


@pytest.fixture
def sales(tmp_path):
    (tmp_path / "sales.csv").write_text("region,amount\nnorth,5\nsouth,7\n")
    return tmp_path / "sales.csv"


def test_an_untraced_figure_gets_one_chance_to_be_corrected(ollama):
    ollama.say(fenced("print(17 * 19)"), "It is 333.", "17 times 19 is 323.")
    events = list(interpreter.stream("17 times 19?"))
    assert (events[-1].result.answer, events[-1].result.warnings) == ("17 times 19 is 323.", [])
    assert "333" in ollama.told(2)
    assert [event.kind for event in events if event.type == "notice"][-1] == "discard"


@pytest.mark.parametrize(
    "then",
    [
        ["It is 333."],
        [""] * 3,
        [fenced("print(17 * 19)")] * 3,
        [Reply("no", status=400)],
        [fenced("1 / 0"), fenced("2 / 0")],
    ],
)
def test_after_that_it_is_a_warning(ollama, then):
    ollama.say(fenced("print(17 * 19)"), "It is 333.", *then)
    events = list(interpreter.stream("17 times 19?"))
    result, (*failures, warning) = events[-1].result, events[-1].result.warnings
    assert ["not be corrected" in text for text in failures] == [True] * isinstance(then[0], Reply)
    assert (result.answer, result.stop_reason, "333" in warning) == ("It is 333.", "answered", True)
    assert (events[-2].kind, events[-2].text) == ("warning", warning)
    assert not ollama.replies


@pytest.mark.parametrize("answer", ["333", fenced("333", "text")])
def test_a_sum_done_in_the_head_is_sent_back_for_code(ollama, answer):
    ollama.say(answer, fenced("print(17 * 19)"), "323")
    result = interpreter.run("17 times 19?")
    assert (result.answer, result.warnings) == ("323", [])


def test_earlier_output_cards_and_instructions_are_sources(ollama, sales):
    ollama.say(fenced("print(df['amount'].sum())"), "12", "It was 12, from 2 rows, before 19% tax.")
    with interpreter.Conversation(instructions="Tax is 19%.") as chat:
        chat.run("Total?", sales)
        assert chat.run("Say that amount again").warnings == []


def test_code_that_invents_its_data_is_sent_back_before_it_replaces_the_table(ollama, sales):
    ollama.say(INVENTION, fenced("print(df['amount'].sum())"), "12")
    result = interpreter.run("Total?", sales)
    assert ([step.stdout for step in result.steps], result.warnings) == (["12\n"], [])
    assert "Use `df`" in ollama.told(1)


def test_if_it_insists_there_is_a_warning_and_another_for_the_follow_up(ollama, chat, sales):
    ollama.say(INVENTION, INVENTION, "6", "6", fenced("print(df['amount'].max())"), "3", "3")
    for result in (chat.run("Total?", sales), chat.run("The largest amount?")):
        assert result.warnings == ["The answer may be made up: the code never read sales.csv."]


@pytest.mark.parametrize(
    ("prompt", "replies", "is_warned"),
    [
        ("Total?", [fenced("amounts = [1, 11]  # from df\nprint(sum(amounts))"), "12"], True),
        ("Which region is best?", ["The south."], True),
        ("Total?", [fenced("print(open('sales.csv').read())"), "5 and 7"], False),
        ("Total?", [fenced("x = df.amount"), fenced("print(f'{x.sum()}')"), "12"], False),
        ("Total?", [fenced("df = pd.DataFrame(df)\nprint(len(df))"), "2"], False),
        ("Total?", [fenced("import duckdb\nduckdb.sql('from df').fetchall()"), "5, 7"], False),
        ("Total?", [fenced("print(1000 // len(df))"), "500"], False),
        ("Total?", [fenced("console.log(12) // from sales.csv", "js"), "12"], True),
        ("What is 17 times 19?", [fenced("print(17 * 19)"), "323"], False),
        ("Which columns has it?", ["It has 2: region and amount."], False),
        ("Hello", ["Hello! What would you like to know about your data?"], False),
    ],
)
def test_only_an_answer_about_a_file_must_have_read_it(ollama, sales, prompt, replies, is_warned):
    ollama.say(*replies, replies[-1])
    result = interpreter.run(prompt, sales)
    assert ["never read" in warning for warning in result.warnings] == [True] * is_warned
    assert len(ollama.chats) == len(replies) + is_warned


@pytest.mark.parametrize(
    ("prompt", "shown", "answer", "guess"),
    [
        ("Which region sold most?", "df.amount.max()", "North did, with 7.", "north"),
        ("Who sold most?", "df.amount.max()", "It was Ann Lee.", "Ann Lee"),
        ("Which region sold most?", "df.set_index('region').amount.idxmax()", "South.", None),
        ("Which sold more, north or south?", "df.amount.max()", "The south.", None),
        ("Which is the largest amount?", "df.amount.max()", "The largest Amount is 7.", None),
        ("Which month?", "df.amount.max()", "It is July.", None),
    ],
)
def test_a_name_cannot_come_from_a_bare_number(ollama, sales, prompt, shown, answer, guess):
    ollama.say(fenced(f"print({shown})"), answer, answer)
    warnings = interpreter.run(prompt, sales).warnings
    assert [text.partition(":")[0] for text in warnings] == [f"Check {guess}"] * bool(guess)
    assert ("idxmax or idxmin" in ollama.told(-1)) == bool(guess)


@pytest.mark.parametrize(
    ("earlier", "prompt", "answer", "guess"),
    [
        ("print(df.amount.sum())", "Which region sold most?", "The 'South' region.", "south"),
        ("print(df)", "Which region sold most?", "The 'South' region.", None),
        ("print(df.amount.sum())", "Which regions are there?", "North and south.", None),
        ("print(df.amount.sum())", "Which way do swallows fly?", "They go south.", None),
        ("print(df.amount.sum())", "Who coined the word region?", "It was the Romans.", None),
    ],
)
def test_a_follow_up_cannot_pick_a_value_without_code(
    ollama, sales, earlier, prompt, answer, guess
):
    ollama.say(fenced(earlier), "Done.", answer, answer)
    with interpreter.Conversation() as chat:
        chat.run("Look at it.", sales)
        warnings = chat.run(prompt).warnings
    assert [text.partition(":")[0] for text in warnings] == [f"Check {guess}"] * bool(guess)
    assert len(ollama.chats) == 3 + bool(guess)


def test_a_year_in_small_talk_is_no_claim_about_data(ollama):
    ollama.say("In 1991.")
    assert interpreter.run("When did Python appear?").warnings == []
