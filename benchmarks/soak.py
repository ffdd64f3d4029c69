"""Runs good and bad blocks in conversations, while containers are killed and connections break.

    .venv/bin/python benchmarks/soak.py [BLOCKS]

It fails on a wrong status, output or variable, on anything that is left behind, and if this
process's memory grows. It needs the engine's Unix socket, and touches only its own containers.
"""

import argparse
import ctypes
import gc
import logging
import os
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import docker.errors
import psutil

import interpreter
from interpreter.library.runtime import default_manager
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.backends.docker.sweep import list_sandboxes
from interpreter.sandbox.owner import OWNER_LABEL, this_process
from tests.proxy import Proxy

_ROUNDS = 5
_BLOCKS_IN_A_CONVERSATION = 40
_MOST_GROWTH_MIB = 10
_M_ARENA_MAX = -8
_SECONDS_TO_SETTLE = 30
_MOST_TRIES = 10  # about one in five meets a mishap, so five in a row do happen
# The chance of each mishap, for each message to a sandbox and each of the engine's own.
_IN_A_SANDBOX = {"kill": 0.005, "cut": 0.005, "delay": 0.005, "hang": 0.001}
_IN_THE_ENGINE = {"cut": 0.02, "delay": 0.01, "hang": 0.002}
_SECONDS_HELD = {"delay": 0.3, "hang": 5}

_DEAF = "import signal; signal.signal(2, signal.SIG_IGN); signal.signal(15, signal.SIG_IGN)\n"
_FULL_DISK = """import tempfile
with tempfile.TemporaryFile(buffering=0) as file:
    while True: file.write(bytes(2**20))"""


class Case(NamedTuple):
    weight: int
    """Those that take seconds, or cost a sandbox, are rare."""
    status: str
    language: str
    code: str


_KILLED = Case(4, "crashed", "python", "import time; time.sleep(100)")
_CASES = [
    Case(300, "ok", "python", "sum(range(10**4))"),
    Case(60, "ok", "python", "open('total.txt', 'w').write(str(total))"),
    Case(2, "ok", "python", "import multiprocessing as m; m.Pool(2).map(abs, [-1, -2])"),
    Case(10, "ok", "python", "import subprocess as s; s.Popen(['sleep', '999'], process_group=0)"),
    Case(4, "ok", "python", "for _ in range(3): print('x' * 10**6)"),
    Case(10, "ok", "python", "import sys; sys.exit(0)"),
    Case(200, "ok", "javascript", "[1, 2, 3].map((n) => n * 2)"),
    Case(40, "ok", "javascript", "await new Promise((done) => setTimeout(done, 5))"),
    Case(150, "error", "python", "1 / 0"),
    Case(40, "error", "python", "input()"),
    Case(40, "error", "python", "import socket; socket.socket()"),
    Case(2, "error", "python", _FULL_DISK),
    Case(1, "error", "python", "import subprocess\nwhile True: subprocess.Popen(['sleep', '999'])"),
    Case(100, "error", "javascript", "null.size"),
    Case(2, "crashed", "python", "import ctypes; ctypes.string_at(0)"),
    Case(2, "crashed", "javascript", "process.exit(3)"),
    _KILLED,
    Case(1, "out_of_memory", "python", "a = []\nwhile True: a.append(b'x' * 10**7)"),
    Case(1, "out_of_memory", "javascript", "var a = []; for (;;) a.push(Buffer.alloc(1e7, 1))"),
    Case(6, "timeout", "python", "import time; time.sleep(100)"),
    Case(1, "timeout", "python", f"{_DEAF}while True: pass"),
    Case(
        1, "timeout", "python", "import os\nwhile True:\n  try: os.fork()\n  except OSError: pass"
    ),
    Case(1, "timeout", "python", "while True: print('x' * 100)"),
    Case(1, "timeout", "javascript", "for (;;);"),
    Case(10, "cancelled", "python", "while True: pass"),
    Case(1, "cancelled", "python", f"{_DEAF}while True: pass"),
    Case(2, "cancelled", "javascript", "for (;;);"),
]
# Each block first counts itself and prints the count, which shows whether the variables are right.
_OPENINGS = {"python": "total = 0", "javascript": "var total = 0"}
_GREETINGS = {
    "python": "total += 1\nprint('{}', total)\n",
    "javascript": "total += 1;\nconsole.log('{} ' + total);\n",
}


