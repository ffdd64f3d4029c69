import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import interpreter
from interpreter.sandbox import assets, image
from interpreter.sandbox.engine import Engine
from tests.support import COMMAND, wait_until


def test_a_lost_container_is_replaced_and_the_user_is_told(chat, containers, engine):
    events = chat.stream_execution("x = 1\nprint('started')\nwhile True: pass")
    next(event for event in events if event.type == "output")
    engine.kill(containers()[0])
    assert list(events)[-1].execution.status == "crashed"
    events = list(chat.stream_execution("'x' in dir()"))
    assert any("sandbox was lost" in event.text for event in events if event.type == "notice")
    assert events[-1].execution.value == "False"


def test_a_killed_host_process_leaves_no_container(containers):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "exec", "-", "--timeout", "600"], **pipes) as host:
        host.stdin.write(b"print('started')\nwhile True: pass")
        host.stdin.close()
        assert host.stdout.readline() == b"started\n"
        assert containers()
        host.kill()
    wait_until(lambda: not containers())


def test_exit_destroys_a_conversation_that_was_left_open(containers):
    program = """
import interpreter
chat = interpreter.Conversation()
events = chat.stream_execution("print('started')\\nwhile True: pass")
next(event for event in events if event.type == "output")
"""
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (process.returncode, process.stderr, containers()) == (0, b"", [])


def test_a_container_that_cannot_start_is_removed(containers, derived_image):
    with pytest.raises(interpreter.SandboxError, match="could not start a sandbox"):
        interpreter.execute("1", image=derived_image("RUN rm /usr/bin/python3"))


@pytest.mark.skipif(sys.platform != "linux", reason="counts descriptors in /proc")
def test_parallel_calls_are_kept_apart_and_leak_nothing(containers):
    def resources():
        return len(os.listdir("/proc/self/fd")), threading.active_count()

    containers()
    descriptors, threads = resources()
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda n: interpreter.execute(f"{n} * 2").value, range(8)))
    assert values == [str(n * 2) for n in range(8)]
    wait_until(lambda: resources()[0] <= descriptors and resources()[1] <= threads, seconds=10)


def test_a_missing_image_is_built_with_progress(containers, engine):
    name = "local-code-interpreter-test:built"
    try:
        with interpreter.Conversation(image=name) as chat:
            events = list(chat.stream_execution("6 * 7"))
    finally:
        engine.remove_image(name)
    fractions = [event.fraction for event in events if event.type == "notice"]
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert len(set(fractions)) > 5
    assert events[-1].execution.value == "42"


def test_a_failed_build_shows_its_log(containers, monkeypatch):
    recipe = f"FROM {image.default_name()}\nRUN echo no such package && false\n"
    monkeypatch.setattr(image, "_sources", lambda: {"Dockerfile": recipe.encode()})
    with pytest.raises(
        interpreter.SandboxError, match=r"(?s)could not be built.*\nno such package"
    ):
        interpreter.execute("1", image="local-code-interpreter-test:failed")


@pytest.mark.filterwarnings("ignore:docker-credential-absent")
def test_a_missing_credential_helper_is_explained(containers, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", Engine().address)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    (tmp_path / "config.json").write_text('{"credsStore": "absent"}')
    with pytest.raises(interpreter.SandboxError, match="remove credsStore"):
        interpreter.build_image(image="local-code-interpreter-test:failed")


def test_a_missing_seccomp_profile_stops_execution(containers, monkeypatch, tmp_path):
    monkeypatch.setattr(assets, "__file__", str(tmp_path / "a" / "b" / "assets.py"))
    with pytest.raises(interpreter.SandboxError, match=r"profile\.json is missing"):
        interpreter.execute("1")
