import os
import socket
import tempfile
from pathlib import Path

import pytest

import interpreter

NOBODY = 65534


@pytest.fixture
def socket_path(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own paths are too long for a socket
        path = Path(folder, "docker.sock")
        monkeypatch.setenv("DOCKER_HOST", f"unix://{path}")
        yield path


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
