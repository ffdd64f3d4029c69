import threading

from interpreter.core import cpu_usage
from interpreter.core.timers import Timer
from tests.support import wait_until


def test_a_timer_goes_off_unless_it_is_cancelled_even_behind_a_later_one():
    rung, last = [], threading.Event()
    distant = Timer(600, lambda: rung.append("distant"))
    cancelled = Timer(600, lambda: rung.append("cancelled"))
    cancelled.cancel()
    cancelled.due = 0
    Timer(0, lambda: (rung.append("due"), Timer(0.05, last.set)))
    assert last.wait(120)
    distant.cancel()
    assert rung == ["due"]


def test_background_work_waits_for_a_free_core():
    wait_until(lambda: cpu_usage.leaves_a_core(among=1))
    with cpu_usage.using(2):
        assert (cpu_usage.leaves_a_core(among=2), cpu_usage.leaves_a_core(among=8)) == (
            False,
            True,
        )
    with cpu_usage.using(cpu_usage.ALL_CORES):
        assert not cpu_usage.leaves_a_core(among=256)
