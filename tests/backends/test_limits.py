import math
import tracemalloc

import pytest

import interpreter
from tests.support import LIST_STRAYS, in_the_same_sandbox


@pytest.mark.parametrize(
    ("profile", "memory", "cpus", "pids"), [("standard", 2048, 2, 128), ("strict", 256, 0.5, 64)]
)
def test_each_profile_has_its_limits(sandboxes, backend, profile, memory, cpus, pids):
    done = interpreter.execute("console.log(1)", "javascript", profile=profile)
    seen = {check.name: check.observed for check in done.isolation.checks}
    assert (done.stdout, done.isolation.ok) == ("1\n", True)
    assert (seen["memory"], seen["processes"]) == (f"{memory} MiB", str(pids))
    assert float(seen["cpus"]) == min(cpus, backend.cpus)


def test_single_limits_override_the_profile(sandboxes):
    done = interpreter.execute("1", memory="300m", cpus=0.33, pids=40)
    seen = {check.name: check.observed for check in done.isolation.checks}
    assert (seen["memory"], seen["cpus"], seen["processes"]) == ("300 MiB", "0.33", "40")


def test_more_cpus_than_there_are_are_refused(sandboxes, backend):
    refusal = interpreter.InputError, "cpus=9999: Docker has only"
    if backend.cpus == math.inf:  # only its scheduler knows
        refusal = interpreter.SandboxError, "Insufficient cpu"
    with pytest.raises(refusal[0], match=refusal[1]):
        interpreter.execute("1", cpus=9999)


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
    assert in_the_same_sandbox(shared, LIST_STRAYS) == "[]"
    assert shared.execute("1 + 1", "javascript").value == "2"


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
    assert "characters left out" in done.stdout
    assert len(done.stdout) <= 1_000_000
    printed = sum(len(f"{n}\n") for n in range(10**6))
    assert len(done.stdout) + done.characters_left_out["stdout"] == pytest.approx(printed, abs=64)
    assert done.error.endswith("ValueError: end")
    assert "".join(event.text for event in events if event.type == "output") == done.stdout


def test_memory_that_many_processes_share_out_is_limited_too(shared):
    code = """
import time
def hoard(_):
    kept = b"x" * 10**8
    time.sleep(99)
from concurrent.futures import ProcessPoolExecutor
list(ProcessPoolExecutor(4).map(hoard, range(4)))
"""
    assert shared.execute(code, timeout=60).status == "out_of_memory"
    assert in_the_same_sandbox(shared, LIST_STRAYS) == "[]"


def test_a_child_that_is_killed_for_its_memory_is_not_passed_over_in_silence(shared):
    code = "import multiprocessing as m; m.Process(target=lambda: b'x' * 10**9).start()"
    assert "ran out of memory" in shared.execute(code, timeout=60).stderr


def test_threads_that_use_up_the_process_limit_do_not_keep_the_other_language_out(sandboxes):
    hog = (
        "import threading, time\n"
        "while True: threading.Thread(target=time.sleep, args=[600], daemon=True).start()"
    )
    with interpreter.Conversation(profile="strict") as chat:
        assert "can't start new thread" in chat.execute(hog).error
        assert chat.execute("1 + 1", "javascript").value == "2"
        notices = [event.text for event in chat.stream_execution("1") if event.type == "notice"]
    assert "The sandbox lost its Python" in " ".join(notices)


def test_javascript_cannot_fill_the_disk_either(shared):
    fill = """
const out = require("fs").openSync("big", "w");
require("fs").unlinkSync("big");
try { for (;;) require("fs").writeSync(out, Buffer.alloc(2 ** 20)); }
finally { require("fs").closeSync(out); }
"""
    assert "ENOSPC" in shared.execute(fill, "javascript").error


def test_a_flood_of_output_does_not_grow_the_host(chat):
    chat.execute("1")
    tracemalloc.start()
    try:
        done = chat.execute("import sys\nfor _ in range(100): sys.stderr.write('x' * 10**6)")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (done.status, done.truncated) == ("ok", True)
    assert peak < 10**7
