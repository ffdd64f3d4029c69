"""Good and bad blocks, and a conversation that checks each one's status and variables."""

import random
from abc import ABC, abstractmethod
from collections import Counter
from typing import NamedTuple

import interpreter

_MOST_TRIES = 10  # about one in five meets a mishap, so five in a row do happen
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
CASES = [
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


class Mishaps(ABC):
    """Remembers what it did to the sandboxes, so that nothing else passes."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.sandboxes_hit: set[str] = set()

    @property
    def breaks(self) -> int:
        return sum(count for kind, count in self.counts.copy().items() if "delay" not in kind)

    @abstractmethod
    def kill(self, name: str) -> None: ...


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
            elif event.type == "output" and case.code == _KILLED.code and case.status == "crashed":
                self._mishaps.kill(self._sandbox)
            elif event.type == "notice" and event.kind == "warning":
                warnings.append(event.text)
        assert event.type == "execution"
        return event.execution, warnings


def converse(mishaps: Mishaps, kinds: list[Case], numbers: range) -> tuple[Counter[str], list[str]]:
    weights = [case.weight for case in kinds]
    cases = random.Random(numbers.start).choices(kinds, weights, k=len(numbers))
    with interpreter.Conversation(profile="strict") as chat:
        trial = Trial(chat, mishaps)
        for number, case in zip(numbers, cases, strict=True):
            try:
                trial.run(number, case)
            except WrongError as error:
                return trial.endings, [f"Block {number}: {error}"]
    return trial.endings, []
