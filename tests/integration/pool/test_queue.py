"""More callers than `max_sandboxes`."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

import interpreter
from interpreter.library.runtime import default_manager
from interpreter.workspace import lease
from tests.scripted_ollama import Reply
from tests.support import container_of, fenced, host, ready_spares, started, wait_until


@pytest.fixture(autouse=True)
def _one_sandbox_at_a_time(pooled, monkeypatch):
    monkeypatch.setenv("INTERPRETER_MAX_SANDBOXES", "1")


@pytest.fixture
def busy():
    with interpreter.Conversation() as chat:
        events = started(
            chat.stream_execution("print()\nimport time; time.sleep(600)", timeout=600)
        )
        yield chat
        events.close()


def test_callers_are_served_in_the_order_that_they_came(busy, containers):
    served = []

    def call(number):
        with interpreter.Conversation() as chat:
            served.append((chat.execute(str(number)).value, len(containers())))

    with ThreadPoolExecutor(4) as callers:
        for number in range(4):
            callers.submit(call, number)
            wait_until(lambda: len(default_manager.limiter.line) == number + 1)  # noqa: B023
        busy.close()
    assert served == [(str(number), 1) for number in range(4)]


@pytest.mark.parametrize("stop", ["cancel", "close"])
def test_a_caller_is_told_that_it_waits_and_can_leave_the_line(busy, stop):
    with interpreter.Conversation() as chat, ThreadPoolExecutor(1) as caller:
        call = caller.submit(list, chat.stream_execution("1"))
        wait_until(lambda: default_manager.limiter.line)
        getattr(chat, stop)()
        _, notice, finished = call.result()
    assert (notice.kind, notice.text) == ("progress", "Waiting for a sandbox: all are in use")
    assert (finished.execution.status, default_manager.limiter.line) == ("cancelled", [])


def test_a_question_is_told_too(busy, ollama):
    ollama.say(Reply(f"Let me see.\n{fenced('1')}", pause_after="Let me"))
    with interpreter.Conversation() as chat, closing(chat.stream("Hi")) as events:
        next(event for event in events if event.type == "text")
        ollama.resume.set()
        assert next(e for e in events if e.type == "notice").text.startswith("Waiting")


def test_a_sandbox_is_not_taken_away_while_its_model_writes(ollama, monkeypatch):
    monkeypatch.setattr(lease, "_SECONDS_BEFORE_EVICTION", 0)
    ollama.say(Reply("Hello there.", pause_after="Hello"))
    with interpreter.Conversation() as chat, ThreadPoolExecutor(1) as caller:
        chat.execute("1")
        events = chat.stream("Hi")
        next(event for event in events if event.type == "text")
        call = caller.submit(interpreter.execute, "2")
        assert not wait([call], timeout=1.5).done
        ollama.resume.set()
        list(events)
        assert call.result(120).value == "2"


def test_an_idle_conversation_makes_room_and_is_restored(monkeypatch):
    monkeypatch.setattr(lease, "_SECONDS_BEFORE_EVICTION", 0)
    with interpreter.Conversation() as first, interpreter.Conversation() as second:
        first.execute("x = 1; open('a', 'w').write('kept')")
        assert second.execute("'x' in dir()").value == "False"
        events = list(first.stream_execution("x, open('a').read()"))
    assert any("had to make room" in event.text for event in events if event.type == "notice")
    assert events[-1].execution.value == "(1, 'kept')"


def test_spares_count_and_make_room_for_a_caller_with_other_limits(containers):
    spares = ready_spares(pool_size=1)
    with interpreter.Conversation(memory="200m") as chat:
        chat.execute("1")
        assert (container_of(chat) in spares, len(containers())) == (False, 1)


def test_a_sandbox_that_could_not_open_gives_its_place_back(weaken, monkeypatch):
    with pytest.raises(interpreter.InputError, match="cpus"):
        interpreter.execute("1", cpus=10_000, pool_size=0)
    with pytest.raises(interpreter.SandboxError, match="could not start"):
        interpreter.execute("1", runtime="no-such-runtime", pool_size=0)
    weaken(host(ReadonlyRootfs=False))
    with pytest.raises(interpreter.IsolationError):
        interpreter.execute("1", pool_size=0)
    assert not default_manager.limiter.is_full(1)
