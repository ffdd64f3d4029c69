"""What models really write, all the way to the sandbox."""

import json

import pytest

import interpreter
from tests.scripted_ollama import Reply
from tests.support import fenced

CALL = {"name": "run", "arguments": {"language": "python", "code": "print(5)"}}


@pytest.mark.parametrize(
    "reply",
    [
        "~~~py\r\nprint(5)\r\n~~~\r\n",
        fenced('text = """\n```\n"""\nprint(len(text))'),
        fenced("print(len('a\x85b\u2028c'))"),
        fenced("const n = 5; console.log(n)", ""),
        "var s = 'abcde';\nconsole.log(s.length);",
        fenced("print(5)", "markdown"),
        ">>> print(2 + 3)\n333",
        json.dumps(CALL),
        Reply(tool_call=CALL),
        Reply("One moment.", tool_call={"name": "python", "arguments": "print(5)"}),
        f"<think>\n{fenced('print(333)')}</think>\n{fenced('print(5)')}",
    ],
)
def test_the_code_runs_and_the_history_shows_it_properly_fenced(ollama, reply):
    ollama.say(reply, "It is 5.")
    result = interpreter.run("Go")
    (step,) = result.steps
    assert (step.stdout, result.answer, result.warnings) == ("5\n", "It is 5.", [])
    kept = ollama.chats[1]["messages"][-2]["content"]
    assert (f"```{step.language}\n{step.code}\n```" in kept, "333" in kept) == (True, False)


@pytest.mark.parametrize(
    "replies",
    [
        [fenced("pip install seaborn", "bash") + fenced("print(5)")],
        [fenced("!pip install seaborn\nprint(5)")],
        [fenced("pip install seaborn", "bash"), fenced("print(5)")],
        [fenced("import polars"), fenced("print(5)")],
    ],
)
def test_the_model_is_told_what_is_installed(ollama, replies):
    ollama.say(*replies, "5")
    assert interpreter.run("Go").steps[-1].stdout == "5\n"
    assert "seaborn, plotly" in ollama.told(1)


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ("x = 5\nThen we show it.\nprint(x)", "in one block"),
        (Reply(tool_call={"name": "search", "arguments": {"query": "five"}}), "no tools"),
        (Reply("error parsing tool call: raw='x'", status=500), "no tools"),
        (Reply("ab ", ending="never"), "circles"),
        ("", "empty"),
    ],
)
def test_a_reply_of_no_use_is_asked_for_again_in_another_way(ollama, reply, told):
    ollama.say(reply, fenced("print(5)"), "5")
    assert interpreter.run("Go").answer == "5"
    assert told in ollama.told(1)
    first, retry, after = (chat["options"]["temperature"] for chat in ollama.chats)
    assert first == after == 0 < retry


def test_a_model_that_never_stops_is_stopped(ollama):
    ollama.say(*[Reply("ab ", ending="never")] * 3)
    assert interpreter.run("Go").stop_reason == "incomplete"
    assert "ab ab" not in str(ollama.chats[-1])
    assert len({chat["options"]["seed"] for chat in ollama.chats}) == 3


def test_a_failed_block_is_not_run_again_in_disguise_or_in_turn(ollama):
    codes = ["int('a')", "1 / 0", '# Again\nint( "a" )', "1/0", "int('a')"]
    ollama.say(*map(fenced, codes))
    result = interpreter.run("Go")
    assert (result.stop_reason, len(result.steps)) == ("repeated", 2)
    assert "ZeroDivisionError" in result.answer


def test_a_good_block_sent_again_and_again_is_not_an_answer(ollama):
    ollama.say(*["Let me see.\n" + fenced("print(17 * 19)") + "Output: 333"] * 4)
    result = interpreter.run("17 times 19?")
    assert (result.stop_reason, result.answer[-3:]) == ("repeated", "323")
