"""Runs good and bad blocks, each in a new sandbox, and checks that nothing goes wrong or stays.

    MALLOC_ARENA_MAX=1 MALLOC_MMAP_THRESHOLD_=131072 .venv/bin/python benchmarks/soak.py

It fails on a wrong status or output, on a container, process or temp file left behind, and if this
process's memory, threads or descriptors grow. Run it while no other sandbox is in use.
"""

import argparse
import gc
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import psutil
from rich.progress import track

import interpreter
from interpreter.library.runtime import default_manager
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.backends.docker.sweep import list_sandboxes
from interpreter.sandbox.policy import USER_ID

_ROUNDS = 5
_MOST_GROWTH_MIB = 10
_DEAF = "import signal; signal.signal(2, signal.SIG_IGN); signal.signal(15, signal.SIG_IGN)\n"


class Case(NamedTuple):
    status: str
    language: str
    code: str


_CASES = [
    Case("ok", "python", "sum(range(10**5))"),
    Case("ok", "python", "import multiprocessing as m; m.Pool(2).map(abs, [-1, -2])"),
    Case("ok", "python", "import subprocess as s; s.Popen(['sleep', '999'], process_group=0)"),
    Case("ok", "python", "for _ in range(20): print('x' * 10**6)"),
    Case("ok", "python", "import sys; sys.exit(0)"),
    Case("ok", "javascript", "[1, 2, 3].map((n) => n * 2)"),
    Case("ok", "javascript", "await new Promise((done) => setTimeout(done, 50))"),
    Case("error", "python", "1 / 0"),
    Case("error", "python", "input()"),
    Case("error", "python", "import socket; socket.socket()"),
    Case("error", "python", "with open('big', 'wb') as f:\n  while True: f.write(bytes(2**20))"),
    Case("error", "python", "import subprocess\nwhile True: subprocess.Popen(['sleep', '999'])"),
    Case("error", "javascript", "null.size"),
    Case("crashed", "python", "import ctypes; ctypes.string_at(0)"),
    Case("crashed", "javascript", "process.exit(3)"),
    Case("out_of_memory", "python", "a = []\nwhile True: a.append(b'x' * 10**7)"),
    Case("out_of_memory", "javascript", "const a = []; for (;;) a.push(Buffer.alloc(1e7, 1))"),
    Case("timeout", "python", f"{_DEAF}while True: pass"),
    Case("timeout", "python", "sum(range(10**13))"),
    Case("timeout", "python", "import os\nwhile True:\n  try: os.fork()\n  except OSError: pass"),
    Case("timeout", "python", "while True: print('x' * 100)"),
    Case("timeout", "javascript", "for (;;);"),
    Case("cancelled", "python", f"{_DEAF}while True: pass"),
    Case("cancelled", "javascript", "for (;;);"),
]


class Footprint(NamedTuple):
    mebibytes: float
    threads: int
    descriptors: int


def fault_in(number: int, case: Case) -> str | None:
    """Each block first prints its number, which shows that its output went to the right caller."""
    greeting = f"print({number})" if case.language == "python" else f"console.log('{number}');"
    timeout = 2 if case.status == "timeout" else 120
    try:
        with interpreter.Conversation(profile="strict") as chat:
            # The short limit is for the block, not for starting a language on a busy machine.
            chat.execute("0", case.language, timeout=120)
            code = f"{greeting}\n{case.code}"
            for event in chat.stream_execution(code, case.language, timeout=timeout):
                if event.type == "output" and case.status == "cancelled":
                    chat.cancel()
    except interpreter.InterpreterError as error:
        return f"{case} raised {error}"
    assert event.type == "execution"
    done = event.execution
    if (done.status, done.stdout.partition("\n")[0]) != (case.status, str(number)):
        return f"{case} gave {done.status}, {done.stdout[:20]!r}, {done.error!r}"
    return None


def footprint() -> Footprint:
    default_manager.empty_pools()
    for thread in threading.enumerate():
        if thread.name.startswith("sandbox-"):
            thread.join(5)
    gc.collect()
    us = psutil.Process()
    return Footprint(round(us.memory_info().rss / 2**20, 1), us.num_threads(), us.num_fds())


def leftovers(temp: Path) -> list[str]:
    with closing(Engine()) as engine:
        containers = list_sandboxes(engine)
    processes = [p for p in psutil.process_iter(["uids"]) if USER_ID in (p.info["uids"] or ())]
    return [str(thing) for thing in (*containers, *processes, *temp.iterdir())]


def soak(blocks: int, at_once: int, temp: Path) -> list[str]:
    cases = [_CASES[number % len(_CASES)] for number in range(blocks)]
    random.Random(0).shuffle(cases)
    print(dict(Counter(case.status for case in cases)))
    faults: list[str] = []
    footprints = []
    for turn in range(_ROUNDS):
        numbers = range(blocks * turn // _ROUNDS, blocks * (turn + 1) // _ROUNDS)
        with ThreadPoolExecutor(at_once) as pool:
            results = pool.map(lambda number: fault_in(number, cases[number]), numbers)
            quiet = not sys.stdout.isatty()
            faults += filter(None, track(results, "", len(numbers), transient=True, disable=quiet))
        footprints.append(footprint())
        faults += [f"left behind: {thing}" for thing in leftovers(temp)]
        print(f"After {numbers.stop} blocks: {len(faults)} faults, {footprints[-1]}", flush=True)
    # The first round loads the libraries and fills the allocator's pools.
    first, last = footprints[0], footprints[-1]
    grew = last.mebibytes > first.mebibytes + _MOST_GROWTH_MIB
    if grew or last.threads > first.threads or last.descriptors > first.descriptors:
        faults.append(f"This process grew from {first} to {last}.")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=500)
    parser.add_argument("--at-once", type=int, default=8)
    arguments = parser.parse_args()
    interpreter.build_image()
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        faults = soak(arguments.blocks, arguments.at_once, Path(tempfile.gettempdir()))
    print(*faults, f"{len(faults)} faults in {time.monotonic() - started:.0f} s.", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
