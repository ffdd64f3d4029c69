import re

import pytest

import interpreter


def test_streams_and_the_last_value_are_kept_apart(shared):
    done = shared.execute("import sys\nprint('out')\nprint('err', file=sys.stderr)\n6 * 7")
    assert (done.status, done.stdout, done.stderr, done.value) == ("ok", "out\n", "err\n", "42")
    assert done.error is None


def test_a_traceback_shows_the_blocks_lines_and_none_of_ours(shared):
    done = shared.execute("def half(x):\n    return x / 0\nhalf(1)")
    assert done.status == "error"
    assert "return x / 0" in done.error
    assert done.error.endswith("ZeroDivisionError: division by zero")
    assert "kernel" not in done.error


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("x = (", "error", "SyntaxError"),
        ("x = 1\0", "error", "null bytes"),
        ("import cv2", "error", "code-interpreter build --pip opencv-python-headless"),
        ("input()", "error", "EOFError"),
        ("raise ValueError('\\ud800')", "error", "ValueError"),
        ("def f(): f()\nf()", "error", "RecursionError"),
        ("import sys; sys.exit(0)", "ok", None),
        ("exit(3)", "error", "SystemExit: 3"),
        ("import os; os._exit(1)", "crashed", "code 1"),
        ("import ctypes; ctypes.string_at(0)", "crashed", "Segmentation fault"),
        ("import sys; sys.stdout.close()", "ok", None),
        ("import io, sys; sys.stdout = io.StringIO()", "ok", None),
        ("import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer)", "ok", None),
        ("import sys; sys.stdout.detach() and None", "ok", None),
        ("import threading; threading.Timer(0.01, print, 'a').start()", "ok", None),
        ("import threading; threading.Timer(600, print).start(); 1 / 0", "error", "division"),
        (
            "from concurrent import futures as f; p = f.ThreadPoolExecutor(); p.submit(id, 1)",
            "ok",
            None,
        ),
        ("import os; os.close(1)", "ok", None),
        ("import os; os.fork()", "ok", None),
    ],
)
def test_every_ending_has_a_status_and_the_next_block_runs(shared, code, status, said):
    done = shared.execute(code)
    assert done.status == status
    assert done.error is None if said is None else said in done.error
    assert shared.execute("print('next')").stdout == "next\n"


@pytest.mark.parametrize("ending", ["", "raise SystemExit(0)"])
@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=late).start()",
        "multiprocessing.Process(target=late).start()",
        "threads = concurrent.futures.ThreadPoolExecutor(); threads.submit(late)",
        "concurrent.futures.ThreadPoolExecutor().submit(late)",
        "concurrent.futures.ProcessPoolExecutor(1).submit(late)",
    ],
)
def test_a_block_waits_for_its_work_as_a_script_does(shared, start, ending):
    shared.execute("import concurrent.futures, multiprocessing, threading, time")
    shared.execute("def late(): time.sleep(0.1); print('late')")
    assert shared.execute(f"{start}\n{ending}").stdout == "late\n"


def test_a_thread_pool_lasts_unless_a_stopped_block_left_it_busy(chat):
    chat.execute("import concurrent.futures as f; threads = f.ThreadPoolExecutor()")
    chat.execute("threads.submit(int).result(); 1 / 0")
    spin = "threads.submit(exec, 'while True: pass').result()"
    assert chat.execute(spin, timeout=0.3).status == "timeout"
    places = "import sys; [f.f_code.co_filename for f in sys._current_frames().values()]"
    assert "<string>" not in chat.execute(places).value
    assert chat.execute("threads.submit(int).result()").value == "0"


@pytest.mark.parametrize("ending", ["", "1 / 0"])
@pytest.mark.parametrize(
    ("pool", "refusal"),
    [
        ("multiprocessing.Pool(2)", "Pool not running"),
        ("type('Own', (multiprocessing.pool.Pool,), {})(2)", "Pool not running"),
        ("concurrent.futures.ProcessPoolExecutor(2)", "after shutdown|BrokenProcessPool"),
    ],
)
def test_a_pool_ends_with_its_block_and_says_so_rather_than_hang(shared, pool, refusal, ending):
    use = "list(pool.map(abs, [-1]))"
    done = shared.execute(
        f"import concurrent.futures, multiprocessing.pool\npool = {pool}\n{use}\n{ending}"
    )
    assert done.status == ("error" if ending else "ok")
    assert re.search(refusal, shared.execute(use).error)


def test_bytes_that_are_not_utf8_are_replaced_and_a_split_character_is_whole(shared):
    code = r"import os, time; os.write(1, b'\xff\xe5\x8c'); time.sleep(0.1); os.write(1, b'\x97')"
    events = list(shared.stream_execution(code))
    streamed = "".join(event.text for event in events if event.type == "output")
    assert streamed == events[-1].execution.stdout == "\ufffd北"


def test_code_at_the_size_limit_runs(shared):
    assert shared.execute(f"len('{'é' * 499_990}')").value == "499990"


def test_a_file_named_like_a_standard_module_does_not_break_errors(chat):
    assert "ZeroDivisionError" in chat.execute("open('traceback.py', 'w'); 1 / 0").error


def test_a_chain_of_errors_shows_neither_our_lines_nor_a_librarys(shared):
    code = """
import matplotlib.pyplot as plt
try:
    plt.savefig("absent/chart.png")
except OSError as error:
    raise ValueError("no chart") from error
"""
    error = shared.execute(code).error
    assert ('plt.savefig("absent' in error, "/usr/" in error) == (True, False)


def test_pools_are_sized_for_the_sandbox_and_not_for_the_host(containers):
    code = """
import os, duckdb, numpy, pyarrow, sklearn.cluster, threadpoolctl
{os.cpu_count(), pyarrow.cpu_count(), pyarrow.io_thread_count(),
 duckdb.sql("select current_setting('threads')").fetchall()[0][0],
 *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())}
"""
    assert interpreter.execute(code, cpus=1).value == "{1}"
