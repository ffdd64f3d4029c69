"""Each check is shown able to fail, in a real container with one protection weakened."""

import json
import tempfile
from pathlib import Path

import pytest

import interpreter
from interpreter.sandbox import docker as docker_sandbox
from interpreter.sandbox import image
from interpreter.sandbox.runner import Runner


def seccomp(change):
    def weaken(options):
        no_new_privileges, profile = options["host_config"]["security_opt"]
        rules = json.loads(profile.removeprefix("seccomp="))
        rules["syscalls"] = change(rules["syscalls"])
        options["host_config"]["security_opt"] = [no_new_privileges, f"seccomp={json.dumps(rules)}"]

    return weaken


def allowing(*names):
    rule = {"names": names, "action": "SCMP_ACT_ALLOW"}
    return seccomp(lambda rules: [*(r for r in rules if not set(r["names"]) & set(names)), rule])


def host(**changes):
    return lambda options: options["host_config"].update(changes)


def container(**changes):
    return lambda options: options.update(changes)


def may_gain_privileges(options):
    # The runtime then sets the user up under the filter, so it needs these calls.
    allowing("capset", "setgroups", "setgid", "setuid", "setresgid", "setresuid")(options)
    options["host_config"]["security_opt"].remove("no-new-privileges")


def bigger_work_folder(options):
    options["host_config"]["tmpfs"]["/work"] += ",size=3g"


WEAKENINGS = [
    ("user", host(group_add=["0"])),
    ("hostname", container(hostname="laptop")),
    ("work folder", container(working_dir="/tmp")),
    ("capabilities", host(cap_drop=[])),
    ("no new privileges", may_gain_privileges),
    ("seccomp", host(security_opt=["no-new-privileges"])),
    ("seccomp", host(security_opt=["no-new-privileges", "seccomp=unconfined"])),
    ("environment", lambda options: options["environment"].update(TOKEN="secret")),
    ("foreign mounts", lambda options: options["host_config"]["tmpfs"].update({"/mnt": ""})),
    ("root filesystem", host(read_only=False)),
    ("writable system folders", host(ulimits=[])),
    ("scratch sizes", bigger_work_folder),
    ("network", host(network_mode="host")),
    ("network sockets", allowing("socket", "socketpair")),
    ("memory", host(mem_limit="3g", memswap_limit="3g")),
    ("swap", host(memswap_limit="3g")),
    ("cpus", host(nano_cpus=None)),
    ("processes", host(pids_limit=None)),
]


@pytest.fixture
def refusal(containers, monkeypatch):
    """Weakens the container, and returns the refusal once it is sure that no code was sent."""
    hardened = docker_sandbox.container_options
    sent = []
    monkeypatch.setattr(Runner, "run", lambda *arguments: sent.append(arguments))

    def refuse(weaken=lambda options: None, **settings):
        def weakened(*arguments):
            options = hardened(*arguments)
            weaken(options)
            return options

        monkeypatch.setattr(docker_sandbox, "container_options", weakened)
        with pytest.raises(interpreter.IsolationError) as raised:
            interpreter.execute("print('ran')", timeout=1, **settings)
        assert not sent
        return str(raised.value)

    return refuse


@pytest.mark.parametrize(("check", "weaken"), WEAKENINGS, ids=[name for name, _ in WEAKENINGS])
def test_a_weakened_container_is_refused(refusal, check, weaken):
    message = refusal(weaken)
    assert f"{check}: expected" in message
    assert "secret" not in message


def test_a_shared_host_folder_is_seen(refusal):
    temp = Path(tempfile.gettempdir())  # the test's own, where the host puts its sentinel
    temp.chmod(0o755)

    def share(options):
        del options["host_config"]["tmpfs"]["/work"]
        options["host_config"]["binds"] = [f"{temp}:{temp}:ro", f"{temp}:/work:ro"]

    message = refusal(share)
    for check in ("foreign mounts", "host files", "leftover files"):
        assert f"{check}: expected" in message


def test_another_releases_image_is_refused(refusal, derived_image):
    stale = derived_image("RUN printf old > /etc/local-code-interpreter")
    assert f"image: expected {image.marker()}, saw old" in refusal(image=stale)


def test_an_unreadable_check_fails(refusal, derived_image):
    unmarked = derived_image("RUN rm /etc/local-code-interpreter")
    assert "saw nothing readable" in refusal(image=unmarked)


def test_an_image_without_the_runner_is_refused(refusal, derived_image):
    broken = derived_image("RUN rm -r /usr/lib/python3/dist-packages/sandbox_runner")
    assert "No module named sandbox_runner" in refusal(image=broken)


def test_a_runner_that_talks_nonsense_is_refused(refusal):
    assert "oversized frame" in refusal(container(entrypoint=["yes"]))


def test_an_engine_warning_is_heeded(refusal):
    warned = host(oom_kill_disable=True, mem_limit=None, memswap_limit=None)
    assert "engine warnings: expected none" in refusal(warned)


def test_every_check_has_been_seen_to_fail(containers):
    checks = {check.name for check in interpreter.execute("1").isolation.checks}
    by_name = {"image", "host files", "leftover files", "engine warnings"}
    assert checks == {name for name, _ in WEAKENINGS} | by_name
