import pytest


@pytest.fixture
def engine(remote_docker):
    with remote_docker.chosen() as api:
        yield api
