"""Each check is shown able to fail, in a real container with one protection weakened."""

import json
import logging
import pickle
import socket
import tempfile
from pathlib import Path

import pytest

import interpreter
from interpreter.sandbox import image
from interpreter.sandbox.backends.docker import config
from interpreter.sandbox.client import Client
from tests.support import ROOT, host


def container(**changes):
    return lambda plan: plan.update(changes)


def variable(name, value):
    def change(plan):
        plan["Env"] = [entry for entry in plan["Env"] if not entry.startswith(f"{name}=")]
        plan["Env"].append(f"{name}={value}")

    return change


def tmpfs(folder, change):
    def changed(plan):
        mounts = plan["HostConfig"]["Tmpfs"]
        mounts[folder] = change(mounts.get(folder, ""))

    return changed


def may_gain_privileges(plan):
    plan["HostConfig"]["SecurityOpt"].remove("no-new-privileges")


def on_the_hosts_network(plan):
    plan["NetworkDisabled"], plan["HostConfig"]["NetworkMode"] = False, "host"


DEVICE = {"PathOnHost": "/dev/zero", "PathInContainer": "/dev/disk", "CgroupPermissions": "r"}
WEAKENINGS = [
    ("user", container(User="0:10001")),
    ("group", container(User="10001:0")),
    ("group", host(GroupAdd=["0"])),
    ("hostname", container(Hostname="laptop")),
    ("work folder", container(WorkingDir="/tmp")),
    ("PATH", variable("PATH", "/work:/usr/bin")),
    ("HOME", variable("HOME", "/root")),
    ("environment", variable("TOKEN", "secret")),
    ("capabilities", host(CapDrop=[])),
    ("seccomp", host(SecurityOpt=["no-new-privileges"])),
    ("seccomp", host(SecurityOpt=["no-new-privileges", "seccomp=unconfined"])),
    ("other processes", host(PidMode="host")),
    ("mounts", tmpfs("/mnt", lambda _: "size=1m")),
    ("host devices", host(Devices=[DEVICE])),
    ("root filesystem", host(ReadonlyRootfs=False)),
    ("scratch sizes", host(ShmSize=2**30)),
    ("executable scratch", tmpfs("/work", lambda options: options.replace("noexec", "exec"))),
    ("network", on_the_hosts_network),
    ("memory", host(Memory=3 * 2**30, MemorySwap=3 * 2**30)),
    ("swap", host(MemorySwap=3 * 2**30)),
    ("cpus", host(NanoCpus=0)),
    ("processes", host(PidsLimit=0)),
]
pytestmark = pytest.mark.also_on("podman")
shows_failing = pytest.mark.shows_failing


@pytest.fixture
def refusal(containers, weaken, monkeypatch, request):
    """Weakens the container, and returns what the failed checks saw, once sure that nothing ran."""
    sent, seen = [], set()
    monkeypatch.setattr(Client, "run", lambda *arguments: sent.append(arguments))

    def refuse(change=lambda plan: None, **settings):
        weaken(change)
        with pytest.raises(interpreter.IsolationError) as raised:
            interpreter.execute("print('ran')", timeout=1, **settings)
        assert not sent
        message, failed = str(raised.value), [c for c in raised.value.isolation.checks if not c.ok]
        assert all(f"{c.name}: expected {c.expected}, saw {c.observed}" in message for c in failed)
        assert "secret" not in message
        seen.update(check.name for check in failed)
        return {check.name: check.observed for check in failed}

    yield refuse
    # A mark must be true. The test of many weakenings checks its own, one at a time.
    if (
        mark := request.node.get_closest_marker("shows_failing")
    ) and "check" not in request.fixturenames:
        assert set(mark.args) <= seen or not seen


@pytest.fixture
def allow(monkeypatch, tmp_path):
    """Adds system calls to the seccomp profile."""

    def add(*names, action="SCMP_ACT_ALLOW"):
        profile = json.loads((ROOT / "seccomp/profile.json").read_text())
        rules = [rule | {"names": [*{*rule["names"]} - {*names}]} for rule in profile["syscalls"]]
        rules.append({"names": names, "action": action})
        profile["syscalls"] = [rule for rule in rules if rule["names"]]
        (tmp_path / "profile.json").write_text(json.dumps(profile))
        monkeypatch.setattr(config, "asset", lambda _: tmp_path / "profile.json")

    return add