class Mishaps:
    """Meddles with the proxy's traffic, and remembers what it did, so that nothing else passes."""

    def __init__(self, engine: Engine) -> None:
        self.counts = Counter[str]()
        self.sandboxes_hit: set[str] = set()
        self._engine = engine
        self._connection = threading.local()

    @property
    def breaks(self) -> int:
        return sum(count for kind, count in self.counts.copy().items() if "delay" not in kind)

    def kill(self, name: str) -> None:
        self.sandboxes_hit.add(name)
        with suppress(docker.errors.APIError):  # it has not started, or has ended
            self._engine.api.kill(name)

    def meddle(self, data: bytes, is_request: bool) -> None:
        if found := re.match(rb"POST \S*/containers/([\w-]+)/attach", data):
            self._connection.sandbox = found[1].decode()
        name = getattr(self._connection, "sandbox", None)
        if not (is_request or data.startswith(b"HTTP/")):
            return
        for kind, chance in (_IN_A_SANDBOX if name else _IN_THE_ENGINE).items():
            if random.random() < chance:
                self.counts[f"{'sandbox' if name else 'engine'} {kind}"] += 1
                self._cause(kind, name)

    def _cause(self, kind: str, name: str | None) -> None:
        if name and kind != "delay":
            self.sandboxes_hit.add(name)
        if name and kind == "kill":
            self.kill(name)
        elif kind == "cut":
            raise OSError
        else:
            time.sleep(_SECONDS_HELD[kind])


class WrongError(Exception):
    """It ends the conversation, whose variables are then unknown."""


class Trial:
    """One conversation, beside a record of what its variables should be."""

    def __init__(self, chat: interpreter.Conversation, mishaps: Mishaps) -> None:
        self.endings = Counter[str]()
        self._chat, self._mishaps = chat, mishaps
        self._totals: dict[str, int] = {}

    def run(self, number: int, case: Case) -> None:
        while case.language not in self._totals:
            if self._execute(Case(0, "ok", case.language, _OPENINGS[case.language]))[1]:
                self._totals[case.language] = 0
        code = _GREETINGS[case.language].format(number) + case.code
        done, is_kept = self._execute(case, code)
        self.endings[done.status] += 1
        greeting, expected = done.stdout.partition("\n")[0], self._totals[case.language] + 1
        if greeting != f"{number} {expected}" and (greeting or not self._is_hit):
            raise WrongError(f"{case} printed {greeting[:40]!r}, not '{number} {expected}'")
        self._totals[case.language] += is_kept

    @property
    def _sandbox(self) -> str:
        sandbox = self._chat._session.workspace._kernels.lease.sandbox
        return sandbox.name if sandbox else ""

    @property
    def _is_hit(self) -> bool:
        return self._sandbox in self._mishaps.sandboxes_hit

    def _execute(self, case: Case, code: str | None = None) -> tuple[interpreter.Execution, bool]:
        """The result, and whether what the block did is said to be kept."""
        errors = []
        for _ in range(_MOST_TRIES):
            breaks, was_hit = self._mishaps.breaks, self._is_hit
            try:
                done, warnings = self._follow(case, code or case.code)
            except interpreter.SandboxError as error:
                if breaks == self._mishaps.breaks and not was_hit:
                    raise WrongError(f"{case} raised, for no reason: {error}") from error
                self.endings["tried again"] += 1
                errors.append(str(error))
                continue
            if done.status != case.status and not (done.status == "crashed" and self._is_hit):
                raise WrongError(f"{case} gave {done.status}: {done.error!r}")
            if losses := [text for text in warnings if "could not be run again" in text]:
                raise WrongError(losses[0])
            return done, not any(" gone" in text for text in warnings)
        raise WrongError(f"{case} found no sandbox in {_MOST_TRIES} tries: {errors}")

    def _follow(self, case: Case, code: str) -> tuple[interpreter.Execution, list[str]]:
        timeout, warnings = 1 if case.status == "timeout" else 120, []
        for event in self._chat.stream_execution(code, case.language, timeout=timeout):
            if event.type == "output" and case.status == "cancelled":
                self._chat.cancel()
            elif event.type == "output" and case is _KILLED:
                self._mishaps.kill(self._sandbox)
            elif event.type == "notice" and event.kind == "warning":
                warnings.append(event.text)
        assert event.type == "execution"
        return event.execution, warnings


