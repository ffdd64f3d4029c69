from concurrent.futures import ThreadPoolExecutor

import pytest

import interpreter
from tests.scripted_ollama import Reply
from tests.support import fenced, wait_until

SPIN = fenced("print('started')\nwhile True: pass")


def read_until(events, kind):
    return next(event for event in events if event.type == kind)


def test_a_follow_up_has_the_history_and_the_variables(ollama):
    ollama.say(fenced("x = 6\nprint(x)"), "Six.", fenced("print(x * 7)"), "42.")
    with interpreter.Conversation(instructions="Amounts are in cents.") as chat:
        chat.run("Take six")
        assert chat.run("Times seven").steps[0].stdout == "42\n"
    histories = [request["messages"] for request in ollama.chats]
    assert all(history == histories[-1][: len(history)] for history in histories)
    assert "Amounts are in cents." in histories[0][0]["content"]
    assert {"role": "assistant", "content": "Six."} in histories[-1]


def test_cancel_stops_a_model_that_has_not_said_a_word(ollama, chat):
    ollama.say(Reply(ending="hang"), "Still here.")
    with ThreadPoolExecutor() as pool:
        question = pool.submit(chat.run, "Think hard")
        wait_until(lambda: ollama.chats)
        chat.cancel()
        assert chat.run("Hello?").answer == "Still here."
    assert question.result().stop_reason == "cancelled"
    assert ollama.hung_up.wait(30)


def test_cancel_stops_the_code(ollama, chat):
    ollama.say(SPIN)
    events = chat.stream("Spin")
    read_until(events, "output")
    chat.cancel()
    result = list(events)[-1].result
    assert (result.stop_reason, result.steps[0].status) == ("cancelled", "cancelled")
    assert chat.execute("1 + 1").value == "2"


def test_cancel_stops_the_code_even_if_nobody_reads_its_stream(chat, containers, engine):
    events = chat.stream_execution("print('started')\nwhile True: pass", timeout=600)
    read_until(events, "output")
    chat.cancel()
    wait_until(lambda: "T" in str(engine.top(containers()[0], "-o pid,stat")["Processes"]))
    assert chat.execute("1 + 1").value == "2"


def test_cancel_stops_the_model_even_if_nobody_reads_its_stream(ollama, chat):
    ollama.say(Reply("Well", ending="hang"), "Hello.")
    events = chat.stream("Think")
    read_until(events, "text")
    chat.cancel()
    assert ollama.hung_up.wait(30)
    assert chat.run("Hi").answer == "Hello."


def test_a_block_cancelled_before_it_starts_never_runs(ollama, chat):
    ollama.say(fenced("open('made', 'w')"))
    chat.execute("import os")
    events = chat.stream("Make a file")
    read_until(events, "code")
    chat.cancel()
    assert list(events)[-1].result.stop_reason == "cancelled"
    assert chat.execute("os.listdir()").value == "[]"


def test_cancel_with_nothing_running_does_not_affect_the_next_question(ollama, chat):
    ollama.say("Hello.")
    chat.cancel()
    assert chat.run("Hi").stop_reason == "answered"


def test_close_from_another_thread_ends_the_question(ollama, containers):
    ollama.say(SPIN)
    chat = interpreter.Conversation()
    events = chat.stream("Spin")
    read_until(events, "output")
    with ThreadPoolExecutor() as pool:
        rest = pool.submit(list, events)
        chat.close()
        assert not containers()
    assert rest.result()[-1].result.stop_reason == "cancelled"


def test_an_abandoned_stream_leaves_nothing(ollama, containers):
    ollama.say(SPIN)
    events = interpreter.stream("Spin")
    read_until(events, "output")
    assert containers()
    del events
    assert not containers()


def test_a_forgotten_conversation_leaves_nothing(containers):
    chat = interpreter.Conversation()
    chat.execute("1")
    assert containers()
    del chat
    assert not containers()


def test_one_call_runs_at_a_time(ollama, chat):
    ollama.say(SPIN)
    events = chat.stream("Spin")
    read_until(events, "output")
    with pytest.raises(interpreter.InputError, match="busy"):
        chat.execute("1")
    events.close()
    assert chat.execute("1").status == "ok"


def test_a_question_that_failed_can_be_asked_again(ollama, chat):
    ollama.say(Reply("bad request", status=400), "Hello.")
    with pytest.raises(interpreter.ModelError):
        chat.run("Hi")
    chat.run("Hi")
    assert ollama.chats[1]["messages"] == ollama.chats[0]["messages"]
