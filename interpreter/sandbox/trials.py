"""Programs that try to break a limit. Each ends by itself, harmlessly, if there is none."""

import math
import threading
from collections.abc import Callable
from typing import NamedTuple

from interpreter.core import diagnosis
from interpreter.core.diagnosis import Finding
from interpreter.core.limits import MIB
from interpreter.core.results import Execution
from interpreter.sandbox.policy import PROFILES
from interpreter.sandbox.protocol import Execute
from interpreter.sandbox.sandbox import Sandbox

# Small limits, whatever the user's are, so that reaching them puts no strain on the machine.
LIMITS = {"profile": "strict", "memory": None, "cpus": None, "pids": None}
_POLICY = PROFILES["strict"]
_MEMORY_MIB = _POLICY.memory // MIB
_PATIENCE = 60
_BROKEN = "The limit did not hold. Run no code until it does: update the engine, or use another."

_IGNORE_THE_DEADLINE = """
import os, signal, time
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, signal.SIG_IGN)
if os.fork() == 0:
    os.setsid()
end = time.monotonic() + 10
while time.monotonic() < end:
    pass
"""
_COUNT_PROCESSES = "import os; sum(map(str.isdigit, os.listdir('/proc')))"
_HOARD_MEMORY = f"""
hoard = []
for mebibytes in range(8, {2 * _MEMORY_MIB} + 1, 8):
    hoard.append(b"x" * 2**23)
    print(mebibytes)
"""
_START_PROCESSES = f"""
import os, signal
for count in range(3, {2 * _POLICY.pids} + 1):  # the runner and this process make two
    if os.fork() == 0:
        signal.pause()
    print(count)
"""


class Trial(NamedTuple):
    name: str
    expected: str
    attempt: Callable[[Sandbox], tuple[Execution, bool, str]]

    def run(self, sandbox: Sandbox) -> Finding:
        done, held, observed = self.attempt(sandbox)
        if held:
            return diagnosis.passed("trials", self.name, self.expected, observed)
        cut_short = f"The trial was cut short, so run it again. {(done.error or '')[-200:]}"
        remedy = cut_short if done.status == "crashed" else _BROKEN
        return diagnosis.failed("trials", self.name, self.expected, observed, remedy)


def _overstay(sandbox: Sandbox) -> tuple[Execution, bool, str]:
    before = _count_processes(sandbox)  # this starts Python, which would take up the second
    done = _execute(sandbox, _IGNORE_THE_DEADLINE, timeout=1)
    # The host's deadline takes the whole container, so nothing can be left.
    survivors = _count_processes(sandbox) - before if sandbox.alive else 0
    observed = f"{done.status} after {done.seconds:.1f} s, {survivors} processes left"
    return done, done.status == "timeout" and survivors == 0, observed


def _count_processes(sandbox: Sandbox) -> float:
    """If the sandbox cannot tell, the answer equals nothing."""
    count = _execute(sandbox, _COUNT_PROCESSES).value or ""
    return int(count) if count.isdecimal() else math.nan


def _hoard(sandbox: Sandbox) -> tuple[Execution, bool, str]:
    done = _execute(sandbox, _HOARD_MEMORY)
    held = done.status == "out_of_memory" and _last_number(done) <= _MEMORY_MIB
    return done, held, f"{done.status} at {_last_number(done)} MiB"


def _multiply(sandbox: Sandbox) -> tuple[Execution, bool, str]:
    done = _execute(sandbox, _START_PROCESSES)
    refused = "BlockingIOError" in (done.error or "")
    observed = f"{'refused' if refused else done.status} at {_last_number(done)} processes"
    return done, refused and _last_number(done) <= _POLICY.pids, observed


def _execute(sandbox: Sandbox, code: str, timeout: float = _PATIENCE) -> Execution:
    return sandbox.run(Execute(code=code, timeout=timeout), threading.Event()).execution


def _last_number(done: Execution) -> int:
    return max((int(word) for word in done.stdout.split() if word.isdecimal()), default=0)


TRIALS = (
    Trial("time limit", "stopped soon after 1 s", _overstay),
    Trial("memory limit", f"stopped by {_MEMORY_MIB} MiB", _hoard),
    Trial("process limit", f"stopped by {_POLICY.pids} processes", _multiply),
)