def converse(numbers: range, mishaps: Mishaps) -> tuple[Counter[str], list[str]]:
    weights = [case.weight for case in _CASES]
    cases = random.Random(numbers.start).choices(_CASES, weights, k=len(numbers))
    with interpreter.Conversation(profile="strict") as chat:
        trial = Trial(chat, mishaps)
        for number, case in zip(numbers, cases, strict=True):
            try:
                trial.run(number, case)
            except WrongError as error:
                return trial.endings, [f"Block {number}: {error}"]
    return trial.endings, []


class Footprint(NamedTuple):
    mebibytes: float
    descriptors: int


def leftovers(engine: Engine) -> list[str]:
    """What is still there once the removals have had their time."""
    default_manager.empty_pools(_SECONDS_TO_SETTLE)
    deadline = time.monotonic() + _SECONDS_TO_SETTLE
    # The main thread, the timers' clock, and the proxy's listener.
    while threading.active_count() > 3 and time.monotonic() < deadline:
        time.sleep(0.1)
    rows = list_sandboxes(engine).items()
    return [
        *(name for name, row in rows if row["Labels"].get(OWNER_LABEL) == str(this_process())),
        *(f"the thread {thread.name}" for thread in threading.enumerate()[3:]),
        *("a slot" for _ in default_manager.limiter.taken.copy()),
        *map(str, (*psutil.Process().children(), *Path(tempfile.gettempdir()).iterdir())),
    ]


def footprint(engine: Engine) -> Footprint:
    engine.close()  # our own connections, which are opened again as they are needed
    gc.collect()
    with suppress(AttributeError):  # glibc keeps freed memory until it is asked for it
        ctypes.CDLL(None).malloc_trim(0)
    us = psutil.Process()
    return Footprint(round(us.memory_info().rss / 2**20, 1), us.num_fds())


def soak(blocks: int, at_once: int, engine: Engine, mishaps: Mishaps) -> list[str]:
    endings, faults, footprints = Counter[str](), list[str](), list[Footprint]()
    for turn in range(_ROUNDS):
        numbers = range(blocks * turn // _ROUNDS, blocks * (turn + 1) // _ROUNDS)
        starts = range(0, len(numbers), _BLOCKS_IN_A_CONVERSATION)
        parts = [numbers[start : start + _BLOCKS_IN_A_CONVERSATION] for start in starts]
        with ThreadPoolExecutor(at_once) as pool:
            for its_endings, its_faults in pool.map(lambda part: converse(part, mishaps), parts):
                endings += its_endings
                faults += its_faults
        faults += [f"Left behind: {thing}" for thing in leftovers(engine)]
        footprints.append(footprint(engine))
        print(f"After {numbers.stop} blocks: {len(faults)} faults, {footprints[-1]}", flush=True)
    print(f"Endings: {dict(endings.most_common())}")
    print(f"Mishaps: {dict(sorted(mishaps.counts.items()))}")
    # The first round loads the libraries and fills the allocator's pools.
    first, last = footprints[0], footprints[-1]
    if last.mebibytes > first.mebibytes + _MOST_GROWTH_MIB or last.descriptors > first.descriptors:
        faults.append(f"This process grew from {first} to {last}.")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blocks", type=int, nargs="?", default=10_000)
    parser.add_argument("--at-once", type=int, default=6, help="conversations")
    arguments = parser.parse_args()
    with suppress(AttributeError):  # glibc can give back the top of its first heap only
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    interpreter.build_image()
    logging.getLogger("interpreter").setLevel(logging.ERROR)  # late removals are to be expected
    started = time.monotonic()
    with closing(Engine()) as engine:
        if not engine.address.startswith("unix://"):
            parser.error(f"{engine.address} is not a Unix socket. Point DOCKER_HOST at one.")
        with (
            Proxy(engine.address.removeprefix("unix://")) as proxy,
            tempfile.TemporaryDirectory() as tempfile.tempdir,
        ):
            mishaps = Mishaps(engine)
            proxy.meddle = mishaps.meddle
            os.environ |= {"DOCKER_HOST": proxy.address, "TMPDIR": tempfile.gettempdir()}
            faults = soak(arguments.blocks, arguments.at_once, engine, mishaps)
    print(*faults, f"{len(faults)} faults in {time.monotonic() - started:.0f} s.", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
