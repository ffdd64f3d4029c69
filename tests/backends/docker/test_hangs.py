"""An engine that accepts connections and never answers. Each call returns while that lasts."""

import asyncio
import signal
import subprocess
from types import SimpleNamespace

import pytest

import interpreter
from interpreter.core.threads import in_the_background
from interpreter.library.runtime import default_manager
from interpreter.sandbox import client, image, limiter, sandbox, supervisor
from interpreter.sandbox.backends.docker import container
from tests.support import (
    COMMAND,
    existing_containers,
    fenced,
    heed_ctrl_c,
    own_chats,
    sandbox_of,
    started,
    wait_until,
)

SPIN = "print('started')\nwhile True: pass"
UNCONFIRMED = "the code may still be running"
# Less than the minute after which a request to the engine fails by itself.
PATIENCE = 45


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(supervisor, "_SECONDS_TO_CONFIRM", 0.1)
    monkeypatch.setattr(supervisor, "_SECONDS_TO_CONFIRM_IN_A_HURRY", 0.1)
    monkeypatch.setattr(sandbox, "_INTERRUPT_GRACE", 0.1)
    monkeypatch.setattr(sandbox, "_DEADLINE_GRACE", 0.1)
    monkeypatch.setattr(container, "_SECONDS_FOR_A_LATE_CREATION", 0.1)


@pytest.fixture
def chat(proxy):
    with interpreter.Conversation() as conversation:
        yield conversation


def stopped(proxy, call, stop):
    """What the call returns or raises, if it is stopped once it has run into the hang."""
    outcome = in_the_background(call)
    assert proxy.is_holding.wait(PATIENCE)
    in_the_background(stop).result(PATIENCE)
    return outcome.result(PATIENCE)


@pytest.mark.parametrize(
    ("request_", "stop", "slots_kept"),
    [
        (b"GET /version", "cancel", 0),
        (b"GET .*/images/", "close", 0),
        (b"POST .*/create", "cancel", 1),
        (b"POST .*/attach", "close", 1),
        (b'"probe"', "cancel", 1),
    ],
)
def test_stop_while_a_sandbox_opens(proxy, chat, request_, stop, slots_kept):
    proxy.hang_at(request_)
    done = stopped(proxy, lambda: chat.execute("1"), getattr(chat, stop))
    assert (done.status, "before it started" in done.error) == ("cancelled", True)
    assert proxy.slots() == slots_kept


def test_stop_and_the_deadline_claim_no_kill_and_the_conversation_goes_on(
    proxy, chat, containers, caplog
):
    chat.execute("x = 42")
    events = started(chat.stream_execution(SPIN))
    proxy.hang()
    chat.cancel()
    done = in_the_background(lambda: list(events)).result(PATIENCE)[-1].execution
    assert (done.status, done.stdout) == ("cancelled", "started\n")
    assert (UNCONFIRMED in done.error, "killed" in done.error) == (True, False)
    assert (len(containers()), proxy.slots()) == (1, 1)
    assert "is not confirmed yet" in caplog.text

    proxy.resume()
    assert chat.execute("x").value == "42"
    proxy.hang()
    too_large_for_the_socket = f"# {'x' * 900_000}"
    call = in_the_background(lambda: chat.execute(too_large_for_the_socket, timeout=0.1))
    done = call.result(PATIENCE)
    assert (done.status, UNCONFIRMED in done.error, "killed" in done.error) == (
        "timeout",
        True,
        False,
    )


def test_stop_while_a_file_goes_in(proxy, chat, monkeypatch):
    monkeypatch.setattr(client, "SECONDS_OF_SILENCE", 0.1)
    chat.execute("1")
    proxy.hang_at(b'"append"')
    with pytest.raises(interpreter.InputError, match="cancelled"):
        stopped(proxy, lambda: chat.attach(bytes(2**23), name="large.bin"), chat.cancel)


@pytest.mark.parametrize("ending", ["stop", "deadline"])
def test_a_file_that_never_comes_out_is_named(proxy, chat, monkeypatch, ending):
    monkeypatch.setattr(client, "SECONDS_OF_SILENCE", 0.1)
    monkeypatch.setattr(sandbox, "_DEADLINE_GRACE", 600)
    chat.execute("1")
    proxy.hang_at(b'"read"')
    timeout, stop = (600, chat.cancel) if ending == "stop" else (0.5, lambda: None)
    events = chat.stream_execution("open('a.txt', 'w').write('a')", timeout=timeout)
    *notices, finished = stopped(proxy, lambda: list(events), stop)[1:]
    assert finished.execution.files_left_out == 1
    assert any("could not be read: 'a.txt'" in getattr(each, "text", "") for each in notices)


