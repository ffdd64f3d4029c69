import io

import pytest

import interpreter
from interpreter.library.runtime import Runtime
from interpreter.sandbox import image

DOCKERS = ["local", "remote_docker", "podman"]


def each_engine(request, local_engine):
    """A test runs on the private engines too if it is marked `also_on` them, or with --full."""
    if request.param == "local":
        yield local_engine
    else:
        with request.getfixturevalue(request.param).chosen() as api:
            yield api


engine = pytest.fixture(scope="package", name="engine", params=[*DOCKERS, "kubernetes"])(
    each_engine
)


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


@pytest.fixture
def backend(engine):
    """The tests in this folder, but not those below it, know a back end only through this."""
    return Runtime.from_keywords({}).provider().backend


@pytest.fixture
def sandboxes(backend, containers):
    """Lists the names of the sandboxes that the test has started. None may be left at its end."""
    before = set(backend.sandboxes())
    return lambda: sorted(set(backend.sandboxes()) - before)
