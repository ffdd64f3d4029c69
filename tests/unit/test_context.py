"""What the model is shown of a transcript, when its window is too small for all of it."""

from itertools import pairwise

import pytest

from interpreter import InputError
from interpreter.agent.context import Cut, check_room, fit, warning_about
from interpreter.agent.history import History
from interpreter.agent.strategies.guided.strategy import Guided
from interpreter.agent.tokens import tokens_in
from interpreter.core.analysis import Effects
from interpreter.core.messages import ToolCall, ToolResult
from interpreter.core.settings import Settings
from interpreter.core.turns import Prose, Rejection
from tests.unit.turns import attached, question, step


def request(turns, room=4000):
    return Guided(Settings(instructions="Be brief.")).request(turns, History(room))


def text_of(turns, room):
    messages = fit(request(turns, room), room).messages
    assert tokens_in(messages) <= room
    roles = [message.role for message in messages]
    assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
    return "\n".join(message.text for message in messages)


def tables(count):
    rows = " ".join(map(str, range(1000, 1300)))
    shown = (step("print(table)", f"table{number} {rows}") for number in range(count))
    return [question(f"Show table {n}", each, answer="Shown.") for n, each in enumerate(shown)]


def test_a_step_is_a_tool_call_and_its_result_which_a_plain_model_gets_as_markdown():
    turn = question("Go", Prose(text="Let me see."), step("print(1)", "1"))
    *_, reply, result = fit(request([turn]), 8000).messages
    assert (reply.parts[-1], type(result.parts[0])) == (ToolCall("print(1)", "python"), ToolResult)
    assert reply.as_dict() == {
        "role": "assistant",
        "content": "Let me see.\n```python\nprint(1)\n```",
    }


def test_old_output_goes_first_and_the_users_words_and_cards_stay():
    first = question("Amounts are in cents, by the way.", answer="Noted.")
    turns = [attached("a.csv", amount=[5]), first, *tables(20), question("total?")]
    messages, cuts = fit(request(turns), 3072)
    text = "\n".join(message.text for message in messages)
    for kept in ("Be brief.", "Amounts are in cents", "'amount'", "Show table 0", "table19 1000"):
        assert kept in text
    assert ("table0 1000" in text, tokens_in(messages) <= 3072) == (False, True)
    assert "Dropped from its prompt: the output of earlier blocks" in warning_about(cuts)


def test_one_cut_makes_room_for_several_turns_whose_prompts_only_grow():
    prompts = [fit(request(tables(count)), 16_000).messages for count in range(1, 31)]
    rereads = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(prompts))
    assert 0 < rereads <= 7


@pytest.mark.parametrize(
    "name_of", [lambda n: f"q{n}", lambda n: f"long_{chr(97 + n // 26)}{chr(97 + n % 26)}_heading"]
)
def test_a_table_of_500_columns_fits_and_the_column_asked_about_is_named(name_of):
    columns = {name: [1] for name in [*map(name_of, range(499)), "net_revenue"]}
    turns = [attached("wide.csv", **columns), question("What is the net revenue?")]
    messages, cuts = fit(request(turns), 1536)
    assert ("'net_revenue'" in messages[-1].text, warning_about(cuts)) == (True, None)
    assert tokens_in(messages) < 1536


def test_cards_get_shorter_before_a_question_is_refused():
    columns = {"first heading": ["some text"], "second heading": [1]}
    entries = request([*(attached(f"{n}.csv", **columns) for n in range(12)), question("Hi")])
    check_room(entries, 768)
    messages, cuts = fit(entries, 768)
    assert "the sample values of files" in warning_about(cuts)
    assert all(f"'{number}.csv'" in str(messages) for number in range(12))


@pytest.mark.parametrize("prompt", ["word " * 9000, "7" * 9000, "漢" * 6000], ids=len)
def test_a_prompt_that_cannot_fit_is_refused(prompt):
    with pytest.raises(InputError, match=r"about 9,00\d tokens.*7,168.*context_tokens"):
        check_room(request([question(prompt)]), 7168)


