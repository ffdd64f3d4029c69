"""Starts a container, and hands it over only if it has proven its isolation."""

from interpreter.results import Check
from interpreter.sandbox import blueprint, image, isolation, sweep, temp, verdict
from interpreter.sandbox.container import Container
from interpreter.sandbox.docker import DockerSandbox
from interpreter.sandbox.engine import Engine
from interpreter.sandbox.policy import Policy
from interpreter.sandbox.runner import Runner
from interpreter.sandbox.seats import Seat


def open_sandbox(engine: Engine, image_name: str, policy: Policy, seat: Seat) -> DockerSandbox:
    container, sandbox = None, None
    try:
        plan = blueprint.draw_up(policy, image_name, engine.traits)
        sweep.sweep_now_and_then(engine)
        container = Container(engine.another_connection(), seat)  # it may outlast the caller's
        runner = Runner(container, container.start(plan))
        checks = _examine(container, runner, policy)
        proof = verdict.require(checks, container.name, engine.traits.runtime_for(policy.runtime))
        sandbox = DockerSandbox(runner, proof, policy, seat)
        return sandbox
    finally:
        if container is None:
            seat.free()
        elif sandbox is None:
            container.remove()


def _examine(container: Container, runner: Runner, policy: Policy) -> list[Check]:
    with temp.private_folder() as sentinel:
        report = runner.probe(sentinel)
    if isinstance(report, str):
        return [isolation.check("report", "one from the runner", lambda: f"that {report}")]
    checks = [*isolation.judge(report, policy, image.marker()), isolation.heed(container.warnings)]
    if policy.runtime:
        checks.append(isolation.check("runtime", policy.runtime, container.runtime))
    return checks