@shows_failing(*(name for name, _ in WEAKENINGS))
@pytest.mark.parametrize(("check", "change"), WEAKENINGS, ids=[name for name, _ in WEAKENINGS])
def test_a_weakened_container_is_refused(refusal, check, change):
    assert check in refusal(change)


@shows_failing("no new privileges")
def test_a_container_that_may_gain_privileges_is_refused(refusal, allow):
    # The runtime then sets the user up under the filter, so it needs these calls.
    allow("capget", "capset", "prctl", "setgroups", "setgid", "setuid", "setresgid", "setresuid")
    assert refusal(may_gain_privileges) == {"no new privileges": "off"}


@shows_failing("network sockets")
def test_a_container_that_can_make_internet_sockets_is_refused(refusal, allow):
    allow("socket", "socketpair")
    assert "AF_INET" in refusal()["network sockets"]


@shows_failing("signals")
def test_a_runner_that_could_not_stop_the_code_is_refused(refusal, allow):
    allow("kill", action="SCMP_ACT_ERRNO")
    assert refusal() == {"signals": "refused"}


@shows_failing("core dumps")
def test_a_container_that_would_dump_its_memory_is_refused(refusal, allow):
    allow("prlimit64", action="SCMP_ACT_ERRNO")

    def dump(plan):
        plan["HostConfig"].setdefault("Ulimits", []).append({"Name": "core", "Soft": 0, "Hard": 9})

    assert refusal(dump)["core dumps"] == "on"


def test_uncovered_parts_of_proc_and_sys_are_seen(refusal, on_podman):
    def uncover(plan):
        if on_podman:
            plan["HostConfig"]["SecurityOpt"].append("unmask=/proc/keys")
        plan["HostConfig"]["MaskedPaths"] = []

    assert "none at /proc/keys" in refusal(uncover)["mounts"]


def test_a_host_file_is_seen_in_the_place_of_the_engines_own(refusal, tmp_path):
    (tmp_path / "hosts").write_text("127.0.0.1 intranet")
    assert refusal(host(Binds=[f"{tmp_path}/hosts:/etc/hosts:ro"])) == {"mounts": "also /etc/hosts"}


def test_a_memory_limit_that_would_only_freeze_the_sandbox_is_refused(refusal, engine):
    if engine.info()["CgroupVersion"] != "1":
        pytest.skip("only cgroup v1 can turn the OOM killer off")
    assert refusal(host(OomKillDisable=True)) == {"memory": "2048 MiB, with the OOM killer off"}


@shows_failing("writable system folders")
def test_a_canary_write_finds_a_writable_system_folder(refusal, derived_image):
    seen = refusal(host(ReadonlyRootfs=False), image=derived_image("RUN chmod 777 /usr/bin"))
    assert seen["writable system folders"] == "/usr/bin"


@shows_failing("host files", "leftover files")
def test_a_shared_host_folder_is_seen(refusal):
    temp = Path(tempfile.gettempdir())  # the test's own, where the host puts its sentinel
    temp.chmod(0o755)

    def share(plan):
        del plan["HostConfig"]["Tmpfs"]["/work"]
        plan["HostConfig"]["Binds"] = [f"{temp}:{temp}:ro", f"{temp}:/work:ro"]

    assert {"mounts", "host files", "leftover files"} <= set(refusal(share))


@pytest.mark.parametrize("place", ["/tmp/docker.sock", "/tmp/ssh-agent", "/etc/hosts"])
def test_a_host_socket_is_seen_even_in_the_place_of_an_allowed_file(refusal, place):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as ours:
        ours.bind(f"{folder}/socket")
        assert f"also {place}" in refusal(host(Binds=[f"{folder}/socket:{place}:ro"]))["mounts"]


def test_a_cache_that_the_image_asks_for_is_seen(refusal, derived_image):
    assert refusal(image=derived_image("VOLUME /cache")) == {"mounts": "also /cache"}


@shows_failing("interpreters")
def test_an_interpreter_from_the_host_is_seen(refusal, tmp_path):
    (tmp_path / "node").touch(mode=0o755)
    tmp_path.chmod(0o755)
    seen = refusal(host(Binds=[f"{tmp_path}:/usr/local/bin:ro"]))
    assert seen["interpreters"] == "node in the mount /usr/local/bin"


