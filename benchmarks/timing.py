"""Takes samples, and prints them as a table."""

import math
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from statistics import median

import interpreter
from interpreter.library.runtime import default_manager
from interpreter.sandbox.pool import Pool

_SECONDS_TO_FILL_THE_POOL = 120

Samples = dict[str, list[float]]
"""By contender."""


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def full_pool() -> Pool:
    if not default_manager.pools:
        interpreter.execute("0")
    (only,), deadline = default_manager.pools, time.monotonic() + _SECONDS_TO_FILL_THE_POOL
    while not only.is_ready:
        if time.monotonic() > deadline:
            sys.exit("The pool does not fill. Run `code-interpreter doctor`.")
        time.sleep(0.05)
    return only


def in_turns(contenders: Mapping[str, Callable[[], float]], rounds: int) -> Samples:
    """They alternate, so that a slow minute of the machine's hits all alike."""
    samples: Samples = {name: [] for name in contenders}
    for _ in range(1 + rounds):
        for name, sample in contenders.items():
            samples[name].append(sample())
    return {name: taken[1:] for name, taken in samples.items()}  # the first loads the libraries


def p95(samples: list[float]) -> float:
    return sorted(samples)[math.ceil(0.95 * len(samples)) - 1]


@dataclass
class Report:
    figures: list[str] = field(default_factory=list)

    def add(self, work: str, unit: str, samples: Samples) -> None:
        for name, taken in samples.items():
            middle, high = (_rounded(figure) for figure in (median(taken), p95(taken)))
            self.figures.append(f"| {work} | {name} | {middle} {unit} | {high} | {len(taken)} |")
            work = ""

    def __str__(self) -> str:
        header = ["| Work | Contender | Median | p95 | Samples |", "|---|---|---|---|---|"]
        return "\n".join([*header, *self.figures])


def _rounded(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:#.3g}"
