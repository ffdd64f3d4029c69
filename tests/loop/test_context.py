import pytest

import interpreter
from interpreter.agent.context import tokens_in
from interpreter.core.messages import Message
from tests.scripted_ollama import Installed, Reply
from tests.support import fenced


def size_of(chat):
    return tokens_in([Message(**message) for message in chat["messages"]])


def test_old_output_goes_first_and_the_users_words_and_cards_stay(ollama, tmp_path):
    (tmp_path / "a.csv").write_text("amount\n5\n")
    with interpreter.Conversation(context_tokens=4096, instructions="Be brief.") as chat:
        ollama.say("Noted.")
        chat.run("Amounts are in cents, by the way.", tmp_path / "a.csv")
        notices = []
        for number in range(20):
            ollama.say(fenced(f"print(len(df), 'table{number}', *range(1000, 1300))"), "Shown.")
            notices += chat.run(f"Show table {number}").warnings
        ollama.say("No idea.")
        chat.run("total?")
    last = str(ollama.chats[-1]["messages"])
    for kept in ("Be brief.", "Amounts are in cents", "'amount'", "Show table 0", "table19 1000"):
        assert kept in last
    assert "table0 1000" not in last
    assert "Dropped from its prompt: the output of earlier blocks" in notices[0]
    assert max(map(size_of, ollama.chats)) <= 3072
    for request in ollama.chats:
        assert (request["options"]["num_ctx"], request["truncate"]) == (4096, False)
        assert request["messages"][0] == ollama.chats[0]["messages"][0]


@pytest.mark.parametrize(
    "name_of", [lambda n: f"q{n}", lambda n: f"long_{chr(97 + n // 26)}{chr(97 + n % 26)}_heading"]
)
@pytest.mark.parametrize("window", [2048, 8192])
def test_a_table_of_500_columns_fits_and_the_column_asked_about_is_named(
    ollama, tmp_path, name_of, window
):
    names = [*map(name_of, range(499)), "net_revenue"]
    (tmp_path / "wide.csv").write_text(f"{','.join(names)}\n{','.join(['1'] * 500)}\n")
    ollama.models = [Installed("small:1", context=window)]
    ollama.say(fenced("print(df['net_revenue'].sum())"), "1")
    result = interpreter.run("What is the net revenue?", tmp_path / "wide.csv")
    assert (result.answer, result.warnings) == ("1", [])
    assert "'net_revenue'" in str(ollama.chats[0]["messages"])
    assert size_of(ollama.chats[-1]) < 1536


def test_cards_get_shorter_before_a_question_is_refused(ollama, chat, tmp_path):
    ollama.models = [Installed("small:1", context=1024)]
    for number in range(12):
        (tmp_path / f"{number}.csv").write_text("first heading,second heading\nsome text,1\n")
    ollama.say("Hello.")
    (warning,) = chat.run("Hi", sorted(tmp_path.glob("*.csv"))).warnings
    assert "the sample values of files" in warning
    assert all(f"'{number}.csv'" in str(ollama.chats[0]["messages"]) for number in range(12))


@pytest.mark.parametrize("prompt", ["word " * 9000, "7" * 9000, "漢" * 6000], ids=len)
def test_a_prompt_that_cannot_fit_is_refused_and_the_chat_goes_on(ollama, chat, containers, prompt):
    with pytest.raises(interpreter.InputError, match=r"about 9,00\d tokens.*7,168.*context_tokens"):
        chat.run(prompt)
    assert (ollama.chats, containers()) == ([], [])
    ollama.say("Hello.")
    assert chat.run("Hi").answer == "Hello."
    assert size_of(ollama.chats[0]) < 1000


def test_one_large_output_in_a_small_window_is_cut_to_fit(ollama):
    ollama.say(fenced("print(*range(1000, 2000))"), "Shown.")
    assert "part of the last block" in interpreter.run("Go", context_tokens=1024).warnings[0]
    assert size_of(ollama.chats[1]) <= 768


def test_if_ollama_counts_more_tokens_than_we_did_more_is_dropped(ollama):
    too_long = Reply("the input length exceeds the context length", status=400)
    ollama.say(fenced("print(*range(1000, 1250))"), too_long, "Shown.")
    assert interpreter.run("Go", context_tokens=2048).answer == "Shown."
    assert size_of(ollama.chats[2]) < size_of(ollama.chats[1])


def test_the_system_prompt_is_short(ollama):
    ollama.say("Hello.")
    interpreter.run("Hi")
    assert size_of({"messages": ollama.chats[0]["messages"][:1]}) < 300
