"""When the pool fills, what it holds, and when it empties."""

import io
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import interpreter
from interpreter.library.runtime import default_manager
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker import sweep
from interpreter.sandbox.client import Client
from tests.scripted_ollama import Reply
from tests.support import (
    container_of,
    existing_containers,
    host,
    host_processes,
    ready_spares,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("pooled")

# Several of the pool's rounds, in which something must not happen.
A_WHILE = 1


def used(**settings):
    with interpreter.Conversation(**settings) as chat:
        assert chat.execute("1").value == "1"
        return container_of(chat)


def test_it_starts_on_first_use_and_not_at_all_with_a_size_of_0(containers):
    interpreter.Conversation().close()
    used(pool_size=0)
    assert (default_manager.pools, containers()) == ([], [])
    used(pool_size=3)
    assert len(ready_spares(pool_size=3)) == 3
    time.sleep(A_WHILE)
    wait_until(lambda: len(containers()) == 3)


def test_a_spare_goes_only_to_a_caller_with_its_limits_but_any_time_limit():
    spares = ready_spares()
    assert used(memory="200m") not in spares
    with interpreter.Conversation(timeout=0.3) as chat:
        assert "limit of 0.3 s" in chat.execute("while True: pass").error
        assert container_of(chat) in spares


def test_only_a_few_kinds_are_kept():
    for pids in (40, 41, 42, 43):
        used(pids=pids)
    assert sorted(each.policy.pids for each in default_manager.pools) == [41, 42, 43]


def test_threads_never_get_the_same_spare():
    spares = ready_spares(pool_size=3)
    with ThreadPoolExecutor(5) as callers:
        names = list(callers.map(lambda _: used(pool_size=3), range(5)))
    assert len(set(names)) == 5
    assert spares < set(names)


def test_dead_spares_are_replaced_unasked_and_one_that_hangs_is_passed_over(engine):
    dead = ready_spares()
    for name in dead:
        engine.kill(name)
    wait_until(lambda: not ready_spares() & dead)
    hung = ready_spares()
    for name in hung:
        engine.pause(name)
    assert used() not in hung


def test_a_spare_whose_kernels_were_killed_starts_new_ones(engine):
    (spare,) = ready_spares(pool_size=1)
    kernels = host_processes(engine, spare)[1:]
    assert len(kernels) == 2
    everything_else = ["sh", "-c", "kill -9 -1"]
    engine.exec_start(engine.exec_create(spare, everything_else))
    wait_until(lambda: all(kernel.status() == "zombie" for kernel in kernels))
    assert used(pool_size=1) == spare


def test_ctrl_c_as_a_spare_is_handed_out_leaves_nothing(monkeypatch, engine):
    def interrupted(*_):
        raise KeyboardInterrupt

    (spare,) = ready_spares(pool_size=1)
    monkeypatch.setattr(Client, "ping", interrupted)
    with pytest.raises(KeyboardInterrupt):
        used(pool_size=1)
    wait_until(lambda: not existing_containers(engine, name=spare))


def test_it_empties_when_idle_and_starts_again(containers):
    used(idle_timeout=600)
    ready_spares()
    used(idle_timeout=0.1)
    wait_until(lambda: not containers() and not default_manager.pools)
    wait_until(lambda: "sandbox-pool" not in [thread.name for thread in threading.enumerate()])
    assert len(ready_spares()) == 2


def test_it_does_not_refill_while_the_model_writes(ollama):
    ready_spares()
    ollama.say(Reply("Hello there.", pause_after="Hello"))
    with interpreter.Conversation() as chat:
        events = chat.stream("Hi")
        next(event for event in events if event.type == "text")
        (ours,) = default_manager.pools
        time.sleep(A_WHILE)  # for a step that began before the model did
        used(), used()
        time.sleep(A_WHILE)
        assert not ours.spares
        ollama.resume.set()
        list(events)
        assert len(ready_spares()) == 2


def test_a_container_that_fails_its_proof_never_becomes_a_spare(weaken, containers):
    weaken(host(ReadonlyRootfs=False))
    with pytest.raises(interpreter.IsolationError):
        used()
    (ours,) = default_manager.pools
    wait_until(lambda: ours.spares or ours.closed.is_set())
    assert (ours.spares, containers()) == ([], [])


def test_spares_of_an_image_that_was_built_again_are_replaced(engine):
    name, built = "local-code-interpreter-test:rebuilt", []
    try:
        for text in ("old", "new"):
            recipe = f"FROM {image.default_name()}\nUSER root\nRUN echo {text} > /opt/text\n"
            context = io.BytesIO(recipe.encode())
            list(engine.build(fileobj=context, tag=name, forcerm=True, network_mode="none"))
            built.append(engine.inspect_image(name)["Id"])
            if text == "old":
                old = ready_spares(image=name)
        wait_until(lambda: not ready_spares(image=name) & old)
        assert interpreter.execute("open('/opt/text').read()", image=name).value == "'new\\n'"
    finally:
        default_manager.empty_pools(seconds=120)
        for each in built:
            engine.remove_image(each)


def test_a_call_returns_without_waiting_for_the_removal(monkeypatch, containers):
    remove, may_remove = sweep.remove_container, threading.Event()

    def slow_removal(*arguments):
        assert threading.current_thread() is not threading.main_thread()
        may_remove.wait(120)
        remove(*arguments)

    monkeypatch.setattr(sweep, "remove_container", slow_removal)
    try:
        assert interpreter.execute("1").value == "1"
    finally:
        may_remove.set()


PRELUDE = """
import os, sys, interpreter
from interpreter.library.runtime import default_manager
from tests.support import container_of, ready_spares, wait_until
pools = lambda: default_manager.pools
"""
FORK = """
spares = ready_spares()
if os.fork() == 0:
    with interpreter.Conversation() as chat:
        assert chat.execute("1").value == "1" and container_of(chat) not in spares
    assert not ready_spares() & spares
    sys.exit()
assert os.wait()[1] == 0 and ready_spares() == spares
with interpreter.Conversation() as chat:
    assert chat.execute("1").value == "1" and container_of(chat) in spares
"""
ONE_LINE = """
import logging
from interpreter.sandbox.backends.docker import engine
engine._traits[ours.address] = (ours := engine.Engine()).traits._replace(cpus=64)
started = []
logging.getLogger("interpreter.isolation").addFilter(started.append)
logging.getLogger("interpreter.isolation").setLevel("INFO")
interpreter.execute("import time; time.sleep(0.6)")
default_manager.empty_pools()
assert len(started) == 1, started
"""
EXITS = {
    "after one line": ONE_LINE,
    "with a full pool": "ready_spares()",
    "as a spare starts": "interpreter.execute('1'); wait_until(lambda: pools()[0].spares)",
    "after a fork": FORK,
}


def script(program):
    command = [sys.executable, "-W", "ignore", "-c", f"{PRELUDE}{program}"]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("when", EXITS)
def test_exit_is_quiet_and_leaves_nothing(containers, when):
    process = script(EXITS[when])
    assert (process.returncode, process.stderr) == (0, "")
    wait_until(lambda: not containers())


def test_the_spares_end_when_their_process_is_killed(containers):
    assert script("ready_spares()\nos.kill(os.getpid(), 9)").returncode == -9
    wait_until(lambda: not containers())
