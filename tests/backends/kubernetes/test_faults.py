"""What a cluster can do to a pod, and why it may not start one."""

import json
import os
import signal
import subprocess
import sys

import pytest

import interpreter
from interpreter.core.threads import in_the_background
from interpreter.library.runtime import default_manager
from interpreter.sandbox import supervisor
from interpreter.sandbox.backends import sweeping
from interpreter.sandbox.backends.kubernetes import manifest, pipe, pod, sweep
from interpreter.sandbox.owner import HOST_LABEL, OWNER_LABEL
from tests.backends.kubernetes.conftest import before_the_runner
from tests.integration.agent import test_retry as retrying
from tests.support import (
    COMMAND,
    container_of,
    fenced,
    sandbox_of,
    spinning_host,
    started,
    wait_until,
)

SPIN = "print('started')\nwhile True: pass"
slow = pytest.mark.slow


def delete(engine, name, *flags):
    namespace = os.environ["INTERPRETER_NAMESPACE"]
    engine.kubectl("delete", "pod", name, "--namespace", namespace, "--wait=false", *flags)


def force(engine, name):
    delete(engine, name, "--force", "--grace-period=0")


def evict(engine, name):
    path = f"/api/v1/namespaces/{os.environ['INTERPRETER_NAMESPACE']}/pods/{name}/eviction"
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    engine.kubectl("create", "--raw", path, "--filename", "-", given=json.dumps(eviction))


@pytest.mark.parametrize(
    ("end", "cause"),
    [
        (evict, "the cluster evicted its pod"),
        pytest.param(delete, "its pod was deleted", marks=slow),
        pytest.param(force, "its pod was deleted", marks=slow),
    ],
)
def test_a_pod_that_is_taken_away_says_so_and_the_conversation_goes_on(chat, engine, end, cause):
    chat.execute("x = 42; open('kept.txt', 'w').write('a file')")
    events = started(chat.stream_execution(SPIN))
    end(engine, container_of(chat))
    done = list(events)[-1].execution
    assert (done.status, done.stdout) == ("crashed", "started\n")
    assert cause in done.error
    assert chat.execute("x, open('kept.txt').read()").value == "(42, 'a file')"


@slow
def test_a_removal_that_takes_its_usual_time_draws_no_warning(containers, monkeypatch, caplog):
    monkeypatch.setattr(supervisor, "_SECONDS_TO_CONFIRM", 0)
    monkeypatch.setattr(pod.Pod, "seconds_to_go", 120)
    interpreter.execute("1")
    assert (caplog.text, default_manager.limiter.is_stalled) == ("", False)


@slow
def test_a_pod_that_is_deleted_between_blocks_costs_no_block(chat, engine):
    chat.execute("x = 42")
    delete(engine, container_of(chat))
    wait_until(lambda: not sandbox_of(chat).alive)
    assert chat.execute("x").value == "42"


def test_a_pod_that_is_killed_whole_for_its_memory_says_so(containers, weaken):
    """As every pod is under cgroup v2. Here the runner is made the one that Linux picks."""
    picked = "processes.KILLED_FIRST = 0; processes.lower_own_oom_score = lambda: None"
    weaken(before_the_runner(f"{picked}; ballast = b'x' * 140_000_000"))
    with interpreter.Conversation(profile="strict", timeout=120) as chat:
        chat.execute("x = 42")
        done = chat.execute("b'x' * 10**9")
        assert (done.status, "its pod ran out of memory" in done.error) == ("out_of_memory", True)
        assert chat.execute("x").value == "42"


@slow
def test_retry_keeps_no_copy_of_python_where_that_could_not_be_killed_first(
    containers, weaken, ollama, tmp_path
):
    """As on most nodes, which do not let a process lower its OOM score."""
    weaken(before_the_runner("processes.lower_own_oom_score = lambda: None"))
    change = "print(token); token = None; print(sum(map(str.isdigit, os.listdir('/proc'))))"
    with retrying.service(tmp_path) as chats:
        set_up = retrying.run(chat := chats.open("a"), "import os; print(token := os.urandom(8))")
        ollama.say(fenced(change), "Done.")
        first = retrying.ask(chat, "Change it").executions[0].stdout
        assert first == f"{set_up.executions[0].stdout}3\n"  # the runner, its session and Python
        assert retrying.output_of_retry(ollama, chat, change) == first


@slow
def test_a_pod_that_no_node_has_room_for_is_given_up(
    containers, engine, lax_namespace, monkeypatch
):
    monkeypatch.setattr(pod, "_SECONDS_FOR_A_NODE", 1)
    said = r"No node had room .*Insufficient memory.*Add a node, or lower `memory`"
    with engine.chosen(lax_namespace), pytest.raises(interpreter.SandboxError, match=said):
        interpreter.execute("1", memory="1024g")


@slow
def test_stop_ends_the_wait_for_a_node_and_leaves_no_pod(containers, engine, lax_namespace):
    with engine.chosen(lax_namespace), interpreter.Conversation(memory="1024g") as chat:
        running = in_the_background(lambda: chat.execute("1"))
        wait_until(containers)
        chat.cancel()
        assert (running.result(20).status, containers()) == ("cancelled", [])


@slow
def test_an_image_that_cannot_be_pulled_is_named(containers):
    said = r"from the image 127.0.0.1:1/none:1: .*connection refused.*build --registry"
    with pytest.raises(interpreter.SandboxError, match=said):
        interpreter.execute("1", image="127.0.0.1:1/none:1")


