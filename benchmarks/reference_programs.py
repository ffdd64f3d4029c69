"""Checks that the HumanEval programs give the same verdicts in the sandbox as outside it.

    .venv/bin/python benchmarks/reference_programs.py DATA_FOLDER [--profile strict]

DATA_FOLDER holds humaneval/HumanEval.jsonl.gz and humaneval-x-js/humaneval_js.jsonl.gz. For the
comparison, these published, human-written programs also run on this machine, under its own Python
and `node`; so the files must be the published ones, which their checksums establish.
"""

import argparse
import gzip
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from rich.progress import track

import interpreter

_SETS = {
    "python": (
        "humaneval/HumanEval.jsonl.gz",
        "1d49078ba3e2b196b9344535bef34a43021f038fad9561d6ee7c53450609a6a2",
    ),
    "javascript": (
        "humaneval-x-js/humaneval_js.jsonl.gz",
        "da529500a73fcbc86bc8f6c7855c0f2c0fc7af1c4dc530e26a54bbfd17f97cef",
    ),
}
_COMMANDS = {"python": [sys.executable, "-I", "-"], "javascript": ["node", "-"]}
_SECONDS = 30


class Program(NamedTuple):
    name: str
    language: str
    code: str


def programs(folder: Path, language: str) -> Iterator[Program]:
    name, checksum = _SETS[language]
    if not (folder / name).is_file():
        sys.exit(f"{folder / name} is missing. Name the folder that holds both data sets.")
    lines = gzip.decompress((folder / name).read_bytes())
    if hashlib.sha256(lines).hexdigest() != checksum:
        sys.exit(f"{folder / name} is not the published file, so it will not be run here.")
    for task in map(json.loads, lines.splitlines()):
        code = task["prompt"] + task["canonical_solution"] + "\n" + task["test"]
        if language == "python":
            code += f"\ncheck({task['entry_point']})\n"
        yield Program(task["task_id"], language, code)


def verdict(finished: bool, stderr: str) -> str:
    if not finished:
        return "error"
    # console.assert only prints.
    return "failed assertion" if "Assertion failed" in stderr else "pass"


def outside(program: Program) -> str:
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.run(
            _COMMANDS[program.language],
            input=program.code,
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            timeout=_SECONDS,
        )
    return verdict(process.returncode == 0, process.stderr)


def both_verdicts(
    program: Program, profile: Literal["standard", "strict"]
) -> tuple[Program, str, str]:
    execution = interpreter.execute(program.code, program.language, profile=profile)
    return program, verdict(execution.status == "ok", execution.stderr), outside(program)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--profile", default="standard")
    arguments = parser.parse_args()
    if not shutil.which("node"):
        sys.exit("The comparison needs `node` on this machine. Install Node.js.")
    differences = 0
    for language in _SETS:
        tasks = list(programs(arguments.data_folder, language))
        with ThreadPoolExecutor(2) as pool:
            running = pool.map(partial(both_verdicts, profile=arguments.profile), tasks)
            results = list(track(running, language, len(tasks), transient=True))
        same = Counter(inside for _, inside, plain in results if inside == plain)
        print(f"{language}: {same.total()} of {len(tasks)} the same {dict(same)}")
        for program, inside, plain in results:
            if (inside, plain) != ("pass", "pass"):
                print(f"  {program.name}: {inside} in the sandbox, {plain} outside")
        differences += len(tasks) - same.total()
    sys.exit(differences > 0)


if __name__ == "__main__":
    main()
