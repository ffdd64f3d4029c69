"""Checks that the seccomp profile is as small as the workloads allow.

    .venv/bin/python benchmarks/system_calls.py [CALL ...]

Each allowed call (or each CALL) is denied in turn, as if Linux lacked it, and the programs in
tests/backends/workloads run until one breaks. A call that breaks none must be in a group whose
comment begins with "Kept" and says why.
"""

import argparse
import errno
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import interpreter
from interpreter.sandbox import client
from interpreter.sandbox.backends.docker import config

_ROOT = Path(__file__).parent.parent
_WORKLOADS = ("surroundings.py", "files.py", "shell.py", "concurrency.py", "node.js", "science.py")


@contextmanager
def denied(call: str, profile: dict[str, Any]) -> Iterator[None]:
    rules = [rule | {"names": [*{*rule["names"]} - {call}]} for rule in profile["syscalls"]]
    rules.append({"names": [call], "action": "SCMP_ACT_ERRNO", "errnoRet": errno.ENOSYS})
    with tempfile.TemporaryDirectory() as folder:
        smaller = Path(folder, "profile.json")
        smaller.write_text(json.dumps(profile | {"syscalls": [r for r in rules if r["names"]]}))
        with patch.object(config, "asset", return_value=smaller):
            yield


def first_to_break(seconds: float) -> str | None:
    try:
        with interpreter.Conversation(timeout=seconds) as chat:
            chat.execute("kept = 1")
            chat.execute("while True: pass", timeout=0.1)
            if chat.execute("kept").value != "1":
                return "the runner"
            for name in _WORKLOADS:
                workload = _ROOT / "tests/backends/workloads" / name
                done = chat.execute(workload.read_text(), workload.suffix[1:])
                if done.status != "ok" or done.stderr:
                    said = (done.error or done.stderr).strip().splitlines()[-1]
                    return f"{name}: {said[:100]!r}"
    except interpreter.SandboxError:
        return "starting"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", nargs="*", metavar="CALL")
    parser.add_argument("--seconds", type=float, default=30, help="after which a workload has hung")
    arguments = parser.parse_args()
    profile = json.loads((_ROOT / "seccomp/profile.json").read_text())
    calls = arguments.calls or dict.fromkeys(
        name
        for rule in profile["syscalls"]
        if rule["action"] == "SCMP_ACT_ALLOW" and not rule["comment"].startswith("Kept")
        for name in rule["names"]
    )
    with patch.object(client, "_SECONDS_TO_REPORT", arguments.seconds):
        if broken := first_to_break(arguments.seconds):
            sys.exit(f"With the whole profile, this breaks: {broken}")
        spare = []
        for call in calls:
            with denied(call, profile):
                broken = first_to_break(arguments.seconds)
            print(f"{call:20} {broken or 'NOT NEEDED'}", flush=True)
            spare += [] if broken else [call]
    print(f"{len(calls) - len(spare)} of {len(calls)} are needed.", *spare)
    sys.exit(bool(spare))


if __name__ == "__main__":
    main()
