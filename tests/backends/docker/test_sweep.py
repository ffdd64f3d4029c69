import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import docker
import pytest

import interpreter
from interpreter.sandbox import image
from interpreter.sandbox.backends import sweeping
from interpreter.sandbox.backends.docker import sweep
from interpreter.sandbox.owner import OWNER_LABEL, PREFIX, this_process
from tests.support import (
    COMMAND,
    existing_containers,
    free_port,
    host_processes,
    spinning_host,
    wait_until,
)

DIE_WHILE_OPENING = """
import os, sys, docker, interpreter
from interpreter.sandbox import client
from interpreter.sandbox.backends import sweeping
from interpreter.sandbox.backends.docker import sweep
sweeping.now_and_then = lambda *_: None
die = lambda *_, **__: os.kill(os.getpid(), 9)
setattr(docker.APIClient if sys.argv[1] == "attach_socket" else client.Client, sys.argv[1], die)
interpreter.execute("1")
"""
DEAD = this_process()._replace(started=1)  # an earlier process that had our id


@pytest.fixture(autouse=True)
def _no_sweep_of_its_own_accord(monkeypatch, engine):
    monkeypatch.setitem(sweeping._next_sweeps, sweep.Engine().address, float("inf"))


@pytest.fixture
def orphans(containers):
    """What processes leave if they are killed before the start, and during the proof."""
    subprocess.run([sys.executable, "-c", DIE_WHILE_OPENING, "probe"])
    wait_until(lambda: not containers())
    subprocess.run([sys.executable, "-c", DIE_WHILE_OPENING, "attach_socket"])

    def left():
        return len(containers()), len(os.listdir(tempfile.gettempdir()))

    assert left() == (1, 1)
    return left


@pytest.fixture
def make(containers, engine):
    """Makes a container that is like one of ours."""
    names = []

    def create(owner, name=f"{PREFIX}test", label="sandbox"):
        labels = {"local-code-interpreter": label, OWNER_LABEL: str(owner)}
        engine.create_container(image.default_name(), name=name, labels=labels)
        names.append(name)
        return name

    yield create
    for name in names:
        sweep.remove_container(sweep.Engine(), name)


@pytest.mark.also_on("podman")
def test_clean_removes_what_killed_processes_left(orphans):
    done = subprocess.run([*COMMAND, "clean"], capture_output=True, text=True, check=True)
    assert (done.stdout.count("Removed "), orphans()) == (2, (0, 0))
    again = json.loads(subprocess.check_output([*COMMAND, "clean", "--json"]))
    assert (again["containers"], again["folders"]) == ([], [])


def test_folders_are_removed_even_while_the_engine_is_down(orphans, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{free_port()}")
        with pytest.raises(interpreter.SandboxError, match="not running"):
            interpreter.clean()
    assert orphans() == (1, 0)
    interpreter.clean()


def test_the_first_sandbox_of_a_process_sets_off_a_sweep(orphans, monkeypatch):
    monkeypatch.setattr(sweeping, "_next_sweeps", {})
    interpreter.execute("1")
    assert wait_until(lambda: orphans() == (0, 0))


@pytest.mark.also_on("podman")
def test_a_running_container_whose_runner_hung_and_whose_host_died_is_removed(containers, engine):
    with spinning_host() as process:
        processes = host_processes(engine, containers()[0])
        engine.kill(containers()[0], "SIGSTOP")
        process.kill()
    assert len(interpreter.clean().containers) == 1
    assert not containers()
    wait_until(lambda: not any(each.is_running() for each in processes))


def test_sandboxes_in_use_here_and_in_another_process_are_kept(chat, containers):
    chat.execute("kept = 1")
    with spinning_host() as process:
        cleanup = interpreter.clean()
        assert (cleanup.containers, len(containers()), process.poll()) == ([], 2, None)
        assert len(cleanup.kept) >= 2
        process.terminate()
    assert chat.execute("kept").value == "1"
    wait_until(lambda: len(containers()) == 1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells when a process started")
@pytest.mark.parametrize(
    ("like", "removed"),
    [
        ({"owner": DEAD}, True),
        ({"owner": this_process()._replace(boot="0" * 12)}, True),
        ({"owner": this_process()}, False),
        ({"owner": DEAD._replace(place="0" * 12)}, False),
        ({"owner": "nobody"}, False),
        ({"owner": DEAD, "name": "my-own-container"}, False),
        ({"owner": DEAD, "label": "image"}, False),
    ],
    ids=["dead", "last boot", "alive", "elsewhere", "unmarked", "renamed", "not a sandbox"],
)
def test_only_our_own_orphans_are_removed(make, engine, like, removed):
    name = make(**like)
    assert (name in interpreter.clean().containers) == removed
    assert bool(existing_containers(engine, name=name)) != removed


def test_what_a_clone_of_this_machine_is_running_is_kept(chat, containers, weaken):
    clone = DEAD._replace(boot="0" * 12)
    weaken(lambda plan: plan["Labels"].update({OWNER_LABEL: str(clone)}))
    chat.execute("kept = 1")
    assert interpreter.clean().containers == []
    assert chat.execute("kept").value == "1"


def test_only_our_own_orphaned_folders_are_removed(engine, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    orphan, *others = (
        f"{PREFIX}{DEAD._replace(boot='0' * 12)}-a",
        f"{PREFIX}{this_process()}-a",
        f"{PREFIX}{DEAD._replace(place='0' * 12)}-a",
        f"{PREFIX}main",
        "thesis",
    )
    for name in (orphan, *others):
        Path(tmp_path, name).mkdir()
        Path(tmp_path, name, "file").touch()
    Path(tmp_path, f"{orphan}link").symlink_to("thesis")
    Path(tmp_path, orphan, "link").symlink_to("../thesis")
    assert interpreter.clean().folders == [str(tmp_path / orphan)]
    assert {path.parent.name for path in tmp_path.glob("*/file")} == {*others, f"{orphan}link"}


def test_a_row_that_outlived_its_container_is_neither_removed_nor_kept(make, monkeypatch):
    """The row is added, since Docker leaves one only by chance, when it starts after a crash."""
    name, list_rows = make(DEAD), docker.APIClient.containers

    def with_a_stale_row(api, **query):
        rows = list_rows(api, **query)
        return [*rows, rows[0] | {"Id": "0" * 64, "Names": [], "State": "dead"}]

    with monkeypatch.context() as patch:
        patch.setattr(docker.APIClient, "containers", with_a_stale_row)
        cleanup = interpreter.clean()
    assert cleanup.containers == [name]
    assert "0" * 64 not in cleanup.kept


@pytest.mark.parametrize("failures", [1, 100])
def test_a_listing_that_trips_over_an_ending_container_is_asked_for_again(
    make, monkeypatch, failures
):
    name, list_rows = make(DEAD), docker.APIClient.containers
    faults = [docker.errors.APIError("", explanation="read: no such process")] * failures

    def tripping(api, **query):
        if faults:
            raise faults.pop()
        return list_rows(api, **query)

    with monkeypatch.context() as patch:
        patch.setattr(docker.APIClient, "containers", tripping)
        if failures == 1:
            assert interpreter.clean().containers == [name]
        else:
            with pytest.raises(interpreter.SandboxError, match=r"could not list.*no such process"):
                interpreter.clean()
