"""Attaches large and wide tables and groups them, beside plain pandas on this machine.

    .venv/bin/python benchmarks/large_tables.py [--runs N]

Each run is a new process, timed from start to end, so ours includes opening, proving and removing
the sandbox. It fails if a target is missed or the two ways give different sums.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import xlsxwriter

import interpreter

_GROUP = "df.groupby('region')['amount'].sum().round(2).to_json()"
_OURS = f"""
import sys, interpreter
with interpreter.Conversation() as chat:
    chat.attach(sys.argv[1])
    print(chat.execute("print({_GROUP})").stdout)
"""
_PLAIN = f"import sys, pandas; df = pandas.read_csv(sys.argv[1]); print({_GROUP})"
_REGIONS = ("North", "South", "East", "West", "Centre")


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    output: str
    exit_code: int


def write_table(path: Path, size: int) -> None:
    chance = random.Random(1)
    with path.open("w") as file:
        written = file.write("order,date,region,product,units,amount\n")
        while written < size:
            day = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            item = f"{chance.choice(_REGIONS)},Product {chance.randint(1, 500)}"
            sale = f"{chance.randint(1, 99)},{chance.randint(100, 999_999) / 100}"
            written += file.write(f"{written},{day},{item},{sale}\n")


def write_wide_table(path: Path, rows: int, columns: int) -> None:
    chance = random.Random(1)
    with path.open("w") as file:
        print("region", "amount", *(f"c{n}" for n in range(columns - 2)), sep=",", file=file)
        for _ in range(rows):
            values = [str(chance.randrange(100_000) / 100) for _ in range(columns - 1)]
            print(chance.choice(_REGIONS), ",".join(values), sep=",", file=file)


def write_report(path: Path, sheets: int, rows: int) -> None:
    """Each sheet has a title, and a subtotal after every ten rows."""
    chance = random.Random(1)
    with xlsxwriter.Workbook(path) as book:
        for sheet in (book.add_worksheet() for _ in range(sheets)):
            lines: list[list[object]] = [["Sales"], [], ["region", "product", "amount"]]
            for _ in range(rows // 10):
                amounts = [chance.randint(1, 9999) for _ in range(10)]
                lines += [[chance.choice(_REGIONS), "Tea", amount] for amount in amounts]
                lines.append(["Subtotal", None, sum(amounts)])
            for number, line in enumerate(lines):
                sheet.write_row(number, 0, line)


def seconds_to_attach(path: Path, runs: int) -> float:
    """Without the sandbox's start, which would hide how the reader's cost grows."""
    seconds = []
    for _ in range(runs):
        with interpreter.Conversation() as chat:
            chat.attach(("first.csv", b"a\n1\n"))
            started = time.monotonic()
            card = chat.attach(path)
            seconds.append(time.monotonic() - started)
            if card.warnings:
                sys.exit(f"{path.name}: {card.warnings[0]}")
    return statistics.median(seconds)


def growth(folder: Path, runs: int) -> list[float]:
    """How many times as long ten times as much takes."""
    jobs: dict[str, Callable[[Path, int], None]] = {
        "rows.csv": lambda path, times: write_table(path, times * 20 * 10**6),
        "columns.csv": lambda path, times: write_wide_table(path, 1_000, times * 500),
        "rows.xlsx": lambda path, times: write_report(path, 1, times * 10_000),
        "sheets.xlsx": lambda path, times: write_report(path, times * 30, 100),
    }
    factors = []
    for name, write in jobs.items():
        seconds = []
        for times in (1, 10):
            write(folder / name, times)
            seconds.append(seconds_to_attach(folder / name, runs))
        factors.append(seconds[1] / seconds[0])
        print(f"Ten times the {name}: {seconds[0]:.2f} s to {seconds[1]:.2f} s, x{factors[-1]:.1f}")
    return factors


def run(*arguments: object) -> Run:
    started = time.monotonic()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        assert process.stdout
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(time.monotonic() - started, mib, output, os.waitstatus_to_exitcode(status))


def compare(path: Path, runs: int) -> tuple[float, float, float]:
    """Our median seconds, those of plain pandas, and our process's peak memory."""
    pairs = [(run("-c", _OURS, path), run("-c", _PLAIN, path)) for _ in range(runs)]
    for ours, plain in pairs:
        if ours.exit_code or json.loads(ours.output) != json.loads(plain.output):
            sys.exit(f"The sums differ:\n{ours.output}\n{plain.output}")
    ours_seconds, plain_seconds = (statistics.median(p[n].seconds for p in pairs) for n in (0, 1))
    return ours_seconds, plain_seconds, max(ours.peak_mib for ours, _ in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    interpreter.build_image()
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sales.csv")
        for megabytes in (20, 200):
            write_table(path, megabytes * 10**6)
            ours, plain, peak = found[megabytes] = compare(path, runs)
            print(f"{megabytes} MB: {ours:.2f} s, plain pandas {plain:.2f} s, host {peak:.0f} MiB")
        wide = {}
        for rows in (2_000, 20_000):
            write_wide_table(path, rows, 1_000)
            ours, plain, _ = wide[rows] = compare(path, runs)
            print(f"1,000 columns, {rows:,} rows: {ours:.2f} s, plain pandas {plain:.2f} s")
        factors = growth(Path(folder), runs)
        os.truncate(path, 600 * 10**6)
        refusal = run(Path(__file__).parent.parent / "app.py", "inspect", path)
        print(f"600 MB: {refusal.seconds:.2f} s. {refusal.output.strip()}")
    targets = {
        "at most 12 times the cost for 10 times the job": max(factors) <= 12,
        "within twice plain pandas": found[200][0] <= 2 * found[200][1],
        "wide within three times": all(ours <= 3 * plain for ours, plain, _ in wide.values()),
        "flat host memory": found[200][2] - found[20][2] < 10,
        "refused within a second": refusal.exit_code == 2 and refusal.seconds < 1,
    }
    missed = [name for name, met in targets.items() if not met]
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
