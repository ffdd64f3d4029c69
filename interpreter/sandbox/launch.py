"""Starts a sandbox, and hands it over only if it has proven its isolation."""

import logging
from contextlib import ExitStack

from interpreter.core.diagnosis import Check, Isolation
from interpreter.core.errors import IsolationError
from interpreter.sandbox import image
from interpreter.sandbox.backends.base import Backend, Process
from interpreter.sandbox.client import Client
from interpreter.sandbox.isolation import checks
from interpreter.sandbox.limiter import Slot
from interpreter.sandbox.owner import private_folder
from interpreter.sandbox.policy import Policy
from interpreter.sandbox.sandbox import Sandbox

_log = logging.getLogger("interpreter.isolation")  # a name that users configure


def launch(backend: Backend, policy: Policy, slot: Slot) -> Sandbox:
    with ExitStack() as on_failure:
        on_failure.callback(slot.free)
        process = backend.start(policy)
        on_failure.callback(process.kill)
        client = Client(process, slot)
        isolation = _require(_examine(process, client, policy), process.name, backend)
        on_failure.pop_all()
        return Sandbox(client, isolation, policy)


def _examine(process: Process, client: Client, policy: Policy) -> list[Check]:
    with private_folder() as sentinel:
        report = client.probe(sentinel)
    if isinstance(report, str):
        return [checks.check("report", "one from the runner", lambda: f"that {report}")]
    return [*checks.judge(report, policy, image.marker()), *process.checks()]


def _require(found: list[Check], sandbox: str, backend: Backend) -> Isolation:
    """Log the checks, and refuse the sandbox if any failed."""
    failed = [check for check in found if not check.ok]
    isolation = Isolation(ok=not failed, checks=found)
    _log.info(
        "The sandbox %s passed %d of %d isolation checks.",
        *(sandbox, len(found) - len(failed), len(found)),
        extra={"container": sandbox, "isolation": isolation.model_dump()},
    )
    if failed:
        findings = "; ".join(f"{c.name}: expected {c.expected}, saw {c.observed}" for c in failed)
        remedies = dict.fromkeys(backend.remedy(check, found) for check in failed)
        raise IsolationError(
            f"The sandbox failed its isolation checks, so nothing was run ({findings}). "
            + " ".join(remedies),
            isolation,
        )
    return isolation
