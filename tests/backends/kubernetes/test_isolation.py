"""Each check is shown able to fail, in a real pod with one protection weakened."""

import os
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

import interpreter
from interpreter.sandbox.backends.kubernetes import manifest
from interpreter.sandbox.backends.kubernetes.cluster import Cluster
from interpreter.sandbox.client import Client
from tests.backends.engines.private import as_root
from tests.backends.kubernetes.conftest import before_the_runner
from tests.support import container_of, in_the_same_sandbox


def pod(**changes):
    return lambda spec: spec.update(changes)


def container(**changes):
    return lambda spec: spec["containers"][0].update(changes)


def rights(**changes):
    return lambda spec: spec["containers"][0]["securityContext"].update(changes)


def limits(**changes):
    return lambda spec: spec["containers"][0]["resources"]["limits"].update(changes)


def variable(entry):
    return lambda spec: spec["containers"][0]["command"].insert(-4, entry)


def mounted(path, **volume):
    def change(spec):
        spec["volumes"].append({"name": "added", **volume})
        spec["containers"][0]["volumeMounts"].append({"name": "added", "mountPath": path})

    return change


def a_file_at(path):
    def change(spec):
        spec["volumes"][-1]["downwardAPI"]["defaultMode"] = 0o755
        mounts = spec["containers"][0]["volumeMounts"]
        mounts.append(mounts[-1] | {"mountPath": path})

    return change


def work_folder(**volume):
    return lambda spec: spec["volumes"].__setitem__(0, {"name": "work", **volume})


def with_a_sidecar(spec):
    sidecar = {"name": "mesh", "image": spec["containers"][0]["image"], "command": ["sleep", "9"]}
    spec["containers"].append(sidecar)


def with_the_clusters_variables(spec):
    spec["containers"][0]["command"].remove("-i")


def with_one_user_for_the_whole_pod(spec):
    spec["securityContext"]["runAsUser"] = spec["containers"][0]["securityContext"]["runAsUser"]


WITHOUT_KILL = """
import json
profile = json.load(open("/opt/seccomp/profile.json"))
for rule in profile["syscalls"]:
    rule["names"] = [name for name in rule["names"] if name != "kill"]
seccomp.FILTER = "/tmp/filter"
seccomp.compile_profile(profile, seccomp.FILTER)
"""
NO_FILTER = before_the_runner("seccomp.install = lambda: None")
NO_LANDLOCK = before_the_runner("landlock.restrict = lambda **_: None")
NO_LIMITS = before_the_runner("import resource; resource.setrlimit = lambda *_: None")
A_LOG_IN_REACH = container(terminationMessagePath="/dev/termination-log")
WEAKENINGS = [
    ("image", a_file_at("/etc/local-code-interpreter")),
    ("user", rights(runAsUser=0, runAsNonRoot=False)),
    ("group", rights(runAsGroup=0)),
    ("hostname", pod(hostname="laptop")),
    ("work folder", container(workingDir="/tmp")),
    ("PATH", variable("PATH=/work:/usr/bin")),
    ("HOME", variable("HOME=/root")),
    ("environment", with_the_clusters_variables),
    ("interpreters", a_file_at("/usr/local/bin/node")),
    ("other processes", pod(shareProcessNamespace=True)),
    ("capabilities", rights(capabilities={})),
    ("no new privileges", rights(allowPrivilegeEscalation=True)),
    ("seccomp", NO_FILTER),
    ("mounts", pod(automountServiceAccountToken=True)),
    ("mounts", mounted("/etc/hosts", hostPath={"path": "/etc/hosts"})),
    ("host devices", mounted("/dev/disk", hostPath={"path": "/dev/zero"})),
    ("core dumps", NO_LIMITS),
    ("leftover files", a_file_at("/work/earlier.csv")),
    ("root filesystem", rights(readOnlyRootFilesystem=False)),
    ("writable system folders", A_LOG_IN_REACH),
    ("scratch sizes", work_folder(emptyDir={"medium": "Memory"})),
    ("executable scratch", NO_LANDLOCK),
    ("network", pod(hostNetwork=True)),
    ("network sockets", NO_FILTER),
    ("signals", before_the_runner(WITHOUT_KILL)),
    ("memory", limits(memory="3Gi")),
    ("cpus", limits(cpu="3")),
    ("processes", NO_LIMITS),
    ("processes", with_one_user_for_the_whole_pod),
    ("node's log", before_the_runner("os.dup(1)")),
    ("pod", with_a_sidecar),
    ("runtime", pod(runtimeClassName=None)),
    ("scratch space", work_folder(emptyDir={"medium": "Memory"})),
    ("scratch limit", NO_LIMITS),
    ("programs in scratch space", NO_LANDLOCK),
    ("report", before_the_runner("probe.observe = None")),
]
SETTINGS = {
    "runtime": {"runtime": "other"},
    **{name: {"scratch": "1g"} for name in ("scratch space", "scratch limit")},
    "programs in scratch space": {"scratch": "1g"},
}
IN_TESTS_OF_THEIR_OWN = {"host files", "swap"}
slow = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def _a_runtime_class(engine):
    kind = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass"}
    engine.apply(kind | {"metadata": {"name": "other"}, "handler": "other"})


