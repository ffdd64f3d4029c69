import io

import pytest

import interpreter
from interpreter.sandbox import image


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
        recipe = f"FROM {image.default_name()}\nUSER root\n{instruction}\n"
        list(
            engine.build(
                fileobj=io.BytesIO(recipe.encode()), tag=name, rm=True, network_mode="none"
            )
        )
        return name

    yield build
    engine.remove_image(name)
