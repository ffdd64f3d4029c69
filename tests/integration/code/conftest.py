"""What code can do and hand back, which does not depend on the engine."""

import pytest

import interpreter
from tests.backends.engines.private import engine_apart

engine = pytest.fixture(scope="package", name="engine")(engine_apart)


@pytest.fixture(scope="module")
def shared(engine):
    with interpreter.Conversation(profile="strict", cpus=1, timeout=60) as conversation:
        yield conversation
