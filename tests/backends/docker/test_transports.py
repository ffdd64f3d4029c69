"""The same engine, reached through a Windows named pipe or through `ssh`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import interpreter
from interpreter.sandbox.backends import sweeping
from interpreter.sandbox.backends.docker import ssh
from tests.support import missing, wait_until

# It notes its arguments, and runs the remote command here.
SSH = """#!/bin/sh
echo "$@" > "$0.arguments"
for command; do :; done
exec sh -c "exec $command"
"""
POOLED_CALLS = """
import interpreter
from interpreter.library.runtime import default_manager
for code in ("6 * 7", "len('%s')" % ("x" * 10**5)):
    print(interpreter.execute(code, pool_size=1, max_sandboxes=1, profile="strict").value)
default_manager.empty_pools(seconds=60)
print(len(default_manager.limiter.taken))
"""
FAILING_CALLS = """
import os, interpreter
for ending in ("", "-absent"):
    os.environ["DOCKER_HOST"] += ending
    try:
        interpreter.execute("1")
    except interpreter.SandboxError as error:
        print(error)
"""


def on_windows(program, pipe):
    command = [sys.executable, Path(__file__).with_name("named_pipes.py"), program]
    variables = os.environ | {"DOCKER_HOST": f"npipe://{pipe}"}
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_pooled_sandboxes_give_back_their_slots_over_a_named_pipe(socket_path, containers):
    assert on_windows(POOLED_CALLS, socket_path).split() == ["42", "100000", "0"]


def test_a_named_pipe_that_ends_or_is_missing_is_explained(proxy):
    def drop(data, is_request):
        raise OSError

    proxy.meddle = drop
    ended, absent = on_windows(FAILING_CALLS, proxy.address.removeprefix("unix://")).splitlines()
    assert "broke. Try again" in ended
    assert "Docker is not running at npipe://" in absent


@pytest.fixture
def ssh_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (command := tmp_path / "ssh").touch(mode=0o755)
    return command


@pytest.mark.parametrize("takes_a_socket", [True, False], ids=["as on Unix", "as on Windows"])
def test_an_engine_over_ssh(socket_path, containers, ssh_command, monkeypatch, takes_a_socket):
    shutil.which("docker") or missing("The docker command")
    ssh_command.write_text(SSH)
    monkeypatch.setattr(ssh, "_TAKES_A_SOCKET_AS_STDIN", takes_a_socket)
    monkeypatch.setenv("DOCKER_HOST", address := f"ssh://me@Lab.invalid:2222{socket_path}")
    monkeypatch.setitem(sweeping._next_sweeps, address, float("inf"))
    before, data = set(psutil.Process().children()), os.urandom(2**20)
    done = interpreter.execute(
        "import shutil; shutil.copy('a.bin', 'b.bin')", files={"a.bin": data}
    )
    assert [(file.name, file.data) for file in done.files] == [("b.bin", data)]
    assert "-l me -p 2222 -- Lab.invalid docker" in Path(f"{ssh_command}.arguments").read_text()
    wait_until(lambda: set(psutil.Process().children()) <= before, 20)


def test_a_refused_login_is_told_in_the_words_of_ssh(ssh_command, monkeypatch):
    ssh_command.write_text("#!/bin/sh\necho 'Permission denied (publickey).' >&2\nexit 255\n")
    monkeypatch.setenv("DOCKER_HOST", "ssh://lab.invalid")
    with pytest.raises(interpreter.SandboxError, match=r"denied \(publickey\)\. Check that `ssh`"):
        interpreter.execute("1")


def test_a_missing_ssh_command_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("DOCKER_HOST", "ssh://lab.invalid")
    with pytest.raises(interpreter.SandboxError, match="`ssh` cannot be started"):
        interpreter.execute("1")
