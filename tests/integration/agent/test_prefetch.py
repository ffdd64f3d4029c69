"""The sandbox gets ready while the model is still writing."""

import pytest

import interpreter
from tests.scripted_ollama import Reply
from tests.support import container_of, fenced, host, wait_until

IS_LOADED = fenced("import sys\nprint('matplotlib.pyplot' in sys.modules)")


def ready_ahead(chat, ollama, *replies):
    """Ask, and hold the model at its first words until the sandbox is warm."""
    ollama.say(Reply(f"Let me see.\n{replies[0]}", pause_after="Let me"), *replies[1:])
    events = chat.stream("Is it loaded?")
    next(event for event in events if event.type == "text")
    prefetch = chat._session.workspace._kernels.lease._prefetch
    prefetch._work.exception(120)
    ollama.resume.set()
    return events, prefetch.sandbox


def test_the_first_block_finds_its_sandbox_warm(chat, ollama):
    events, sandbox = ready_ahead(chat, ollama, IS_LOADED, "It is.")
    *_, done = events
    assert (done.result.steps[0].stdout, container_of(chat)) == ("True\n", sandbox.name)


def test_one_that_died_meanwhile_is_replaced_without_a_word(ollama, engine):
    with interpreter.Conversation(profile="strict") as chat:
        events, sandbox = ready_ahead(chat, ollama, IS_LOADED, "It is not.")
        engine.kill(sandbox.name)
        *_, done = events
    assert (done.result.steps[0].stdout, done.result.warnings) == ("False\n", [])


def test_one_that_no_block_needed_is_released_when_idle(ollama, containers):
    with interpreter.Conversation(profile="strict", idle_timeout=0.1) as chat:
        events, _ = ready_ahead(chat, ollama, "Hello.")
        assert list(events)[-1].result.stop_reason == "answered"
        wait_until(lambda: not containers())


def test_a_failed_proof_is_raised_by_the_block_that_needs_the_sandbox(chat, ollama, weaken):
    weaken(host(ReadonlyRootfs=False))
    events, sandbox = ready_ahead(chat, ollama, IS_LOADED)
    assert sandbox is None
    with pytest.raises(interpreter.IsolationError, match="root filesystem"):
        list(events)
