"""Whatever happens to a chat, its variables are those that plain Python would have."""

import ast
import contextlib
import copy
import random
from collections import Counter

import pytest

from tests.integration.agent.test_retry import retry
from tests.integration.library.test_chat_service import ask, run, service
from tests.support import fenced, wait_until

START = "import os, random, time\nstate = {'n': 0, 'items': []}\nalias = state['items']\nsecret = 0"
SHOW = "print([state, len(alias), open('log').read() if os.path.exists('log') else '', secret])\n"
# What each draws it also prints, and the reference takes that from the output.
BLOCKS = {
    "plain": "state['n'] += 1\nalias.append(state['n'])",
    "random": "drawn = random.random()\nprint(drawn)\nalias.append(drawn)",
    "secret": "drawn = int.from_bytes(os.urandom(6))\nprint(drawn)\nsecret = drawn",
    "file": "with open('log', 'a') as log: log.write(str(state['n']))",
    "failing": "state['n'] += 10\nfor n in 1, 0: alias.append(1 // n)\nstate['n'] = -1",
    "slow": "state['n'] += 100\ntime.sleep(60)\nstate['n'] = -1",
    "crashing": "state['n'] = -1\nos.abort()",
}
EVENTS = ["ask", "retry", "edit", "release", "kill", "restart"]


class Reference:
    """The same blocks, run here. They are this test's own."""

    def __init__(self):
        self.state, self.log, self.secret = {"n": 0, "items": []}, "", 0

    def run(self, kind, drawn):
        if kind == "file":
            self.log += str(self.state["n"])
        elif kind != "crashing":
            lines = BLOCKS[kind].split("\n")
            lines = lines[2:] if drawn else lines[:1] if kind == "slow" else lines
            names = {"state": self.state, "alias": self.state["items"], "secret": self.secret}
            names["drawn"] = drawn and ast.literal_eval(drawn)
            with contextlib.suppress(ZeroDivisionError):
                exec("\n".join(lines), names)
            self.secret = names["secret"]


class Machine:
    def __init__(self, seed, ollama, folder, engine, containers):
        self.dice, self.ollama, self.folder = random.Random(seed), ollama, folder
        self.engine, self.containers = engine, containers
        self.reference, self.before_the_question = Reference(), None
        self.has_crashed = False
        self.opened = contextlib.ExitStack()
        self.seen = Counter()
        self.restart()
        run(self.chat, START)

    def ask(self):
        self.before_the_question = copy.deepcopy(self.reference)
        kinds, replies = self._question()
        self.ollama.say(*replies)
        self._check(ask(self.chat, "Go"), kinds)

    def retry(self):
        if self.before_the_question:
            self.reference = copy.deepcopy(self.before_the_question)
            kinds, replies = self._question()
            self._check(retry(self.ollama, self.chat, *replies), kinds)
            self.seen["retried"] += 1

    def edit(self):
        kind, self.before_the_question = self._kind(), None
        self._check(run(self.chat, SHOW + BLOCKS[kind]), [kind])

    def release(self):
        self.chat.worker.suspend()

    def kill(self):
        for container in self.containers():
            self.engine.kill(container)
            self.has_crashed = True
        wait_until(lambda: not self.containers())

    def restart(self):
        self.opened.close()
        self.chat = self.opened.enter_context(service(self.folder, timeout=1)).open("a")

    def _kind(self):
        return self.dice.choices(list(BLOCKS), [3, 3, 2, 2, 2, 0.7, 0.7])[0]

    def _question(self):
        kinds = [self._kind() for _ in range(self.dice.randrange(3))]
        return kinds, [
            *(fenced(f"{SHOW}{BLOCKS[k]}\nstep = {n}") for n, k in enumerate(kinds)),
            "OK",
        ]

    def _check(self, turn, kinds):
        assert len(turn.executions) == len(kinds), turn
        reference, told = self.reference, " ".join(turn.warnings)
        for kind, done in zip(kinds, turn.executions, strict=True):
            shown, _, drawn = done.stdout.strip().partition("\n")
            *rest, secret = ast.literal_eval(shown)
            assert rest == [reference.state, len(reference.state["items"]), reference.log]
            if secret != reference.secret:  # only a crash may do that, and never in silence
                assert (self.has_crashed, "'secret'" in told) == (True, True), told
            reference.secret = secret
            assert not any(f"'{name}'" in told for name in ("state", "alias")), told
            reference.run(kind, drawn)
            self.has_crashed |= kind == "crashing"
            self.seen[kind] += 1


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 9))]
)
def test_a_random_history(seed, ollama, tmp_path, engine, containers):
    machine = Machine(seed, ollama, tmp_path, engine, containers)
    with machine.opened:
        for event in machine.dice.choices(EVENTS, [5, 4, 2, 1, 1, 1], k=50):
            print(event)
            getattr(machine, event)()
        machine.edit()
    assert len(machine.seen) >= len(BLOCKS)
