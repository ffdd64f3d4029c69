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
from functools import partial
from pathlib import Path
from typing import NamedTuple

import docker.errors
import faulty_blocks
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
# The chance of each mishap, for each message to a sandbox and each of the engine's own.
_IN_A_SANDBOX = {"kill": 0.005, "cut": 0.005, "delay": 0.005, "hang": 0.001}
_IN_THE_ENGINE = {"cut": 0.02, "delay": 0.01, "hang": 0.002}
_SECONDS_HELD = {"delay": 0.3, "hang": 5}


class Mishaps(faulty_blocks.Mishaps):
    """Meddles with the proxy's traffic."""

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self._connection = threading.local()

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
    converse = partial(faulty_blocks.converse, mishaps, faulty_blocks.CASES)
    for turn in range(_ROUNDS):
        numbers = range(blocks * turn // _ROUNDS, blocks * (turn + 1) // _ROUNDS)
        starts = range(0, len(numbers), _BLOCKS_IN_A_CONVERSATION)
        parts = [numbers[start : start + _BLOCKS_IN_A_CONVERSATION] for start in starts]
        with ThreadPoolExecutor(at_once) as pool:
            for its_endings, its_faults in pool.map(converse, parts):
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
