import contextlib
import os
import sys
import tempfile

import hypothesis
import psutil
import pytest

import interpreter
from interpreter.library.runtime import default_manager
from interpreter.sandbox import supervisor
from interpreter.sandbox.backends.docker import config as docker_config
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.owner import OWNER_LABEL, Owner
from tests.backends.engines.private import Podman, RemoteDocker
from tests.backends.kubernetes.cluster import Cluster
from tests.scripted_ollama import ScriptedOllama
from tests.scripted_openai import ScriptedOpenAI
from tests.support import existing_containers, free_port, missing, wait_until

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

# About half of the work. The conftest.py of each gives it a private engine.
_FOLDERS_OF_THE_SECOND_WORKER = "agent", "browser", "code", "data", "notebooks"


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="add the slow tests, and every engine")


def _engine_of(item):
    return item.callspec.params.get("engine") if hasattr(item, "callspec") else None


def _needs_full(item):
    """Unless it is marked otherwise, a test would find the same on any engine."""
    mark = item.get_closest_marker("also_on")
    is_a_repeat = _engine_of(item) not in (None, "local", *(mark.args if mark else ()))
    return is_a_repeat or item.get_closest_marker("slow")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Workers may run at once, as long as they share no engine."""
    if not config.getoption("--full"):
        items[:] = [item for item in items if not _needs_full(item)]
    for item in items:
        is_private = {_engine_of(item), *item.fixturenames} & {"remote_docker", "podman"}
        is_moved = (
            item.path.parent.name in _FOLDERS_OF_THE_SECOND_WORKER and sys.platform == "linux"
        )
        if "kubernetes" in {_engine_of(item), *item.fixturenames}:
            item.add_marker(pytest.mark.xdist_group("cluster"))
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group("apart" if is_private or is_moved else "here"))
    # Last, since a real model is many times slower on cores that it has to share.
    items.sort(key=lambda item: "real_ollama" in item.fixturenames)


@pytest.fixture(scope="session", autouse=True)
def _none_of_the_users_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("INTERPRETER_")]:
            patch.delenv(name)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("INTERPRETER_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        # Most tests count containers, or weaken them. Those of the pool turn it on.
        patch.setenv("INTERPRETER_POOL_SIZE", "0")
        patch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
        yield


@pytest.fixture(scope="session", autouse=True)
def _patient_removals():
    """So that a busy machine does not fail the tests that look for leftover containers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(supervisor, "_SECONDS_TO_CONFIRM", 120)
        patch.setattr(supervisor, "_SECONDS_TO_CONFIRM_IN_A_HURRY", 120)
        yield


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def ollama(monkeypatch):
    with ScriptedOllama() as server:
        monkeypatch.setenv("OLLAMA_HOST", server.address)
        yield server


@pytest.fixture
def server(monkeypatch):
    """An OpenAI-compatible one."""
    with ScriptedOpenAI() as scripted:
        monkeypatch.setenv("INTERPRETER_BASE_URL", scripted.address)
        yield scripted


@pytest.fixture(scope="session")
def local_engine(_none_of_the_users_settings):
    try:
        engine = Engine()
    except interpreter.SandboxError:
        missing("Docker")
    interpreter.build_image()
    yield engine.api
    engine.close()


@pytest.fixture(scope="session")
def engine(local_engine):
    return local_engine


@pytest.fixture(scope="session")
def remote_docker(local_engine):
    with RemoteDocker().serving(local_engine) as private:
        yield private


@pytest.fixture(scope="session")
def podman(local_engine):
    with Podman().serving(local_engine) as private:
        yield private


@pytest.fixture(scope="session")
def kubernetes(local_engine, tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")).serving() as cluster:
        yield cluster


@pytest.fixture
def weaken(monkeypatch):
    """Takes a function that changes the request for each new container."""
    hardened = docker_config.container_config

    def install(change):
        def weakened(*arguments):
            plan = hardened(*arguments)
            change(plan)
            return plan

        monkeypatch.setattr(docker_config, "container_config", weakened)

    return install


def _is_another_programs(labels):
    """The machine's engine may be serving somebody's chat while the tests run."""
    owner = Owner.parse(labels.get(OWNER_LABEL, ""))
    with contextlib.suppress(psutil.Error):
        if owner and owner.pid != os.getpid() and not owner.has_ended():
            return psutil.Process() not in psutil.Process(owner.pid).parents()
    return False


@pytest.fixture
def containers(engine, tmp_path_factory, monkeypatch):
    """Lists the sandboxes that the test made, and fails it if any, or any temp file, is left."""

    def ours():
        if isinstance(engine, Cluster):
            return set(engine.pods())
        found = existing_containers(engine, label="local-code-interpreter=sandbox")
        return {each["Id"] for each in found if not _is_another_programs(each["Labels"])}

    temp = tmp_path_factory.mktemp("temp")
    monkeypatch.setattr(tempfile, "tempdir", str(temp))
    monkeypatch.setenv("TMPDIR", str(temp))
    before = ours()
    yield lambda: sorted(ours() - before)
    if isinstance(engine, Cluster):  # a sweep only asks for a pod's removal
        wait_until(lambda: not ours() - before, seconds=30)
    assert not ours() - before
    assert not list(temp.iterdir())


@pytest.fixture
def chat(containers):
    with interpreter.Conversation() as conversation:
        yield conversation


@pytest.fixture
def pooled(containers, monkeypatch):
    """Turns the pool on, with the limits that warm up soonest."""
    monkeypatch.delenv("INTERPRETER_POOL_SIZE")
    monkeypatch.setenv("INTERPRETER_PROFILE", "strict")
    yield
    default_manager.empty_pools(seconds=120)