def test_a_slot_stays_taken_until_its_removal_is_confirmed(proxy, containers, monkeypatch):
    monkeypatch.setattr(limiter, "_SECONDS_FOR_REMOVALS", 0)
    with interpreter.Conversation() as first:
        first.execute("1")
        proxy.hang()
        in_the_background(first.close).result(PATIENCE)
    assert (len(containers()), proxy.slots()) == (1, 1)
    with pytest.raises(interpreter.SandboxError, match=r"removal .* is not confirmed"):
        default_manager.limiter.acquire(limiter.Holder(), 1, bool, lambda: None)


def test_a_container_that_is_made_after_its_request_broke_off_is_removed(
    proxy, chat, engine, monkeypatch
):
    """The proxy keeps the request back until we have been told that there is no such container."""
    names, made = [], []

    def meddle(data, is_request):
        if is_request and b"/create" in data:
            names.append(data.partition(b"name=")[2].split()[0].decode())
            raise OSError

    def arrive_late(_seconds):
        made.append(engine.create_container(image.default_name(), name=names[0]))

    proxy.meddle = meddle
    monkeypatch.setattr(container, "time", SimpleNamespace(sleep=arrive_late))
    with pytest.raises(interpreter.SandboxError, match=r"connection to Docker .* broke"):
        chat.execute("1")
    wait_until(lambda: not proxy.slots())
    assert (len(made), existing_containers(engine, name=names[0])) == (1, [])


def test_the_pages_stop_while_a_sandbox_is_made_ahead(proxy, ollama, tmp_path):
    ollama.say(fenced("1"))
    proxy.hang_at(b"POST .*/create")
    with own_chats(data_dir=tmp_path) as chats:
        (chat := chats.open("a")).ask("Hi")
        turn = chat.transcript.turns[-1]
        wait_until(lambda: turn.steps and proxy.is_holding.is_set())
        chat.stop()
        wait_until(lambda: not chat.view().is_working, PATIENCE)
        assert turn.ending == "cancelled"


def test_the_pages_stop_while_variables_are_saved_for_another_profile(proxy, tmp_path):
    with own_chats(data_dir=tmp_path) as chats:
        (chat := chats.open("a")).run("x = 1", "python")
        wait_until(lambda: not chat.view().is_working)
        chats.choose(chat, {"profile": "strict"})
        proxy.hang_at(b'"save"')
        chat.run("x", "python")
        assert proxy.is_holding.wait(PATIENCE)
        chat.stop()
        wait_until(lambda: not chat.view().is_working, PATIENCE)


def test_the_server_stops_without_waiting_to_save_variables(proxy, tmp_path):
    with own_chats(data_dir=tmp_path) as chats:
        (chat := chats.open("a")).run("x = 1", "python")
        wait_until(lambda: not chat.view().is_working)
        proxy.hang()
        in_the_background(chat.worker.suspend).result(PATIENCE)
        assert not chat.transcript.turns[-1].steps[0].values


@pytest.mark.parametrize("message", [b"x = 42", b'"append"'])
def test_a_connection_that_breaks_while_restoring_costs_no_variable(proxy, chat, message):
    broken = []

    def break_twice(data, is_request):
        if message in data and len(broken) < 2:
            broken.append(data)
            raise OSError

    chat.execute("open('a.txt', 'w').write(__import__('os').urandom(9).hex())")
    chat.execute("x = 42")
    sandbox_of(chat).hang_up()
    proxy.meddle = break_twice
    assert (chat.execute("x").value, len(broken)) == ("42", 2)


def test_a_cancelled_task_leaves_its_conversation_free(proxy, chat):
    async def cancel_and_ask_again():
        proxy.hang_at(b"POST .*/start")
        task = asyncio.create_task(chat.aexecute("1"))
        await asyncio.to_thread(proxy.is_holding.wait, PATIENCE)
        task.cancel()
        await asyncio.wait([task])
        again = chat.stream_execution("1")
        chat.cancel()
        return list(again)[-1].execution.status

    assert asyncio.run(cancel_and_ask_again()) == "cancelled"


@pytest.mark.slow
def test_ctrl_c_ends_a_command_and_its_sandbox_ends_when_the_engine_is_back(proxy, containers):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "exec", "-"], preexec_fn=heed_ctrl_c, **pipes) as command:
        command.stdin.write(SPIN.encode())
        command.stdin.close()
        assert command.stdout.readline() == b"started\n"
        proxy.hang()
        command.send_signal(signal.SIGINT)
        assert command.wait(PATIENCE) == 130
        assert b"is not confirmed yet" in command.stderr.read()
    proxy.resume()
    wait_until(lambda: not containers())
