import os
import tempfile

import docker
import hypothesis
import pytest

import interpreter
from tests.scripted_ollama import ScriptedOllama
from tests.support import free_port, missing

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _none_of_the_users_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("INTERPRETER_")]:
            patch.delenv(name)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
        yield


@pytest.fixture
def ollama(monkeypatch):
    with ScriptedOllama() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.address)
        yield server


@pytest.fixture(scope="session")
def engine(_none_of_the_users_settings):
    try:
        client = docker.from_env()
    except docker.errors.DockerException:
        missing("Docker")
    interpreter.build_image()
    yield client.api
    client.close()


@pytest.fixture
def containers(engine, tmp_path_factory, monkeypatch):
    """Lists the sandboxes that the test made, and fails it if any, or any temp file, is left."""

    def ours():
        found = engine.containers(all=True, filters={"label": "local-code-interpreter=sandbox"})
        return {container["Id"] for container in found}

    temp = tmp_path_factory.mktemp("temp")
    monkeypatch.setattr(tempfile, "tempdir", str(temp))
    before = ours()
    yield lambda: sorted(ours() - before)
    assert not ours() - before
    assert not list(temp.iterdir())


@pytest.fixture
def chat(containers):
    with interpreter.Conversation() as conversation:
        yield conversation
