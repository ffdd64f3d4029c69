import json
import os
import socket
import socketserver
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

import interpreter

NOBODY = 65534
INFO = {
    "NCPU": 2,
    "MemTotal": 1 << 33,
    "DefaultRuntime": "runc",
    "KernelVersion": "6.8",
    "Architecture": "x86_64",
}
SNAP = {"DockerRootDir": "/var/snap/docker/common/var-lib-docker"}
NO_CPU_LIMIT = (
    "NanoCPUs can not be set, as your kernel does not support CPU CFS scheduler "
    "or the cgroup is not mounted"
)


@pytest.fixture
def socket_path(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own paths are too long for a socket
        path = Path(folder, "docker.sock")
        monkeypatch.setenv("DOCKER_HOST", f"unix://{path}")
        yield path


class RefusingEngine(BaseHTTPRequestHandler):
    """It says what it is, and then refuses to make a container."""

    def do_GET(self):
        answers = {"version": {"Os": "linux", "Version": "28.1.1", "ApiVersion": "1.49"}}
        answers |= {"info": self.server.info, "json": {"Id": "an image"}}
        self._answer(200, answers.get(self.path.rpartition("/")[2], []))

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self._answer(400, {"message": NO_CPU_LIMIT})

    def do_DELETE(self):
        self._answer(404, {"message": "No such container"})

    def _answer(self, status, body):
        self.server.asked.append(self.path.rpartition("/")[2].partition("?")[0])
        self.wfile.write(f"HTTP/1.0 {status} \r\n\r\n{json.dumps(body)}".encode())


@pytest.fixture
def refusing(socket_path):
    with socketserver.UnixStreamServer(str(socket_path), RefusingEngine) as server:
        server.info, server.asked = dict(INFO), []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("info", "remedy"),
    [
        (SNAP | {"SecurityOptions": ["name=apparmor"]}, r"the snap.*Install Docker from"),
        ({"CpuCfsQuota": False}, r"cannot limit CPU time, so.*Delegate=cpu"),
        ({"MemoryLimit": False, "PidsLimit": False}, r"memory or processes.*Delegate=cpu"),
    ],
    ids=["snap", "rootless", "no controllers"],
)
def test_an_engine_that_cannot_protect_is_refused_before_any_build(refusing, info, remedy):
    refusing.info |= info
    with pytest.raises(interpreter.SandboxError, match=remedy):
        interpreter.execute("1")
    assert refusing.asked == ["version", "info"]


@pytest.mark.parametrize("info", [{}, SNAP], ids=["rootless", "snap without AppArmor"])
def test_a_cpu_limit_that_is_refused_only_later_gets_the_same_remedy(refusing, info):
    refusing.info |= info
    with pytest.raises(interpreter.SandboxError, match=r"NanoCPUs.*Delegate=cpu"):
        interpreter.execute("1")
    assert refusing.asked.count("create") == 1  # and not again without the limit


def test_docker_missing(socket_path, monkeypatch):
    monkeypatch.setenv("PATH", str(socket_path.parent))
    with pytest.raises(interpreter.SandboxError, match=r"not installed.*Install it from"):
        interpreter.execute("1")


def test_docker_stopped(socket_path, monkeypatch):
    (socket_path.parent / "docker").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(socket_path.parent))
    with pytest.raises(interpreter.SandboxError, match=r"not running at unix://.*Start it"):
        interpreter.execute("1")


def test_docker_not_permitted(socket_path):
    conversation, user = interpreter.Conversation(), os.geteuid()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(socket_path))
        socket_path.chmod(0)
        os.seteuid(user or NOBODY)  # root is permitted everything
        try:
            with pytest.raises(interpreter.SandboxError, match=r"not permitted.*docker group"):
                conversation.execute("1")
        finally:
            os.seteuid(user)


@pytest.mark.parametrize("address", ["carrier://pigeon", "localhost:port"])
def test_a_malformed_docker_host(monkeypatch, address):
    monkeypatch.setenv("DOCKER_HOST", address)
    with pytest.raises(interpreter.SandboxError, match=r"cannot be used.*unset DOCKER_HOST"):
        interpreter.execute("1")


def test_an_unknown_context_does_not_fall_back_to_another_engine(monkeypatch):
    monkeypatch.delenv("DOCKER_HOST", raising=False)
    monkeypatch.setenv("DOCKER_CONTEXT", "no-such-context")
    with pytest.raises(interpreter.SandboxError, match="context does not exist"):
        interpreter.execute("1")


def test_the_model_is_not_kept_busy_for_a_sandbox_that_cannot_be_had(socket_path, ollama):
    with pytest.raises(interpreter.SandboxError):
        interpreter.run("Hi")
    assert not ollama.chats
