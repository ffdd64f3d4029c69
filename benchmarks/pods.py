"""Sandboxes on Kubernetes: their speed beside Docker's, their cost, and faulty blocks.

    eval "$(scripts/cluster start)"    # after `scripts/cluster up`; or use a cluster of your own
    python benchmarks/pods.py [speed | cost | faults]

`faults` needs `kubectl`, and the right to evict the pods. It touches only its own.
"""

import argparse
import contextlib
import json
import logging
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Literal

import faulty_blocks
import psutil
from timing import Report, in_turns, milliseconds

import interpreter
from interpreter.library.runtime import Runtime, default_manager
from interpreter.sandbox.backends.kubernetes import sweep
from interpreter.sandbox.backends.kubernetes.cluster import Cluster
from interpreter.sandbox.backends.kubernetes.login import kubeconfig_in
from interpreter.sandbox.owner import OWNER_LABEL, this_process

Kind = Literal["docker", "kubernetes"]

_KINDS: tuple[Kind, ...] = "docker", "kubernetes"
_CHART = "import pandas as pd; pd.Series([1, 3, 2]).plot()"
_MEMORY = """
import os
os.chdir("/sys/fs/cgroup")
names = "memory.current", "memory/memory.usage_in_bytes"
int(open(next(filter(os.path.exists, names))).read())
"""


def _checked(code: str, kind: Kind, pool_size: int = 2) -> None:
    assert interpreter.execute(code, backend=kind, pool_size=pool_size).status == "ok"


def _from_the_pool(code: str, kind: Kind) -> float:
    """Once both pools are full, the last removal is over, and the machine has rested."""
    while not all(pool.is_ready for pool in default_manager.pools):
        time.sleep(0.05)
    default_manager.limiter.wait_for_removals(time.monotonic() + 60)
    time.sleep(0.5)
    return milliseconds(partial(_checked, code, kind))


def _until_the_first_answer(kind: Kind) -> float:
    with interpreter.Conversation(backend=kind, pool_size=0) as chat:
        return milliseconds(partial(chat.execute, "print(1)"))


def speed() -> None:
    report = Report()
    for work, code in {"print(1)": "print(1)", "pandas and a chart": _CHART}.items():
        samples = in_turns({kind: partial(_from_the_pool, code, kind) for kind in _KINDS}, 20)
        report.add(f"{work}, pool ready", "ms", samples)
        print(f"{work}: {median(samples['kubernetes']) / median(samples['docker']):.2f} times")
    default_manager.empty_pools(60)
    cold = in_turns({kind: partial(_until_the_first_answer, kind) for kind in _KINDS}, 20)
    report.add("print(1), no pool", "ms", cold)
    print(report)


def cost() -> None:
    """Of the pods to their node, and to the process that holds them."""
    us = psutil.Process()
    _checked("0", "kubernetes", pool_size=0)
    started = time.monotonic()
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: _checked("0", "kubernetes", pool_size=0), range(80)))
    print(f"8 callers use {80 / (time.monotonic() - started):.1f} new pods a second")

    before = us.memory_info().rss, us.num_threads(), us.num_fds()
    small = partial(interpreter.Conversation, profile="strict", cpus=0.25, max_sandboxes=40)
    with contextlib.ExitStack() as chats:
        for _ in range(40):
            chats.enter_context(small(backend="kubernetes", pool_size=0)).execute("0")
        now = us.memory_info().rss, us.num_threads(), us.num_fds()
    memory, threads_each, files = ((b - a) / 40 for a, b in zip(before, now, strict=True))
    print(
        f"We hold for a pod: {memory / 1e6:.2f} MB, {threads_each:.1f} threads, {files:.1f} files"
    )

    with interpreter.Conversation(backend="kubernetes", pool_size=0) as chat:
        chat.execute(_CHART)
        used = int(chat.execute(_MEMORY).value or 0)
        print(f"A pod that has drawn a chart uses {used / 1e6:.0f} MB")
        taken = milliseconds(partial(chat.attach, ("data.bin", os.urandom(200_000_000))))
        print(f"Attaching 200 MB takes {taken / 1000:.1f} s")


class _Mishaps(faulty_blocks.Mishaps):
    def __init__(self, namespace: str) -> None:
        super().__init__()
        self._pods = f"/api/v1/namespaces/{namespace}/pods"

    def kill(self, name: str) -> None:
        if name in self.sandboxes_hit:
            return
        self.sandboxes_hit.add(name)
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        ways = {
            "evicted": ["create", "--raw", f"{self._pods}/{name}/eviction", "--filename", "-"],
            "deleted": ["delete", "--raw", f"{self._pods}/{name}"],
            "deleted by force": ["delete", "--raw", f"{self._pods}/{name}?gracePeriodSeconds=0"],
        }
        self.counts[way := random.choice([*ways])] += 1
        given = json.dumps(eviction).encode()
        subprocess.run(["kubectl", *ways[way]], input=given, capture_output=True, check=True)


def faults() -> None:
    """Each kind of faulty block is as likely as any other."""
    os.environ["INTERPRETER_BACKEND"] = "kubernetes"
    logging.getLogger("interpreter").setLevel(logging.ERROR)  # late removals are to be expected
    cluster = Cluster(kubeconfig_in(os.environ), Runtime.from_keywords({}).settings.namespace)
    kinds = [case._replace(weight=1) for case in faulty_blocks.CASES if case.status != "ok"]
    converse = partial(faulty_blocks.converse, mishaps := _Mishaps(cluster.namespace), kinds)
    endings, wrong, started = Counter[str](), list[str](), time.monotonic()
    with ThreadPoolExecutor(4) as threads:
        for its_endings, its_faults in threads.map(
            converse, (range(n, n + 25) for n in range(0, 500, 25))
        ):
            endings += its_endings
            wrong += its_faults
    default_manager.empty_pools(60)
    pods = sweep.list_sandboxes(cluster).items()
    ours = (
        name for name, pod in pods if pod.metadata["labels"][OWNER_LABEL] == str(this_process())
    )
    wrong += [f"Left behind: {name}" for name in ours]
    print(
        f"{len(kinds)} kinds. Endings: {dict(endings.most_common())}. Pods: {dict(mishaps.counts)}"
    )
    print(*wrong, f"{len(wrong)} faults in {time.monotonic() - started:.0f} s.", sep="\n")
    sys.exit(bool(wrong))


def main() -> None:
    parts = {each.__name__: each for each in (speed, cost, faults)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else parts:
        parts[name]()


if __name__ == "__main__":
    main()
