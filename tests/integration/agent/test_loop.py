from itertools import groupby

import pytest

import interpreter
from tests.scripted_ollama import Reply
from tests.support import fenced


def test_code_runs_and_its_output_leads_to_the_answer(ollama):
    ollama.say("Let me see.\n" + fenced("print(17 * 19)"), "It is 323.")
    events = list(interpreter.stream("What is 17 times 19?"))
    order = [kind for kind, _ in groupby(event.type for event in events)]
    assert order == ["notice", "text", "code", "output", "execution", "text", "done"]
    result = events[-1].result
    assert (result.answer, result.stop_reason) == ("It is 323.", "answered")
    assert [(step.code, step.stdout) for step in result.steps] == [("print(17 * 19)", "323\n")]
    assert "323" in ollama.told(1)
    assert interpreter.Result.model_validate_json(result.model_dump_json()) == result


def test_javascript_runs_in_node(ollama):
    ollama.say(fenced("console.log(process.release.name)", "js"), "Done.")
    (step,) = interpreter.run("Which runtime?").steps
    assert (step.language, step.stdout) == ("javascript", "node\n")


def test_a_reply_with_no_code_is_the_answer(ollama):
    ollama.say("Hello!")
    result = interpreter.run("Hi")
    assert (result.answer, result.steps) == ("Hello!", [])
    assert (result.usage.input_tokens, result.usage.output_tokens) == (100, 10)


def test_a_fence_that_ends_the_reply_still_ends_its_line(ollama):
    ollama.say(fenced("print(1)").rstrip(), "One.")
    texts = [event.text for event in interpreter.stream("Go") if event.type == "text"]
    assert "".join(texts) == fenced("print(1)") + "One."


def test_generation_stops_when_the_block_closes(ollama):
    ollama.say(Reply(fenced("print(17 * 19)") + "Output: 333", ending="hang"), "323")
    events = list(interpreter.stream("17 times 19?"))
    assert ollama.hung_up.wait(30)
    assert "333" not in "".join(event.text for event in events if event.type == "text")
    assert "333" not in str(ollama.chats[1]["messages"])


def test_text_arrives_while_the_model_is_still_writing(ollama):
    ollama.say(Reply("One two", pause_after="One"))
    events = interpreter.stream("Count", model="scripted:7b")
    assert next(events).text == "One"
    ollama.resume.set()
    assert list(events)[-1].result.answer == "One two"


def test_a_traceback_goes_back_to_the_model(ollama):
    ollama.say(fenced("print('x' * 50_000)\nprint(totl)"), fenced("print(5)"), "5")
    result = interpreter.run("Total?")
    assert [step.status for step in result.steps] == ["error", "ok"]
    assert "print(totl)" in ollama.told(1)
    assert "NameError" in ollama.told(1)
    assert len(ollama.told(1)) < 2500


def test_the_model_is_told_when_nothing_was_printed(ollama):
    ollama.say(fenced("x = 1"), fenced("x"), "1")
    assert interpreter.run("x?").steps[1].value == "1"
    assert "printed nothing" in ollama.told(1)


def test_the_model_and_the_user_hear_of_lost_variables(ollama):
    ollama.say(fenced("x = 1"), fenced("import os; os._exit(1)"), "Sorry.")
    assert "variables are gone" in interpreter.run("Go").warnings[0]
    assert "variables are gone" in ollama.told(2)


@pytest.mark.parametrize(
    ("last", "answer"),
    [("So far 222.", "Partial answer:\n\nSo far 222."), (fenced("f()"), "last output was:\n\n222")],
)
def test_when_the_steps_run_out_the_model_answers_from_what_is_known(ollama, last, answer):
    ollama.say(*(fenced(f"print({number} * 111)") for number in (1, 2, 3)), last)
    result = interpreter.run("Go on", max_steps=2)
    assert (result.stop_reason, len(result.steps)) == ("max_steps", 2)
    assert (result.answer.endswith(answer), "No more code" in ollama.told(3)) == (True, True)
    assert result.is_partial == bool(result.warnings) == answer.startswith("Partial")


def test_when_the_time_runs_out_the_model_is_stopped_and_asked_for_what_it_knows(ollama):
    ollama.say(Reply("Let me think", ending="hang"), "I had no time.")
    result = interpreter.run("Go on", question_timeout=0.5)
    assert (result.stop_reason, result.is_partial) == ("out_of_time", True)
    assert (result.answer, ollama.hung_up.wait(30)) == ("Partial answer:\n\nI had no time.", True)
    assert "question_timeout" in result.warnings[0]


def test_without_run_code_the_code_is_the_answer_and_nothing_runs(ollama):
    ollama.say(reply := fenced("print(17 * 19)") + "Run this.")
    result = interpreter.run("17 times 19?", run_code=False)
    assert (result.answer, result.steps, result.warnings) == (reply, [], [])


def test_the_last_step_can_still_be_answered(ollama):
    ollama.say(fenced("print(1)"), "One.")
    assert interpreter.run("Go", max_steps=1).stop_reason == "answered"


def test_the_same_block_is_not_run_again(ollama):
    ollama.say(*[fenced("1 / 0")] * 4)
    result = interpreter.run("Divide")
    assert (result.stop_reason, len(result.steps)) == ("repeated", 1)


@pytest.mark.parametrize(
    "reply",
    [
        Reply(""),
        Reply("ab " * 50, ending="length"),
        Reply("The answer is", ending="nothing"),
        Reply("```python\nprint(1)\n", ending="length"),
        Reply("```python\nprint(1)\n```", ending="nothing"),
        Reply("```python\nprint(1)\n"),
    ],
)
def test_half_a_reply_is_neither_run_nor_an_answer(ollama, reply):
    ollama.say(*[reply] * 3)
    result = interpreter.run("Go")
    assert (result.stop_reason, result.steps, len(ollama.chats)) == ("incomplete", [], 3)


def test_code_in_the_models_thinking_is_not_run(ollama):
    ollama.say(Reply(fenced("print('final')"), thinking=fenced("print('draft')")), "Done.")
    events = list(interpreter.stream("Go"))
    assert [event.text for event in events if event.type == "thinking"] == [
        fenced("print('draft')")
    ]
    assert [step.stdout for step in events[-1].result.steps] == ["final\n"]


def test_approve_sees_each_block_and_can_decline_it(ollama):
    ollama.say(fenced("print(1)"), fenced("f()", "js"))
    seen = []

    def approve(block):
        seen.append((block.language, block.code))
        return block.language == "python"

    result = interpreter.run("Go", approve=approve)
    assert seen == [("python", "print(1)"), ("javascript", "f()")]
    assert (result.stop_reason, len(result.steps)) == ("declined", 1)


def test_a_command_that_was_never_run_is_not_the_answer_when_the_time_runs_out(ollama):
    ollama.say(fenced("wc -l a.csv", "bash"), Reply("Well", ending="hang"), "")
    result = interpreter.run("How many lines?", question_timeout=3)
    assert (result.stop_reason, "wc -l" in result.answer) == ("out_of_time", False)
