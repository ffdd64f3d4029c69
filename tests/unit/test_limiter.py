import math
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from interpreter import SandboxError
from interpreter.sandbox.limiter import Holder, Limiter, Share
from tests.support import wait_until


@pytest.fixture
def limiter():
    return Limiter()


def take(limiter, limit, evictable_from=math.inf, share=None):
    """A slot, which its holder frees when evicted. It gives up after a few rounds."""
    rounds = iter([False] * 3)
    holder = Holder(lambda: slot.free() or True, evictable_from, share)
    slot = limiter.acquire(holder, limit, lambda: next(rounds, True), lambda: None)
    return slot


def test_the_holder_that_has_been_idle_longest_is_evicted_and_no_other(limiter):
    now = time.monotonic()
    recent, _oldest, busy = (take(limiter, 3, since) for since in (now - 1, now - 2, math.inf))
    newcomer = take(limiter, 3)
    assert limiter.taken == {recent, busy, newcomer}


def test_a_short_pause_costs_no_slot(limiter):
    paused = take(limiter, 1, time.monotonic() + 600)
    with pytest.raises(SandboxError, match="given up"):
        take(limiter, 1)
    assert (limiter.taken, limiter.line) == ({paused}, [])


def test_nobody_is_evicted_while_a_slot_is_about_to_be_free(limiter):
    closing, idle = take(limiter, 2), take(limiter, 2, -math.inf)
    closing.mark_closing()
    with pytest.raises(SandboxError):
        take(limiter, 2)
    assert idle in limiter.taken


def test_room_is_made_for_all_in_line_without_waiting_for_each_removal(limiter):
    slots = [take(limiter, 4, -math.inf) for _ in range(4)]
    for slot in slots:
        slot.holder.evict = lambda slot=slot: slot.mark_closing() or True
    with ThreadPoolExecutor() as threads:
        waiting = [threads.submit(limiter.acquire, Holder(), 4, bool, bool) for _ in range(3)]
        try:
            wait_until(lambda: sum(slot.is_closing for slot in slots) == 3, seconds=10)
        finally:
            for slot in sorted(slots, key=lambda slot: slot.closing_since)[:3]:
                slot.free()
    assert len({each.result() for each in waiting}) == 3
    assert sum(slot.is_closing for slot in slots) == 3


def test_a_share_makes_room_among_its_own_and_holds_nobody_else_back(limiter):
    share = Share(1)
    outsider, _first = take(limiter, 9, -math.inf), take(limiter, 9, 0, share)
    second = take(limiter, 9, share=share)
    assert limiter.taken == {outsider, second}
    with pytest.raises(SandboxError):
        take(limiter, 9, share=share)
    assert take(limiter, 9) in limiter.taken


def test_one_who_waits_for_its_share_holds_nobody_else_back(limiter):
    share = Share(1)
    first = take(limiter, 9, share=share)
    with ThreadPoolExecutor() as threads:
        second = threads.submit(limiter.acquire, Holder(share=share), 9, bool, lambda: None)
        try:
            wait_until(lambda: share.line)
            outsider = take(limiter, 9)
        finally:
            first.free()
    assert limiter.taken == {outsider, second.result()}


def test_memory_limits_add_up_to_no_more_than_there_is(limiter):
    limiter.memory = 10

    def take_so_much(memory, evictable_from=math.inf):
        rounds = iter([False] * 9)
        holder = Holder(lambda: slot.free() or True, evictable_from)
        slot = limiter.acquire(holder, 9, lambda: next(rounds, True), lambda: None, memory)
        return slot

    busy, *_idle = take_so_much(4), take_so_much(3, 0), take_so_much(3, 0)
    large = take_so_much(6)
    assert limiter.taken == {busy, large}
    with pytest.raises(SandboxError):
        take_so_much(1)
