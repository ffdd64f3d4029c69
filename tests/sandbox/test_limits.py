import pytest

import interpreter
from interpreter.sandbox import docker as docker_sandbox
from tests.support import wait_until

COUNT_SLEEPERS = """
import glob
sum(open(path).read() == "sleep\\n" for path in glob.glob("/proc/[0-9]*/comm") if "Z" != open(
    path.replace("comm", "stat")).read().split()[2])
"""


@pytest.mark.parametrize(
    ("profile", "memory", "cpus", "pids"), [("standard", 2048, 2, 128), ("strict", 256, 0.5, 64)]
)
def test_each_profile_has_its_limits(containers, engine, profile, memory, cpus, pids):
    done = interpreter.execute("console.log(1)", "javascript", profile=profile)
    seen = {check.name: check.observed for check in done.isolation.checks}
    assert (done.stdout, done.isolation.ok) == ("1\n", True)
    assert (seen["memory"], seen["processes"]) == (str(memory * 2**20), str(pids))
    assert float(seen["cpus"]) == min(cpus, engine.info()["NCPU"])


def test_single_limits_override_the_profile(containers):
    done = interpreter.execute("1", memory="300m", cpus=0.33, pids=40)
    seen = {check.name: check.observed for check in done.isolation.checks}
    assert (seen["memory"], seen["cpus"], seen["processes"]) == (str(300 * 2**20), "0.33", "40")


def test_more_cpus_than_the_engine_has_are_refused(containers):
    with pytest.raises(interpreter.InputError, match="cpus=9999: Docker has only"):
        interpreter.execute("1", cpus=9999)


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "while True: pass"),
        ("python", "sum(range(10**13))"),
        ("python", "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass"),
        ("python", "import os, signal\nos.kill(0, signal.SIGSTOP)"),
        ("javascript", "while (true) {}"),
        ("javascript", "setInterval(() => {}, 10)"),
    ],
)
def test_the_runners_deadline_is_enough_alone(shared, monkeypatch, language, code):
    monkeypatch.setattr(docker_sandbox, "_DEADLINE_GRACE", 600)
    shared.execute("1", language)
    done = shared.execute(code, language, timeout=0.3)
    assert done.status == "timeout"
    assert "stopped at its time limit of 0.3 s" in done.error
    assert shared.execute("1 + 1", language).value == "2"


def test_the_hosts_deadline_is_enough_alone_even_while_nobody_reads(chat, containers, engine):
    chat.execute("1")
    events = chat.stream_execution("print('started')\nwhile True: pass", timeout=2)
    next(event for event in events if event.type == "output")
    engine.kill(containers()[0], "SIGSTOP")  # the runner, and so its deadline
    wait_until(lambda: not containers())
    done = list(events)[-1].execution
    assert (done.status, done.stdout) == ("timeout", "started\n")
    assert "sandbox was killed" in done.error
    assert chat.execute("1 + 1").value == "2"


def test_cancel_does_not_depend_on_the_runner(chat, containers, engine):
    events = chat.stream_execution("print('started')\nwhile True: pass")
    next(event for event in events if event.type == "output")
    engine.kill(containers()[0], "SIGSTOP")
    chat.cancel()
    assert list(events)[-1].execution.status == "cancelled"
    assert not containers()


def test_variables_survive_a_timeout_that_could_be_interrupted(shared):
    shared.execute("kept = 7")
    assert shared.execute("while True: pass", timeout=0.3).status == "timeout"
    assert shared.execute("kept").value == "7"


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "hoard = []\nwhile True: hoard.append(b'x' * 10**7)"),
        ("python", "bytearray(10**15)"),
        ("javascript", "const hoard = []; while (true) hoard.push(Buffer.alloc(1e7, 1))"),
        ("javascript", "const heap = []; while (true) heap.push(new Array(1e6).fill(1.5))"),
    ],
)
def test_running_out_of_memory_is_named(shared, language, code):
    assert shared.execute(code, language, timeout=60).status == "out_of_memory"
    assert shared.execute("1 + 1", language).value == "2"


def test_processes_are_limited_and_end_with_their_block(shared):
    start = (
        "import subprocess\nwhile True: subprocess.Popen(['sleep', '99'], start_new_session=True)"
    )
    assert "BlockingIOError" in shared.execute(start).error
    assert shared.execute(COUNT_SLEEPERS).value == "0"
    assert shared.execute("1 + 1", "javascript").value == "2"


def test_no_code_runs_between_blocks(chat, containers, engine):
    chat.execute("import threading\ndef spin():\n    while True: pass")
    chat.execute("threading.Thread(target=spin, daemon=True).start()")

    def kernel_states():
        table = engine.top(containers()[0], "-o pid,stat,args")["Processes"]
        return [state[0] for _, state, command in table if "python_kernel" in command]

    assert wait_until(lambda: kernel_states() == ["T"], seconds=20)


@pytest.mark.parametrize("folder", ["/work", "/tmp", "/dev/shm"])
def test_scratch_folders_fill_up_before_memory_does(shared, folder):
    fill = f"""
import tempfile
with tempfile.TemporaryFile(dir="{folder}", buffering=0) as file:
    while True: file.write(b"x" * 2**20)
"""
    assert "No space left" in shared.execute(fill).error


def test_a_flood_of_output_keeps_its_head_its_tail_and_the_traceback(chat):
    events = list(chat.stream_execution("for n in range(10**6): print(n)\nraise ValueError('end')"))
    done = events[-1].execution
    assert done.truncated
    assert done.stdout.startswith("0\n1\n")
    assert done.stdout.endswith("\n999999\n")
    assert "bytes left out" in done.stdout
    assert len(done.stdout) <= 1_000_000
    assert done.error.endswith("ValueError: end")
    assert "".join(event.text for event in events if event.type == "output") == done.stdout


@pytest.mark.parametrize(
    ("language", "code"),
    [("python", "print('early')\nwhile True: pass"), ("js", "console.log('early'); for (;;);")],
)
def test_output_streams_while_the_code_runs(chat, language, code):
    events = chat.stream_execution(code, language)
    assert next(event for event in events if event.type == "output").text == "early\n"
    chat.cancel()
    assert list(events)[-1].execution.status == "cancelled"
