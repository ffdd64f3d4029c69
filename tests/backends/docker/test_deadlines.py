import subprocess
import sys

import pytest

import interpreter
from interpreter.sandbox import sandbox
from interpreter.sandbox.client import Client
from tests.support import LIST_STRAYS, host_processes, in_the_same_sandbox, started, wait_until

COUNT_KERNELS = """
import glob
sum("python_kernel" in open(path).read() for path in glob.glob("/proc/[0-9]*/cmdline"))
"""
DEAF = """
import signal
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGALRM):
    signal.signal(number, signal.SIG_IGN)
"""
ENDLESS = {
    "loop": ("python", "while True: pass"),
    "inside C": ("python", "sum(range(10**13))"),
    "ignoring signals": ("python", f"{DEAF}while True: pass"),
    "catching everything": (
        "python",
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
    ),
    "stopped": ("python", "import os, signal\nos.kill(0, signal.SIGSTOP)"),
    "printing": ("python", "while True: print('x' * 1000)"),
    "orphan": (
        "python",
        "import os, time\nif not os.fork():\n    os.setsid()\n"
        "    os.execlp('sh', 'sh', '-c', 'trap \"\" INT TERM; sleep 99 &')\ntime.sleep(99)",
    ),
    "fork bomb": (
        "python",
        "import os\nwhile True:\n    try: os.fork()\n    except OSError: pass",
    ),
    "js loop": ("javascript", "while (true) {}"),
    "js timer": ("javascript", "setInterval(() => {}, 10)"),
    "js inside C": ("javascript", "require('crypto').pbkdf2Sync('a', 'b', 2e9, 64, 'sha512')"),
    "js ignoring signals": (
        "javascript",
        "process.removeAllListeners('SIGINT').on('SIGINT', () => {}); setInterval(() => {}, 10)",
    ),
    "js printing": ("javascript", "for (;;) console.error('x'.repeat(1000))"),
    "js child": (
        "javascript",
        "require('child_process').spawn('sleep', ['99'], { detached: true })",
    ),
}


@pytest.mark.parametrize(("language", "code"), ENDLESS.values(), ids=ENDLESS)
def test_the_runners_deadline_is_enough_alone(shared, monkeypatch, language, code):
    monkeypatch.setattr(sandbox, "_DEADLINE_GRACE", 600)
    shared.execute("1", language)
    done = shared.execute(code, language, timeout=0.3)
    assert done.status == "timeout"
    assert "stopped at its time limit of 0.3 s" in done.error
    assert in_the_same_sandbox(shared, LIST_STRAYS) == "[]"
    assert in_the_same_sandbox(shared, COUNT_KERNELS) == "1"
    assert shared.execute("1 + 1", language).value == "2"


@pytest.mark.parametrize("case", ["ignoring signals", "fork bomb", "js inside C"])
def test_the_hosts_deadline_is_enough_alone(containers, engine, monkeypatch, case):
    run = Client.run
    monkeypatch.setattr(Client, "run", lambda *arguments: run(*arguments[:-1], timeout=600))
    monkeypatch.setattr(sandbox, "_DEADLINE_GRACE", 0.2)
    language, code = ENDLESS[case]
    with interpreter.Conversation(profile="strict") as chat:
        chat.execute("1", language)
        processes = host_processes(engine, containers()[0])
        done = chat.execute(code, language, timeout=0.3)
        assert (done.status, containers()) == ("timeout", [])
        assert "sandbox was killed" in done.error
        wait_until(lambda: not any(process.is_running() for process in processes))


def test_the_host_kills_a_hung_runner_even_while_nobody_reads(chat, containers, engine):
    chat.execute("1")
    events = started(chat.stream_execution("print('started')\nwhile True: pass", timeout=2))
    engine.kill(containers()[0], "SIGSTOP")  # the runner, and so its deadline
    wait_until(lambda: not containers())
    done = list(events)[-1].execution
    assert (done.status, done.stdout) == ("timeout", "started\n")
    assert chat.execute("1 + 1").value == "2"


SUSPENDED_HOST = """
import subprocess, interpreter
from interpreter.sandbox import sandbox
sandbox._DEADLINE_GRACE = 1
with interpreter.Conversation() as chat:
    chat.execute("import time")
    for event in chat.stream_execution("print(1); time.sleep(0.2)", timeout=2):
        if event.type == "output":
            subprocess.run("kill -STOP $PPID; sleep 3; kill -CONT $PPID", shell=True)
    print(event.execution.status, chat.execute("time.__name__").value)
"""


def test_a_host_that_was_suspended_does_not_take_a_finished_block_for_late(containers):
    assert subprocess.check_output([sys.executable, "-c", SUSPENDED_HOST]) == b"ok 'time'\n"


@pytest.mark.parametrize("case", ["inside C", "ignoring signals", "fork bomb", "js loop"])
def test_cancel_stops_what_will_not_be_interrupted(shared, case):
    language, code = ENDLESS[case]
    greeting = "print(1)" if language == "python" else "console.log(1)"
    events = started(shared.stream_execution(f"{greeting}\n{code}", language, timeout=600))
    shared.cancel()
    assert list(events)[-1].execution.status == "cancelled"
    assert in_the_same_sandbox(shared, COUNT_KERNELS) == "1"


def test_cancel_does_not_depend_on_the_runner(chat, containers, engine):
    events = started(chat.stream_execution("print('started')\nwhile True: pass"))
    engine.kill(containers()[0], "SIGSTOP")
    chat.cancel()
    assert list(events)[-1].execution.status == "cancelled"
    assert not containers()


def test_variables_survive_a_timeout_that_could_be_interrupted(shared):
    shared.execute("kept = 7")
    assert shared.execute("while True: pass", timeout=0.3).status == "timeout"
    assert shared.execute("kept").value == "7"


def test_no_code_runs_between_blocks(chat, containers, engine):
    chat.execute("import threading\ndef spin():\n    while True: pass")
    chat.execute("threading.Thread(target=spin, daemon=True).start()")

    _, kernel = host_processes(engine, containers()[0])
    assert wait_until(lambda: kernel.status() == "stopped", seconds=20)


@pytest.mark.parametrize(
    ("language", "code"),
    [("python", "print('early')\nwhile True: pass"), ("js", "console.log('early'); for (;;);")],
)
def test_output_streams_while_the_code_runs(chat, language, code):
    events = chat.stream_execution(code, language)
    assert next(event for event in events if event.type == "output").text == "early\n"
    chat.cancel()
    assert list(events)[-1].execution.status == "cancelled"