@pytest.fixture
def refusal(containers, engine, lax_namespace, weaken, monkeypatch):
    """Weakens the pod, and returns what the failed checks saw, once sure that nothing ran."""
    sent = []
    monkeypatch.setattr(Client, "run", lambda *arguments: sent.append(arguments))

    def refuse(*changes, **settings):
        weaken(*changes)
        with engine.chosen(lax_namespace), pytest.raises(interpreter.IsolationError) as raised:
            interpreter.execute("print('ran')", timeout=1, **settings)
        assert not sent
        refuse.message = str(raised.value)
        return {
            check.name: check.observed for check in raised.value.isolation.checks if not check.ok
        }

    return refuse


@slow
@pytest.mark.parametrize(("check", "change"), WEAKENINGS, ids=[name for name, _ in WEAKENINGS])
def test_a_weakened_pod_is_refused(refusal, check, change):
    assert check in refusal(change, **SETTINGS.get(check, {}))


def test_a_pod_as_kubernetes_makes_it_by_default_is_refused_with_remedies(refusal):
    usual = pod(automountServiceAccountToken=True), A_LOG_IN_REACH, with_the_clusters_variables
    idle = before_the_runner("seccomp.install = lambda: 0; landlock.restrict = lambda **_: 0")
    seen = refusal(*usual, idle)
    assert "AF_INET" in seen["network sockets"]
    assert "KUBERNETES_PORT" in seen["environment"]
    assert "kubernetes.io/serviceaccount" in seen["mounts"]
    assert seen["writable system folders"] == "/dev/termination-log"
    assert seen["executable scratch"] == "/work, /tmp, /dev/shm"
    assert "Landlock turned on" in refusal.message


@slow
@pytest.mark.parametrize(
    ("skipped", "fault"),
    [("seccomp.install", "outside our filter"), ("processes.shield_runner", "open to the code")],
)
def test_a_session_through_which_the_code_could_escape_is_refused(
    refusal, monkeypatch, skipped, fault
):
    program = f"from sandbox_runner.session import *; {skipped} = lambda: None; hand_over()"
    monkeypatch.setattr(manifest, "SESSION", ("python3", "-c", program))
    assert fault in refusal(NO_LANDLOCK)["other processes"]


@slow
def test_a_shared_host_folder_is_seen(refusal):
    (temp := Path(tempfile.gettempdir())).chmod(0o755)  # where the host puts its sentinel
    assert "host files" in refusal(mounted(str(temp), hostPath={"path": str(temp)}))


