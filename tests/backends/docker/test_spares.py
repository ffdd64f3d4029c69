"""What of the pool depends on the engine. The rest is in tests/integration/pool."""

import pytest

import interpreter
from tests.support import container_of, ready_spares, wait_until


@pytest.mark.also_on("podman", "remote_docker")
def test_a_spare_is_proven_used_once_and_removed_and_a_dead_one_is_passed_over(
    pooled, containers, engine
):
    dead, living = ready_spares()
    engine.kill(dead)
    with interpreter.Conversation() as chat:
        done = chat.execute("6 * 7")
        assert (done.value, container_of(chat)) == ("42", living)
    assert done.isolation == interpreter.execute("0", pool_size=0).isolation
    assert len(ready_spares() - {dead, living}) == 2
    wait_until(lambda: len(containers()) == 2)
