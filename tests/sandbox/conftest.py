import io

import pytest

import interpreter
from interpreter.sandbox import image


@pytest.fixture(scope="package", params=["local", "remote_docker", "podman"])
def engine(request, local_engine):
    """Every test of this folder runs on each engine."""
    if request.param == "local":
        yield local_engine
    else:
        with request.getfixturevalue(request.param).chosen() as api:
            yield api


@pytest.fixture
def on_podman(engine):
    return "Podman" in str(engine.version()["Components"])


@pytest.fixture(scope="module")
def shared(engine):
    """One strict sandbox for a module's quick cases. It must outlast whatever they do."""
    with interpreter.Conversation(profile="strict") as conversation:
        conversation.execute("pass")
        yield conversation


@pytest.fixture
def derived_image(engine):
    name = "local-code-interpreter-test:derived"

    def build(instruction):
        recipe = io.BytesIO(f"FROM {image.default_name()}\nUSER root\n{instruction}\n".encode())
        log = list(engine.build(fileobj=recipe, tag=name, forcerm=True, network_mode="none"))
        assert b'"error"' not in log[-1]
        return name

    yield build
    engine.remove_image(name)
