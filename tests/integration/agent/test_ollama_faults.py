import pytest

import interpreter
from interpreter.models import connection
from tests.scripted_ollama import Reply, ScriptedOllama
from tests.support import fenced


def text_of(events):
    return "".join(event.text for event in events if event.type == "text")


@pytest.mark.parametrize(
    "fault",
    [
        Reply("busy", status=503),
        Reply("oops", status=500),
        Reply("Sure.\n```python\npri", ending="error"),
        Reply("Sure.\n```python\npri", ending="reset"),
    ],
)
def test_a_passing_fault_shows_no_text_twice_and_runs_no_code_twice(ollama, fault):
    reply = "Sure.\n" + fenced("print(1)")
    ollama.say(fault, fault, reply, "One.")
    events = list(interpreter.stream("Go"))
    assert text_of(events) == reply + "One."
    assert len(events[-1].result.steps) == 1


@pytest.mark.parametrize("second_try", ["Hello.", "``"])
def test_a_retry_that_differs_withdraws_what_was_shown(ollama, second_try):
    ollama.say(Reply("```python\nwrong(", ending="error"), second_try)
    events = list(interpreter.stream("Go"))
    (withdrawal,) = [
        at for at, event in enumerate(events) if getattr(event, "kind", 0) == "discard"
    ]
    assert text_of(events[withdrawal:]) == events[-1].result.answer == second_try


@pytest.mark.parametrize(("status", "tries"), [(500, 4), (400, 1), (404, 1)])
def test_a_lasting_fault_is_reported_in_ollamas_words(ollama, status, tries):
    ollama.say(*[Reply("model requires more system memory", status=status)] * 4)
    with pytest.raises(interpreter.ModelError, match="requires more system memory"):
        interpreter.run("Go")
    assert len(ollama.chats) == tries


def test_ollama_stopping_in_mid_conversation_is_explained():
    with ScriptedOllama() as server:
        server.say("Hello.")
        chat = interpreter.Conversation(ollama_host=server.address)
        chat.run("Hi")
    with chat, pytest.raises(interpreter.ModelError, match="not running"):
        chat.run("Still there?")


def test_patience_has_an_end(ollama, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.2)
    ollama.say(Reply(ending="hang"))
    with pytest.raises(interpreter.ModelError, match="stopped answering"):
        interpreter.run("Go")


def test_prompts_pass_no_proxy_and_carry_no_key(ollama, monkeypatch):
    with ScriptedOllama() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.address)
        monkeypatch.setenv("OLLAMA_API_KEY", "secret")
        ollama.say("Hello.")
        assert interpreter.run("Hi").answer == "Hello."
    assert not proxy.requests
    assert not any("Authorization" in headers for _, headers, _ in ollama.requests)
