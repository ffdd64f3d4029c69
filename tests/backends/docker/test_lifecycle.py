import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import docker
import pytest

import interpreter
from interpreter.core import assets
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker import sweep
from tests.support import host, host_processes, spinning_host, started, wait_until


def test_a_lost_container_is_replaced_and_the_user_is_told(chat, containers, engine):
    chat.execute("open('a', 'w').write('kept' * 10**6)")
    events = chat.stream_execution("x = 1\nprint('started')\nwhile True: pass")
    next(event for event in events if event.type == "output")
    engine.kill(containers()[0])
    *_, warning, finished = events
    assert (finished.execution.status, "is gone" in warning.text) == ("crashed", True)
    events = list(chat.stream_execution("'x' in dir(), open('a').read() == 'kept' * 10**6"))
    assert any("sandbox was lost" in event.text for event in events if event.type == "notice")
    assert events[-1].execution.value == "(False, True)"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_host_process_that_is_ended_leaves_nothing(containers, engine, number):
    with spinning_host() as process:
        processes = host_processes(engine, containers()[0])
        process.send_signal(number)
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
    wait_until(lambda: not containers() and not any(each.is_running() for each in processes))


@pytest.mark.parametrize("step", ["create_container_from_config", "attach_socket", "start"])
def test_ctrl_c_while_a_sandbox_opens_leaves_nothing(containers, monkeypatch, step):
    real, finished = getattr(docker.APIClient, step), threading.Event()

    def interrupted(*arguments, **keywords):
        try:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.2)  # the request is still on its way when Ctrl-C comes
            return real(*arguments, **keywords)
        finally:
            finished.set()

    monkeypatch.setattr(docker.APIClient, step, interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            interpreter.execute("1")
    finally:
        signal.signal(signal.SIGINT, before)
    assert finished.wait(60)
    assert not containers()


FORKING_HOST = """
import os, sys, interpreter
chat = interpreter.Conversation()
chat.execute("x = 1")
if os.fork() == 0:
    print(chat.execute("'x' in dir()").value, flush=True)
    sys.exit()
os.wait()
print(chat.execute("x").value, flush=True)
if os.fork() == 0:
    sys.stdin.read()
else:
    os.kill(os.getpid(), 9)
"""


@pytest.mark.also_on("remote_docker")
def test_a_forked_child_neither_uses_nor_ends_nor_prolongs_its_parents_sandbox(containers):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-W", "ignore", "-c", FORKING_HOST], **pipes) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == [b"False\n", b"1\n"]
        assert parent.wait() == -9
        wait_until(lambda: not containers())


def test_an_abandoned_stream_stops_its_code_and_the_conversation_goes_on(chat):
    chat.execute("kept = 1")
    started(chat.stream_execution("print('started')\nwhile True: pass", timeout=600))
    assert chat.execute("kept").value == "1"


def test_a_removal_that_did_not_happen_is_reported(containers, caplog, monkeypatch, weaken):
    weaken(host(AutoRemove=False))
    with monkeypatch.context() as patch:
        patch.setattr(sweep, "_SECONDS_TO_DISAPPEAR", 0.1)
        patch.setattr(docker.APIClient, "remove_container", lambda *_, **__: None)
        assert interpreter.execute("1").value == "1"
        assert "still there. Run `docker rm" in caplog.text
        assert containers()
    interpreter.clean()
    assert not containers()


def test_exit_destroys_a_conversation_that_was_left_open(containers):
    program = """
import interpreter
chat = interpreter.Conversation()
events = chat.stream_execution("print('started')\\nwhile True: pass")
next(event for event in events if event.type == "output")
"""
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (process.returncode, process.stderr, containers()) == (0, b"", [])


@pytest.mark.also_on("podman")
def test_a_container_that_cannot_start_is_removed(containers, derived_image):
    with pytest.raises(interpreter.SandboxError, match=r"(?s)could not start.*Unset `image`"):
        interpreter.execute("1", image=derived_image("RUN rm /usr/bin/python3"))


@pytest.mark.skipif(sys.platform != "linux", reason="counts descriptors in /proc")
@pytest.mark.also_on("remote_docker")
def test_parallel_calls_are_kept_apart_and_leak_nothing(containers):
    def resources():
        others = [each for each in threading.enumerate() if each.name != "clock"]  # one, for good
        return len(os.listdir("/proc/self/fd")), len(others)

    containers()
    descriptors, threads = resources()
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda n: interpreter.execute(f"{n} * 2").value, range(8)))
    assert values == [str(n * 2) for n in range(8)]
    wait_until(lambda: resources()[0] <= descriptors and resources()[1] <= threads, seconds=10)


def test_a_missing_seccomp_profile_stops_execution(containers, monkeypatch, tmp_path):
    image.sources()  # they are kept, so only the profile is missed
    monkeypatch.setattr(assets, "__file__", str(tmp_path / "a" / "b" / "assets.py"))
    with pytest.raises(interpreter.SandboxError, match=r"profile\.json is missing"):
        interpreter.execute("1")
