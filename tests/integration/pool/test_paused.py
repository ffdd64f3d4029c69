"""A sandbox that is paused while it warms up does not hold up whoever is waiting for it."""

import pytest

import interpreter
from interpreter.core.threads import in_the_background
from interpreter.sandbox.protocol import Execute
from interpreter.sandbox.sandbox import Sandbox
from tests.scripted_ollama import Reply
from tests.support import container_of, fenced, wait_until


@pytest.fixture
def paused(engine, monkeypatch):
    """The first sandbox to warm up is paused as it begins a step that has no time limit."""
    names, step = [], Sandbox.warm_up

    def pause_the_first(sandbox):
        if not names:
            sandbox.steps_left[0] = Execute(code="0", timeout=86_400)
            engine.pause(sandbox.name)
            names.append(sandbox.name)
        step(sandbox)

    monkeypatch.setattr(Sandbox, "warm_up", pause_the_first)
    return names


def test_a_spare_that_has_the_only_slot(pooled, paused):
    interpreter.execute("0", max_sandboxes=1)
    wait_until(lambda: paused)
    with interpreter.Conversation(max_sandboxes=1) as chat:
        assert in_the_background(lambda: chat.execute("6 * 7")).result(120).value == "42"
        assert container_of(chat) not in paused


@pytest.mark.slow
def test_one_that_is_made_ready_while_the_model_writes(ollama, chat, paused):
    ollama.say(Reply(f"Let me see.\n{fenced('print(6 * 7)')}", pause_after="Let me"), "It is 42.")
    question = in_the_background(lambda: chat.run("Hi"))
    wait_until(lambda: paused)
    ollama.resume.set()
    assert question.result(120).steps[0].stdout == "42\n"
    assert container_of(chat) not in paused
