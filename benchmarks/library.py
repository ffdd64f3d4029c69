"""Times a large frame's way in and out, and a call of a tool. See docs/performance.md.

.venv/bin/python benchmarks/library.py
"""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from timing import Report, full_pool, in_turns, milliseconds

import interpreter

_ROWS, _CALLS = 1_000_000, 500
_LOOPS = {
    "python": "for n in range({calls}): {call}",
    "javascript": "for (let n = 0; n < {calls}; n++) {call};",
}


def frames() -> dict[str, Any]:
    chance = np.random.default_rng(0)
    numbers = pd.DataFrame(chance.normal(size=(_ROWS, 10)), columns=list("abcdefghij"))
    mixed = {
        "id": np.arange(_ROWS),
        "quantity": chance.integers(1, 50, _ROWS),
        "price": chance.uniform(1, 500, _ROWS).round(2),
        "score": chance.normal(size=_ROWS),
        "paid": chance.random(_ROWS) < 0.9,
        "at": pd.Timestamp("2024-01-01") + pd.to_timedelta(chance.integers(0, 10**8, _ROWS), "s"),
        "region": pd.Categorical(chance.choice(["North", "South", "East", "West"], _ROWS)),
        "zip": pd.Series(chance.integers(0, 10**5, _ROWS)).astype(str).str.zfill(5),
        "customer": "customer-" + pd.Series(chance.integers(0, 10**6, _ROWS)).astype(str),
        "returns": pd.array(chance.integers(0, 3, _ROWS), "Int64"),
    }
    return {"Random numbers": numbers, "Mixed types": pd.DataFrame(mixed)}


def through_a_sandbox(frame: Any) -> float:
    full_pool()
    started = time.perf_counter()
    with interpreter.Conversation() as chat:
        chat.attach(frame, name="table")
        back = chat.get("table")
    taken = 1000 * (time.perf_counter() - started)
    pd.testing.assert_frame_equal(back, frame, check_exact=True)
    return taken


def through_parquet(frame: Any) -> float:
    def round_trip() -> None:
        frame.to_parquet(path)
        pd.read_parquet(path)

    full_pool()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.parquet")
        return milliseconds(round_trip)


def double(n: int) -> int:
    return 2 * n


async def double_later(n: int) -> int:
    return 2 * n


def added_by_a_call(chat: interpreter.Conversation, language: str, function: str) -> float:
    def loop(call: str, expected: int) -> None:
        done = chat.execute(_LOOPS[language].format(calls=_CALLS, call=call), language)
        if [each.result for each in done.calls] != [2 * n for n in range(expected)]:
            sys.exit(f"The calls went wrong: {done.error}")

    without = milliseconds(partial(loop, "2 * n", 0))
    return (milliseconds(partial(loop, f"{function}(n)", _CALLS)) - without) / _CALLS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    rounds, report = parser.parse_args().rounds, Report()
    for name, frame in frames().items():
        ways = {"A sandbox": through_a_sandbox, "A Parquet file": through_parquet}
        report.add(name, "ms", in_turns({n: partial(w, frame) for n, w in ways.items()}, rounds))
    with interpreter.Conversation(tools=[double, double_later]) as chat:
        chat.execute("0")
        full_pool()
        calls = {
            f"{language}, {kind}": partial(added_by_a_call, chat, language, function)
            for language in _LOOPS
            for kind, function in {"plain": "double", "async": "double_later"}.items()
        }
        report.add("A call of a tool", "ms", in_turns(calls, rounds))
    print(report)


if __name__ == "__main__":
    main()