def test_an_image_without_an_interpreter_is_refused(refusal, derived_image):
    assert refusal(image=derived_image("RUN rm /usr/bin/node")) == {"interpreters": "no node"}


@shows_failing("image")
def test_another_releases_image_is_refused(refusal, derived_image):
    stale = derived_image("RUN printf old > /etc/local-code-interpreter")
    assert refusal(image=stale) == {"image": "old"}


def test_an_unreadable_check_fails(refusal, derived_image):
    unmarked = derived_image("RUN rm /etc/local-code-interpreter")
    assert refusal(image=unmarked) == {"image": "nothing readable"}


def test_an_image_without_the_runner_is_refused(refusal, derived_image):
    broken = derived_image("RUN rm -r /usr/lib/python3/dist-packages/sandbox_runner")
    assert "No module named sandbox_runner" in refusal(image=broken)["report"]


def test_a_runner_that_talks_nonsense_is_refused(refusal):
    assert "oversized frame" in refusal(container(Entrypoint=["yes"]))["report"]


@shows_failing("runtime")
def test_a_runtime_that_the_engine_passes_over_is_seen(refusal):
    assert refusal(host(Runtime=None), runtime="safer") == {"runtime": "runc"}


@shows_failing("engine warnings")
def test_an_engine_warning_is_heeded(refusal, on_podman):
    if on_podman:
        pytest.skip("Podman's Docker API gives no warnings")
    assert "engine warnings" in refusal(host(OomKillDisable=True, Memory=0, MemorySwap=0))


@shows_failing("scratch space")
def test_a_host_folder_in_place_of_scratch_space_is_refused(refusal, tmp_path):
    tmp_path.chmod(0o777)

    def share(plan):
        plan["Volumes"], plan["HostConfig"]["Binds"] = {}, [f"{tmp_path}:/work"]

    assert {*refusal(share, scratch="1g")} == {"mounts", "scratch space"}


@shows_failing("scratch limit", "programs in scratch space")
def test_scratch_space_that_the_runner_cannot_guard_is_refused(refusal, allow):
    allow("landlock_restrict_self", "prlimit64", action="SCMP_ACT_ERRNO")
    seen = refusal(scratch="1g")
    assert seen["scratch limit"] == "1024 MiB, but no limit for one file"
    assert seen["programs in scratch space"] == "run"


def test_every_check_has_been_seen_to_fail(containers):
    proof = interpreter.execute("1", runtime="runc", scratch="1g").isolation
    assert proof.ok
    assert proof.checks[0].observed == image.marker()
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    marks = [mark for test in tests for mark in getattr(test, "pytestmark", [])]
    shown = {name for mark in marks if mark.name == "shows_failing" for name in mark.args}
    assert {check.name for check in proof.checks} == shown


def test_a_refusal_names_its_remedy_and_can_cross_a_process_boundary(containers, weaken):
    weaken(host(PidsLimit=100))
    said = r"\(processes: expected 128, saw 100\)\. Turn on the kernel's cpu, memory and pids"
    with pytest.raises(interpreter.IsolationError, match=said) as raised:
        interpreter.execute("1")
    assert pickle.loads(pickle.dumps(raised.value)).isolation == raised.value.isolation


def test_each_container_has_one_log_record_without_the_users_code_or_data(chat, caplog):
    with caplog.at_level(logging.DEBUG, "interpreter"):
        done = chat.execute("print('private' + 'data')")
        chat.execute("console.log('private')", "javascript")
    [record] = [each for each in caplog.records if each.name == "interpreter.isolation"]
    assert interpreter.Isolation.model_validate_json(json.dumps(record.isolation)) == done.isolation
    assert record.container in record.getMessage()
    telling = {each.levelname for each in caplog.records if "private" in str(vars(each))}
    assert telling == {"DEBUG"}


@pytest.mark.parametrize("change", [host(CapDrop=[]), container(Entrypoint=["true"])])
def test_a_refused_container_has_one_log_record_too(refusal, caplog, change):
    with caplog.at_level(logging.INFO, "interpreter.isolation"):
        refusal(change)
    assert [record.isolation["ok"] for record in caplog.records] == [False]
