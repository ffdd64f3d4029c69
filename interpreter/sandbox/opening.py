"""Starts a container, and hands it over only if it has proven its isolation."""

from interpreter.core.diagnosis import Check
from interpreter.sandbox import image, temp_folders
from interpreter.sandbox.backends.docker import config, sweep
from interpreter.sandbox.backends.docker.container import Container
from interpreter.sandbox.backends.docker.engine import Engine
from interpreter.sandbox.client import Runner
from interpreter.sandbox.isolation import checks, proof
from interpreter.sandbox.limiter import Seat
from interpreter.sandbox.policy import Policy
from interpreter.sandbox.sandbox import DockerSandbox


def open_sandbox(engine: Engine, image_name: str, policy: Policy, seat: Seat) -> DockerSandbox:
    container, sandbox = None, None
    try:
        plan = config.draw_up(policy, image_name, engine.traits)
        sweep.sweep_now_and_then(engine)
        container = Container(engine.another_connection(), seat)  # it may outlast the caller's
        runner = Runner(container, container.start(plan))
        found = _examine(container, runner, policy)
        isolation = proof.require(found, container.name, engine.traits.runtime_for(policy.runtime))
        sandbox = DockerSandbox(runner, isolation, policy, seat)
        return sandbox
    finally:
        if container is None:
            seat.free()
        elif sandbox is None:
            container.remove()


def _examine(container: Container, runner: Runner, policy: Policy) -> list[Check]:
    with temp_folders.private_folder() as sentinel:
        report = runner.probe(sentinel)
    if isinstance(report, str):
        return [checks.check("report", "one from the runner", lambda: f"that {report}")]
    found = [*checks.judge(report, policy, image.marker()), checks.heed(container.warnings)]
    if policy.runtime:
        found.append(checks.check("runtime", policy.runtime, container.runtime))
    return found
