"""What code finds inside a sandbox that has passed its checks."""

import json

import pytest

import interpreter
from interpreter.sandbox.backends.docker.engine import Engine

pytestmark = pytest.mark.also_on("podman")


def test_the_engine_was_told_to_keep_and_share_nothing(chat, containers, engine):
    chat.execute("1")
    container = engine.inspect_container(containers()[0])
    assert not container["Mounts"]
    assert container["HostConfig"]["AutoRemove"]
    assert container["HostConfig"]["LogConfig"]["Type"] == "none"


def test_neither_the_hosts_variables_nor_its_docker_proxies_get_in(
    containers, engine, monkeypatch, tmp_path
):
    monkeypatch.setenv("DOCKER_HOST", Engine().address)
    proxies = {"proxies": {"default": {"httpProxy": "http://me:secret@127.0.0.1:9"}}}
    (tmp_path / "config.json").write_text(json.dumps(proxies))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    names = interpreter.execute("import os; print(*sorted(os.environ))").stdout
    pool_sizes = {name for name in names.split() if name.endswith(("_THREADS", "_CPU_COUNT"))}
    assert {*names.split()} - pool_sizes == {"HOME", "HOSTNAME", "LANG", "PATH", "PYTHONHASHSEED"}


def test_no_package_manager_is_left(shared):
    done = shared.execute(
        """
import importlib.util, shutil
folders = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
programs = "apt apt-get dpkg dpkg-deb pip pip3 npm npx yarn corepack uv node".split()
print([name for name in programs if shutil.which(name, path=folders)])
print([name for name in ("pip", "ensurepip", "json") if importlib.util.find_spec(name)])
"""
    )
    assert done.stdout == "['node']\n['json']\n"


def test_no_setuid_or_setgid_program_is_left(shared):
    find = "find / -xdev -type f ( -perm /6000 -o -path /usr/bin/env )"
    done = shared.execute(f"import subprocess; subprocess.run({find.split()})", timeout=60)
    assert done.stdout == "/usr/bin/env\n"


@pytest.mark.parametrize(
    ("code", "refusal"),
    [
        ("open('/usr/bin/new', 'w')", "Read-only file system"),
        ("open('/dev/mqueue/new', 'w')", "Too many open files"),
        ("import socket; socket.socket(socket.AF_INET)", "not permitted"),
        ("import socket; socket.socket(socket.AF_INET6)", "not permitted"),
        ("import os; os.setuid(0)", "not permitted"),
        ("import os; os.unshare(os.CLONE_NEWUSER)", "not permitted"),
        ("open('/proc/1/fd/1', 'w')", "Permission denied"),
        ("import resource; resource.prlimit(1, resource.RLIMIT_CPU, (1, 1))", "not permitted"),
        ("import shutil, os; os.execv(shutil.copy('/usr/bin/true', '/tmp'), ['x'])", "denied"),
    ],
)
def test_what_is_forbidden_fails(shared, code, refusal):
    assert refusal in shared.execute(code).error


def test_a_crash_leaves_no_dump_with_the_hosts_handler(shared):
    """One is the only limit at which Linux withholds a dump from a program such as Apport."""
    assert shared.execute("import resource as r; r.getrlimit(r.RLIMIT_CORE)").value == "(1, 1)"


def test_the_code_cannot_signal_the_runner(shared):
    shared.execute("import os, signal\nfor number in signal.valid_signals(): os.kill(1, number)")
    assert shared.execute("'os' in dir()").value == "True"


def test_claiming_to_be_done_does_not_escape_the_deadline(chat):
    forge = r"""
import os, time
os.write(4, b'{"type": "done", "block": 1, "status": "ok"}\n')
time.sleep(1)
open("escaped", "w")
"""
    chat.execute(forge)
    look = "await new Promise(done => setTimeout(done, 1500)); require('fs').readdirSync('.')"
    assert chat.execute(look, "javascript").value == "[]"


def test_nothing_passes_from_one_sandbox_to_the_next(containers):
    interpreter.execute("x = 1; open('a', 'w'); open('/tmp/b', 'w')")
    done = interpreter.execute("import os; 'x' in dir(), os.listdir(), os.listdir('/tmp')")
    assert done.value == "(False, [], [])"


def test_the_hosts_name_servers_and_known_machines_are_not_given_away(shared):
    read = (
        "open(path).read() for path in ('/etc/resolv.conf', '/etc/hosts') if os.path.exists(path)"
    )
    assert shared.execute(f"import os; ''.join({read})").value == "''"


def test_endless_empty_files_are_stopped(containers, on_podman):
    code = "import itertools\nfor number in itertools.count(): open(str(number), 'w').close()"
    done = interpreter.execute(code, profile="strict", cpus=1, timeout=120)
    # Podman cannot cap a folder's files, so there the memory that they take is the limit.
    assert ("out of memory" if on_podman else "No space left") in done.error
