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


def test_code_that_invents_its_data_is_sent_back_before_it_replaces_the_table(ollama, sales):
    ollama.say(INVENTION, fenced("print(df['amount'].sum())"), "12")
    result = interpreter.run("Total?", sales)
    assert ([step.stdout for step in result.steps], result.warnings) == (["12\n"], [])
    assert "Use `df`" in ollama.told(1)


@pytest.mark.parametrize(
    "invention",
    ["const df = [/* yours */]; df.length", "const rows = [{ amount: 3 }]; rows.length"],
)
def test_so_is_javascript_that_invents_its_data(ollama, sales, invention):
    real = "[{ amount: 0 }, ...df].reduce((sum, row) => sum + row.amount, 0)"
    ollama.say(fenced(invention, "js"), fenced(real, "js"), "12")
    result = interpreter.run("Total?", sales)
    assert ([step.value for step in result.steps], result.warnings) == (["12"], [])


def test_if_it_insists_there_is_a_warning_and_another_for_the_follow_up(ollama, chat, sales):
    ollama.say(INVENTION, INVENTION, "6", "6", fenced("print(df['amount'].max())"), "3", "3")
    for result in (chat.run("Total?", sales), chat.run("The largest amount?")):
        (warning,) = result.warnings
        assert warning.startswith("The answer may be made up: the code never read sales.csv. Ask")


def test_a_block_that_was_only_shown_is_run_before_its_output_is_accepted(ollama, chat):
    code, claim = "print('hello'[::-1])", "I ran it, and the output is olleh."
    ollama.say(fenced(code, "python no-run"), claim, fenced(code), claim)
    assert chat.run("Only show how to reverse hello").steps == []
    result = chat.run("Now run it")
    assert (result.steps[0].stdout, result.answer, result.warnings) == ("olleh\n", claim, [])
    assert "has not been run" in ollama.told(2)


def test_a_variable_that_the_user_made_from_a_file_counts_as_that_file(ollama, chat, sales):
    chat.execute("total = df.amount.sum()", files=sales)
    ollama.say(fenced("print(total)"), "12")
    assert chat.run("The total amount?").warnings == []


@pytest.mark.parametrize(
    ("last", "answer", "warning"), [("South.", "South.", "partial"), ("", "North.", "made up")]
)
def test_a_guess_does_not_come_back_as_sound_at_a_limit(ollama, sales, last, answer, warning):
    ollama.say("North.", fenced("print(df)"), fenced("print(df.amount)"), last)
    result = interpreter.run("Which region sold most?", sales, max_steps=1)
    assert (result.answer.endswith(answer), warning in result.warnings[0]) == (True, True)