def test_one_large_output_in_a_small_window_is_cut_to_fit():
    turn = question("Go", step("print(numbers)", " ".join(map(str, range(1000, 2000)))))
    messages, cuts = fit(request([turn]), 768)
    assert ("part of the last block" in warning_about(cuts), tokens_in(messages) <= 768) == (
        True,
        True,
    )


def test_the_system_prompt_is_short():
    assert tokens_in(request([question("Hi")])[0].messages) < 300


def test_a_large_file_loses_its_sample_values_before_an_earlier_one_loses_its_columns():
    wordy = {
        f"column_{c}": [f"Customer group {c} number {n}" for n in range(10)] for c in "abcdefg"
    }
    turns = [attached("a.csv", net_amount=[5]), attached("b.csv", **wordy), question("total?")]
    messages, cuts = fit(request(turns), tokens_in(fit(request(turns), 8000).messages) - 300)
    assert "net_amount" in "".join(message.text for message in messages)
    assert Cut.CARD_COLUMNS not in cuts


def test_an_output_is_whole_if_the_window_has_room():
    report = "The committee met twice in the spring, and agreed on the budget. " * 140
    turns = [question("Sum it up", step("print(report)", report))]
    assert (report in text_of(turns, 7168), report in text_of(turns, 3072)) == (True, False)


def test_a_card_grows_with_the_window():
    table = attached("a.csv", town=[f"Town {letter}" for letter in "abcdefghijklmnop"])
    turns = [table, question("Hi")]
    assert ("Town p" in text_of(turns, 7168), "Town p" in text_of(turns, 30_000)) == (False, True)


def test_the_examples_go_first_and_the_live_variables_are_listed_once_their_code_has_gone():
    files = [attached(f"{name}.csv", amount=[5], region=["north"]) for name in "abcd"]
    asked = [
        question(
            f"Total {n}?", step(f"total{n} = df.amount.sum() * {n}\nshow()", "7 " * 90), answer="7"
        )
        for n in range(15)
    ]
    texts = [text_of([*files, *asked[:count], question("And?")], 1536) for count in range(16)]
    first_cut = next(text for text in texts if "480 members" not in text)
    assert ("no longer shown" in first_cut, "Earlier code made" in first_cut) == (False, False)
    assert "* 0\nshow()" not in texts[-1]
    assert all(f"total{n}" in texts[-1] for n in range(15))


def test_a_deleted_variable_is_not_listed():
    deleting = step("del gone", "7 " * 400)
    deleting.effects = Effects(changed={"gone": ""})
    first = question("Go", step("kept = 1\ngone = 2", "7 " * 400), deleting, answer="Done.")
    later = [question("More", step(f"print({'7 + ' * 70}1)", "7"), answer="7") for _ in range(9)]
    text = text_of([first, *later, question("And?")], 1024)
    assert ("still use: kept = 1" in text, "gone" in text) == (True, False)


def test_no_chat_gets_too_long_to_go_on():
    asked = [
        question(f"What is the amount in month {n}?", step(f"print({n})", f"{n}"), answer=f"{n}")
        for n in range(1000)
    ]
    turns = [attached("a.csv", amount=[5]), *asked, question("And?")]
    check_room(request(turns), 1536)
    text = text_of(turns, 1536)
    assert all(kept in text for kept in ("Be brief.", "'amount' (int64)", "print(999)", "And?"))
    assert "the oldest questions" in warning_about(fit(request(turns), 1536).cuts)


def test_the_last_output_stays_when_the_model_is_asked_to_sum_up():
    asked = [question(f"Amount {n}? " * 9, answer=f"{n}") for n in range(40)]
    summing_up = Rejection(reason="limit", feedback="Sum up. " * 200)
    last = question("Go", step("print(x)", "8 " * 500), summing_up)
    assert "8 " * 499 in text_of([*asked, last], 1536)