@slow
def test_a_pod_that_may_swap_is_refused(refusal, monkeypatch):
    """No field of a pod asks for that, so the limit is lifted on the node."""
    execute = Cluster.execute

    def with_swap(*arguments):
        (runner,) = (p for p in psutil.process_iter(["uids"]) if p.info["uids"].real == 1_999_999)
        groups = dict(line.split(":")[1:] for line in open(f"/proc/{runner.pid}/cgroup"))  # noqa: SIM115
        limit = f"{groups[''].strip()}/memory.swap.max"
        if "memory" in groups:
            limit = f"/memory{groups['memory'].strip()}/memory.memsw.limit_in_bytes"
        subprocess.run(as_root("tee", f"/sys/fs/cgroup{limit}"), input=b"4G", check=True)
        return execute(*arguments)

    monkeypatch.setattr(manifest, "new_user", lambda: 1_999_999)
    monkeypatch.setattr(Cluster, "execute", with_swap)
    assert {*refusal()} == {"swap"}


def test_every_check_has_been_seen_to_fail_and_every_allowance_is_documented(containers):
    proof = interpreter.execute("1", runtime="other", scratch="1g").isolation
    names = {check.name for check in proof.checks}
    assert names | {"report"} == {name for name, _ in WEAKENINGS} | IN_TESTS_OF_THEIR_OWN
    page = (Path(__file__).parents[3] / "docs/security.md").read_text()
    allowed = [check.name for check in proof.checks if check.allowance]
    assert (len(allowed), [name for name in allowed if f"| {name} |" not in page]) == (7, [])


def test_nothing_of_the_users_reaches_the_node_or_the_network(chat, engine):
    host, port = engine.gateway[:-1] + "2", 443  # the cluster's own API, which its pods can reach
    leak = f"""
import contextlib, glob, socket, sys
print("private"); print("private", file=sys.stderr)
opened = []
for path in [*glob.glob("/proc/[0-9]*/fd/[12]"), "/etc/hosts", "{manifest.TERMINATION_LOG}"]:
    with contextlib.suppress(OSError), open(path, "a") as file:
        opened.append(file.write("private") and path)
socket.create_connection(("{host}", {port}))
"""
    done = chat.execute(leak)
    assert ("private" in done.stdout, "PermissionError" in done.error) == (True, True)
    own = "import os; [path for path in opened if f'/{os.getpid()}/' not in path]"
    assert in_the_same_sandbox(chat, own) == "[]"
    name, namespace = container_of(chat), os.environ["INTERPRETER_NAMESPACE"]
    assert engine.kubectl("logs", name, "--namespace", namespace) == ""
    assert "private" not in str(engine.pods()[name])


@slow
def test_one_pods_processes_do_not_count_against_anothers(containers):
    hog = "import threading, time\nwhile True: threading.Thread(target=time.sleep, args=[99], daemon=True).start()"  # noqa: E501
    with interpreter.Conversation(profile="strict") as first:
        assert "can't start new thread" in first.execute(hog).error
        forks = "import multiprocessing as m; sum(m.Pool(20).map(abs, range(5)))"
        assert interpreter.execute(forks, pids=64).value == "10"


@slow
def test_the_code_cannot_end_the_session_by_killing_all_that_it_can(chat):
    if tuple(map(int, os.uname().release.split(".")[:2])) < (6, 12):
        pytest.skip("Landlock confines signals from Linux 6.12 on")
    chat.execute("x = 1")
    before = container_of(chat)
    assert chat.execute("import os, time; os.kill(-1, 9); time.sleep(1); x").value == "1"
    assert container_of(chat) == before


@slow
def test_scratch_space_is_on_the_disk_and_holds_its_limit(containers):
    write = "open('big', 'wb').writelines(bytes(2**20) for _ in range({}))"
    with interpreter.Conversation(profile="strict", scratch="400m", timeout=120) as chat:
        assert chat.execute(write.format(300) + "; import os; os.remove('big')").status == "ok"
        assert chat.execute(write.format(500)).status == "error"
        assert chat.execute("1 + 1").value == "2"