@slow
def test_an_image_that_is_not_ours_is_named(containers):
    with pytest.raises(
        interpreter.SandboxError, match=r"lost as it started.*/usr/bin/env.*`image`"
    ):
        interpreter.execute("1", image="local-code-interpreter-pause:1")


@slow
def test_a_full_quota_is_named_and_one_that_has_just_been_freed_is_not(
    containers, engine, monkeypatch
):
    def one_pod(objects):
        objects["ResourceQuota"]["spec"]["hard"]["pods"] = "1"

    with engine.chosen(engine.install(change=one_pod)):
        assert [interpreter.execute("1").value for _ in range(3)] == ["1"] * 3
        with interpreter.Conversation() as first:
            first.execute("1")
            monkeypatch.setattr(pod, "_SECONDS_FOR_A_QUOTA", 1)
            with pytest.raises(interpreter.SandboxError, match=r"exceeded quota.*Raise the Res"):
                interpreter.execute("1")


@slow
@pytest.mark.parametrize(("rule", "resource"), [(0, '"pods"'), (1, '"pods/exec"')])
def test_missing_rights_are_named(containers, engine, rule, resource):
    variables = engine.install(change=lambda objects: objects["Role"]["rules"].pop(rule))
    said = f"cannot \\w+ resource {resource}.*Give that account a Role"
    with engine.chosen(variables), pytest.raises(interpreter.SandboxError, match=said):
        interpreter.execute("1")


def test_a_setting_that_the_cluster_refuses_is_named(containers):
    with pytest.raises(interpreter.SandboxError, match=r'"kata" not found. Unset `runtime`'):
        interpreter.execute("1", runtime="kata")
    with pytest.raises(interpreter.SandboxError, match=r'in the namespace "default". Give that'):
        interpreter.execute("1", namespace="default")


@slow
def test_a_runner_ends_when_the_heartbeat_stops_and_not_before(chat, weaken, monkeypatch):
    weaken(before_the_runner("pod._SECONDS_OF_SILENCE = 2"))
    monkeypatch.setattr(pipe, "_SECONDS_BETWEEN_HEARTBEATS", 0.1)
    assert chat.execute("import time; time.sleep(4); 1").value == "1"
    monkeypatch.setattr(pipe, "_SECONDS_BETWEEN_HEARTBEATS", 600)
    done = chat.execute("while True: pass")
    assert (done.status, "the connection to its pod broke" in done.error) == ("crashed", True)


def test_a_program_that_exits_while_its_pool_fills_leaves_no_pod(containers):
    program = """
import time, interpreter
from interpreter.library.runtime import default_manager
from interpreter.sandbox import manager
manager._SECONDS_TO_EMPTY = 120
interpreter.execute("1", pool_size=2)
while not any(not slot.is_closing for slot in default_manager.limiter.taken.copy()):
    time.sleep(0.01)
time.sleep(0.2)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    assert containers() == []


@slow
def test_a_pod_that_its_host_never_reached_ends_by_itself(containers, engine, backend):
    die = "Cluster.execute = lambda *_: os.kill(os.getpid(), 9)"
    imports = "import os, interpreter; from interpreter.sandbox.backends.kubernetes.pod import *"
    subprocess.run([sys.executable, "-c", f"{imports}; {die}; interpreter.execute('1')"])
    (name,) = containers()
    wait_until(lambda: name not in backend.sandboxes())
    cleaned = subprocess.check_output([*COMMAND, "clean", "--backend", "kubernetes"], text=True)
    assert f"Removed {name}" in cleaned


@slow
def test_a_restarted_server_sweeps_its_own_finished_pods_and_nobody_elses(
    containers, engine, backend, monkeypatch
):
    def left_by(host, meanwhile=lambda: None):
        """As by a process in another pod, which we cannot see."""
        before = set(containers())
        with spinning_host() as process:
            (name,) = set(containers()) - before
            labels = f"{OWNER_LABEL}={'0' * 12}-{'0' * 12}-1-1", f"{HOST_LABEL}={host}"
            namespace = os.environ["INTERPRETER_NAMESPACE"]
            engine.kubectl("label", "pod", name, "--namespace", namespace, "--overwrite", *labels)
            assert name in backend.sweep().kept
            meanwhile()
            process.send_signal(signal.SIGKILL)
        wait_until(lambda: name not in backend.sandboxes())
        return name

    def restart():
        """So soon that the last server's pod is still said to run."""
        monkeypatch.setattr(sweeping, "_next_sweeps", {})
        interpreter.execute("1")

    others = left_by("another")
    left_by(manifest.this_host(), meanwhile=restart)
    wait_until(lambda: containers() == [others])
    assert backend.sweep().kept == [others]
    monkeypatch.setattr(sweep, "_SECONDS_UNTIL_ANYBODYS", 0)
    assert backend.sweep().containers == [others]


@slow
def test_doctor_checks_the_cluster_and_names_the_allowances(containers, ollama):
    ollama.say("Yes.")
    done = subprocess.run([*COMMAND, "doctor"], capture_output=True, text=True)
    assert (done.returncode, "Kubernetes v1." in done.stdout) == (0, True), done.stdout
    assert "- network: A pod has an eth0" in done.stdout
