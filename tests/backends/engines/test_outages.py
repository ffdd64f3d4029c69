"""A private daemon that goes away in mid-run."""

import pytest

import interpreter
from interpreter.library.runtime import default_manager
from tests.support import host_processes, started, wait_until

SPIN = "print('started')\nwhile True: pass"


@pytest.fixture
def daemon(remote_docker, containers):
    yield remote_docker
    if remote_docker.live_restore or remote_docker.process.poll() is not None:
        remote_docker.restart(live_restore=False)
    wait_until(lambda: not any(slot.is_closing for slot in default_manager.limiter.taken.copy()))


@pytest.mark.parametrize(
    ("signal", "live_restore"), [("TERM", False), ("KILL", False), ("TERM", True)]
)
def test_a_restart_costs_the_block_and_nothing_else(
    daemon, containers, engine, signal, live_restore
):
    if live_restore:  # containers then outlast the daemon
        daemon.restart(live_restore=True)
    with interpreter.Conversation(timeout=600) as chat:
        chat.execute("six = 6")
        events = started(chat.stream_execution(SPIN))
        processes = host_processes(engine, containers()[0])
        daemon.stop(signal)
        done = list(events)[-1].execution
        assert (done.status, done.stdout) == ("crashed", "started\n")
        with pytest.raises(interpreter.SandboxError, match="not running"):
            chat.execute("1")
        daemon.start()
        wait_until(lambda: not containers() and not any(each.is_running() for each in processes))
        notice, finished = list(chat.stream_execution("six * 7"))[-2:]
    assert ("sandbox was lost" in notice.text, finished.execution.value) == (True, "42")


def test_a_result_is_not_lost_because_its_sandbox_cannot_be_removed(daemon, containers, caplog):
    with interpreter.Conversation() as chat:
        chat.execute("1")
        daemon.stop("KILL")
    assert "is not confirmed yet" in caplog.text
    daemon.start()
    assert wait_until(lambda: not containers())
