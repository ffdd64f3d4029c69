import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from interpreter.library.service import scheduler as module
from interpreter.library.service.scheduler import Scheduler
from tests.support import wait_until


class Line:
    def __init__(self, size, each, threads, cancel):
        self.scheduler, self._threads, self._cancel = Scheduler(lambda: size, each), threads, cancel
        self.entered, self.places = {}, {}

    def enter(self, *names):
        """A name's first letter is its owner."""
        for name in names:
            self.entered[name] = self._threads.submit(
                self.scheduler.enter,
                name[0],
                self._cancel,
                lambda place, name=name: self.places.update({name: place}),
            )
            wait_until(lambda: sum(self.scheduler.load) == len(self.entered))

    def leave(self, name):
        self.scheduler.leave(self.entered.pop(name).result())

    @property
    def running(self):
        wait_until(
            lambda: sum(each.done() for each in self.entered.values()) == self.scheduler.load[0]
        )
        return [name for name, each in self.entered.items() if each.done()]


@pytest.fixture
def line_of():
    with ThreadPoolExecutor(20) as threads:
        cancel = threading.Event()
        yield lambda size, each: Line(size, each, threads, cancel)
        cancel.set()


def test_users_take_turns_whoever_has_sent_more_and_know_their_places(line_of):
    line, served = line_of(1, 2), []
    line.enter("a1", "a2", "a3", "a4", "b1", "b2", "c1")
    wait_until(lambda: line.places == {"b1": 1, "c1": 2, "b2": 3, "a2": 4, "a3": 5, "a4": 6})
    while line.entered:
        served += line.running
        line.leave(served[-1])
    assert served == ["a1", "b1", "c1", "a2", "b2", "a3", "a4"]


def test_nobody_fills_the_server_alone(line_of):
    (line := line_of(3, 9)).enter("a1", "a2", "a3")
    line.enter("b1")
    assert line.running == ["a1", "a2", "b1"]


def test_a_backlog_runs_one_at_a_time_only_while_others_are_about(line_of, monkeypatch):
    (line := line_of(9, 2)).enter("a1", "a2", "a3", "a4", "a5", "a6", "b1")
    for name in ("b1", "a1", "a2"):
        line.leave(name)
    assert (line.running, line.scheduler.is_held_back("a")) == (["a3"], True)
    monkeypatch.setattr(module, "_SECONDS_OF_PRESENCE", 0)
    line.leave("a3")
    assert (line.running, line.scheduler.is_held_back("a")) == (["a4", "a5"], False)


def test_a_chat_goes_on_before_its_owners_other_chats(line_of):
    (line := line_of(1, 1)).enter("a1", "a2")
    assert line.scheduler.enter(
        "a", threading.Event(), pytest.fail, after=line.entered["a1"].result()
    )
    assert line.running == ["a1"]
