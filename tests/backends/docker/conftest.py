import pytest

from interpreter.library.runtime import default_manager
from interpreter.sandbox.backends import sweeping
from interpreter.sandbox.backends.docker.engine import Engine
from tests.backends.conftest import DOCKERS, each_engine
from tests.proxy import Proxy
from tests.support import wait_until

engine = pytest.fixture(scope="package", name="engine", params=DOCKERS)(each_engine)


@pytest.fixture
def socket_path(engine):
    if not (address := Engine().address).startswith("unix://"):
        pytest.skip("this needs the engine's Unix socket")
    return address.removeprefix("unix://")


@pytest.fixture
def proxy(socket_path, containers, monkeypatch):
    """Once it lets go, every container must be removed and every slot freed, unasked."""
    before = default_manager.limiter.taken.copy()
    with Proxy(socket_path) as proxy:
        monkeypatch.setenv("DOCKER_HOST", proxy.address)
        monkeypatch.setitem(sweeping._next_sweeps, proxy.address, float("inf"))
        proxy.slots = lambda: len(default_manager.limiter.taken - before)
        yield proxy
        proxy.resume()
        wait_until(lambda: not proxy.slots())
