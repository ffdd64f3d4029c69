"""What every back end must do. A new one joins the fixture `backend`, and must pass it all."""

import hashlib
import json
import os
import signal
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import interpreter
from interpreter.library.runtime import Runtime
from interpreter.sandbox import sandbox as sandbox_module
from interpreter.sandbox.client import Client
from interpreter.sandbox.limiter import Holder
from interpreter.sandbox.policy import PROFILES
from interpreter.sandbox.protocol import Answer, Decoder, Execute, FileRequest, Signal, encode
from tests.support import sandbox_of, spinning_host, started, wait_until

pytestmark = pytest.mark.also_on("podman", "remote_docker", "kubernetes")

SPIN = "print('started')\nwhile True: pass"


@pytest.fixture
def process(backend, sandboxes):
    running = backend.process(PROFILES["strict"])
    try:
        running.start(lambda: False)
        yield running
    finally:
        running.kill()


@pytest.fixture
def sandbox(sandboxes):
    with closing(Runtime.from_keywords({}).provider().open(Holder())) as opened:
        yield opened


def next_reply(process):
    decoder = Decoder()
    return next(reply for data in process.pipe.read() for reply, _ in decoder.feed(data))


def test_a_process_answers_until_it_is_killed_and_is_then_gone(process, sandboxes):
    process.pipe.write(encode(Signal(type="ping")))
    assert (next_reply(process), sandboxes()) == (Answer(type="answer", error=None), [process.name])
    with ThreadPoolExecutor() as threads:
        reading = threads.submit(list, process.pipe.read())
        process.kill()
        assert (reading.result(60), sandboxes()) == ([], [])
    process.pipe.write(b"nobody is left to read this")


def test_a_reader_can_be_woken(process):
    with ThreadPoolExecutor() as threads:
        reading = threads.submit(list, process.pipe.read())
        process.pipe.stop_reading()
        assert reading.result(60) == []


def test_a_process_that_fails_leaves_its_last_words(process):
    process.pipe.write(struct.pack(">II", 1, 0) + b"x")
    assert list(process.pipe.read()) == []
    assert b"JSONDecodeError" in process.pipe.last_words


def test_a_request_that_the_runner_does_not_know_is_answered_with_an_error(process):
    header = json.dumps({"type": "dance"}).encode()
    process.pipe.write(struct.pack(">II", len(header), 0) + header)
    assert "dance" in next_reply(process).error


def test_the_proof_passes_and_megabytes_go_both_ways_unchanged(sandbox):
    assert (sandbox.proof.ok, len(sandbox.proof.checks) > 25) == (True, True)
    pieces = [os.urandom(2**20) for _ in range(5)]
    sandbox.write("in", pieces)
    code = "import hashlib; print(hashlib.md5(open('in', 'rb').read()).hexdigest())"
    done = sandbox.run(Execute(code=code), threading.Event()).execution
    assert done.stdout.strip() == hashlib.md5(b"".join(pieces)).hexdigest()
    assert list(sandbox.read("in", 5 * 2**20)) == pieces


def test_a_request_during_a_block_is_not_dropped(sandbox):
    cancel = threading.Event()
    output = sandbox.stream(Execute(code=f"open('a', 'w').write('made')\n{SPIN}"), cancel)
    next(output)
    assert sandbox.is_still_there()
    client = sandbox._client
    client._answers_due.release()
    client.send(FileRequest(type="read", name="a"))  # it must wait until no code is running
    cancel.set()
    list(output)
    assert sandbox.outcome().execution.status == "cancelled"
    assert client._answers.get(timeout=60)[1] == b"made"


def test_the_runners_deadline_holds_alone(chat, monkeypatch):
    monkeypatch.setattr(sandbox_module, "_DEADLINE_GRACE", 600)
    assert "stopped at its time limit" in chat.execute(SPIN, timeout=0.3).error


def test_the_hosts_deadline_holds_alone(chat, sandboxes, monkeypatch):
    run = Client.run
    monkeypatch.setattr(Client, "run", lambda client, block, _: run(client, block, timeout=600))
    monkeypatch.setattr(sandbox_module, "_DEADLINE_GRACE", 0.2)
    assert ("sandbox was killed" in chat.execute(SPIN, timeout=0.3).error, sandboxes()) == (
        True,
        [],
    )


def test_the_memory_and_process_limits_hold(sandboxes):
    with interpreter.Conversation(profile="strict", cpus=1) as chat:
        assert chat.execute("b'x' * 10**9").status == "out_of_memory"
        fork = "import os, signal\nfor _ in range(200): os.fork() or signal.pause()"
        assert "BlockingIOError" in chat.execute(fork).error


def test_a_sandbox_that_is_killed_from_outside_is_replaced(chat):
    chat.execute("x = 42")
    events = started(chat.stream_execution(SPIN))
    sandbox_of(chat)._client.supervisor.process.kill()
    assert list(events)[-1].execution.status == "crashed"
    assert chat.execute("x").value == "42"


def test_a_sandbox_outlasts_a_sweep_but_not_its_host(backend, sandboxes):
    with spinning_host() as host:
        (name,) = sandboxes()
        assert name in backend.sweep().kept
        host.send_signal(signal.SIGKILL)
    wait_until(lambda: not sandboxes())
    assert name not in backend.sweep().kept
