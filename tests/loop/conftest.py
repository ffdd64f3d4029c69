import pytest


@pytest.fixture(autouse=True)
def _a_scripted_model_and_the_real_engine(ollama, containers):
    pass
