"""Attaches a CSV file that is larger than the sandbox's memory, and groups it.

    .venv/bin/python benchmarks/scratch.py [--gigabytes 5] [--runs 3]

Beside it, this machine copies the file and has DuckDB group the copy. Each run is a new process,
timed from start to end. It fails if a target is missed or the two ways give different sums.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import interpreter

_MOST_TIMES_SLOWER, _MOST_HOST_MB = 2, 300
_ROWS_IN_A_GIGABYTE = 15_800_000
_ROWS = """
SELECT i AS order_id, DATE '2024-01-01' + (i % 730)::INT AS date,
    ['North', 'South', 'East', 'West'][1 + (hash(i) % 4)::INT] AS region,
    'product-' || hash(i * 7) % 5000 AS product, 'customer ' || hash(i * 3) % 1000000 AS customer,
    1 + hash(i * 5) % 20 AS quantity, (hash(i * 11) % 100000 / 100)::DECIMAL(9, 2) AS price
FROM range({}) t(i)
"""
_GROUP = (
    "print(sorted(duckdb.sql('SELECT region, round(sum(price)) FROM {} GROUP BY 1').fetchall()))"
)
_OURS = f"""
import sys, interpreter
with interpreter.Conversation(scratch="20g", memory="2g", timeout=600, pool_size=0) as chat:
    print(chat.execute({_GROUP.format("view_orders")!r}, files=sys.argv[1]).stdout, end="")
"""
_PLAIN = f"""
import shutil, sys, duckdb
duckdb.execute("SET enable_progress_bar = false")
shutil.copy(sys.argv[1], "copy.csv")
{_GROUP.format("copy.csv")}
"""


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    output: str


def run(program: str, file: Path) -> Run:
    started, command = time.perf_counter(), [sys.executable, "-c", program, str(file)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=file.parent) as process:
        assert process.stdout
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    (file.parent / "copy.csv").unlink(missing_ok=True)  # as the sandbox's copy is removed
    return Run(time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6, output)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=5)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    interpreter.execute("1", pool_size=0)  # it builds the image, if need be
    with tempfile.TemporaryDirectory() as folder:
        file, rows = Path(folder, "orders.csv"), int(options.gigabytes * _ROWS_IN_A_GIGABYTE)
        making = f"import duckdb; duckdb.sql({_ROWS.format(rows)!r}).write_csv({str(file)!r})"
        subprocess.run([sys.executable, "-c", making], check=True, stdout=subprocess.DEVNULL)
        os.sync()
        pairs = [(run(_OURS, file), run(_PLAIN, file)) for _ in range(options.runs)]
        print(f"{file.stat().st_size / 1e9:.2f} GB, {rows:,} rows")
    ours, plain = (statistics.median(r.seconds for r in own) for own in zip(*pairs, strict=True))
    peak = max(each.peak_mb for each, _ in pairs)
    print(f"Ours: {ours:.1f} s. Copy and DuckDB: {plain:.1f} s. Ratio: {ours / plain:.2f}.")
    print(f"The host's process took at most {peak:.0f} MB.")
    if not all(one.output and one.output == other.output for one, other in pairs):
        print("The sums differ:", *(each.output for each in pairs[0]), sep="\n")
        return 1
    return int(ours > _MOST_TIMES_SLOWER * plain or peak > _MOST_HOST_MB)


if __name__ == "__main__":
    sys.exit(main())
