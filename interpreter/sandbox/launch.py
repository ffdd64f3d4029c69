"""Starts a sandbox, and hands it over only if it has proven its isolation."""

import logging
from collections.abc import Callable

from interpreter.core.diagnosis import Check, Isolation
from interpreter.core.errors import IsolationError, SandboxError
from interpreter.sandbox import image
from interpreter.sandbox.backends.base import Backend
from interpreter.sandbox.client import Client
from interpreter.sandbox.isolation import checks
from interpreter.sandbox.limiter import Slot
from interpreter.sandbox.owner import private_folder
from interpreter.sandbox.policy import Policy
from interpreter.sandbox.protocol import Probe, ProtocolError
from interpreter.sandbox.sandbox import Sandbox
from interpreter.sandbox.supervisor import Supervisor

_log = logging.getLogger("interpreter.isolation")  # a name that users configure


class GivenUpError(SandboxError):
    """The caller stopped waiting for a sandbox."""

    def __str__(self) -> str:
        return "No sandbox was opened, since that was cancelled."


def launch(backend: Backend, policy: Policy, slot: Slot, gives_up: Callable[[], bool]) -> Sandbox:
    client = Client(Supervisor(backend.process(policy), slot))
    try:
        if not (client.start(gives_up) and (found := _examine(client, policy, gives_up))):
            raise GivenUpError
        return Sandbox(client, _require(found, client.name, backend), policy)
    except BaseException:
        client.hang_up("cancelled", "The sandbox did not open.")
        client.supervisor.wait()
        raise


def _examine(client: Client, policy: Policy, gives_up: Callable[[], bool]) -> list[Check] | None:
    try:
        with private_folder() as sentinel:
            report = client.probe(Probe(sentinel=sentinel, scratch=policy.scratch), gives_up)
    except ProtocolError as error:
        instead = f"that {error}"
        return [checks.check("report", "one from the runner", lambda: instead)]
    own = client.supervisor.process.checks
    return checks.judge(report, policy, image.marker(), own) if report else None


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
