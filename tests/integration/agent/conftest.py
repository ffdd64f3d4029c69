import pytest

import interpreter
from interpreter.testing import ScriptedModel
from tests.backends.engines.private import engine_apart

engine = pytest.fixture(scope="package", name="engine")(engine_apart)


@pytest.fixture(autouse=True)
def _a_scripted_model_and_the_real_engine(ollama, containers):
    pass


@pytest.fixture
def model():
    """For tests in which it plays no part how a reply travels."""
    return ScriptedModel()


@pytest.fixture
def scripted_chat(model):
    with interpreter.Conversation(model=model) as conversation:
        yield conversation
