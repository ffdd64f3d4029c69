"""One pod's life in the cluster."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

import tenacity

from interpreter.core.diagnosis import Check
from interpreter.core.errors import SandboxError
from interpreter.sandbox.backends import sweeping
from interpreter.sandbox.backends.base import Loss, UnreachableError
from interpreter.sandbox.backends.kubernetes import manifest, proof, remedies, sweep
from interpreter.sandbox.backends.kubernetes.cluster import Cluster, Json, RefusedError
from interpreter.sandbox.backends.kubernetes.pipe import Pipe
from interpreter.sandbox.backends.kubernetes.state import DELETED
from interpreter.sandbox.isolation.facts import Facts
from interpreter.sandbox.owner import new_sandbox_name
from interpreter.sandbox.policy import Policy

_SECONDS_FOR_A_QUOTA = 10
_SECONDS_FOR_A_NODE = 30
_SECONDS_FOR_A_CAUSE = 10
# A quota counts a removed pod for a moment longer, and a new namespace lacks its service account.
_MAY_PASS = r".*(\bquota\b|resourcequotas|error looking up service account)"


class Pod:
    engine_name, seconds_to_go = "Kubernetes", 10.0
    pipe: Pipe

    def __init__(self, connect: Callable[[], Cluster], image: str, policy: Policy) -> None:
        self.name = new_sandbox_name()
        self._connect, self._image, self._policy = connect, image, policy
        self._user = manifest.new_user()
        self._cluster: Cluster | None = None
        """It is set if the pod may exist."""
        self._admitted: Json = {}

    def start(self, is_given_up: Callable[[], bool]) -> None:
        with closing(self._connect()) as cluster:
            sweep_it = partial(sweep.sweep_after_a_restart, self._connect)
            sweeping.now_and_then(cluster.address, sweep_it)
            self._create(cluster)
            self._wait_until_it_runs(cluster, is_given_up)
            try:
                self.pipe = Pipe(cluster.execute(self.name, manifest.CONTAINER, manifest.SESSION))
            except SandboxError as error:
                is_forbidden = isinstance(error, RefusedError) and error.status in (401, 403)
                if not is_forbidden and (loss := self.cause_of_loss()):
                    raise _lost_at_the_start(loss) from error
                raise

    def checks(self, facts: Facts) -> list[Check]:
        return proof.checks(facts, self._policy, self._user, self._admitted)

    def cause_of_loss(self) -> Loss | None:
        """A node reports a second or so after the fact."""
        assert self._cluster
        with suppress(SandboxError), closing(self._cluster) as cluster:
            for state in sweep.looks(cluster, self.name, _SECONDS_FOR_A_CAUSE):
                if loss := state.loss if state else DELETED:
                    return loss
        return None

    def kill(self) -> None:
        if hasattr(self, "pipe"):
            self.pipe.close()  # the runner ends at that, sooner than the node would end it
        if not self._cluster:
            return
        with closing(self._cluster) as cluster:
            try:
                sweep.remove_pod(cluster, self.name)
            except RefusedError:
                sweeping.leave_to_the_sweep(cluster.address, self.name)
                raise

    def _create(self, cluster: Cluster) -> None:
        create = tenacity.Retrying(
            retry=tenacity.retry_if_exception_message(match=_MAY_PASS),
            stop=tenacity.stop_after_delay(_SECONDS_FOR_A_QUOTA),
            wait=tenacity.wait_random(0.1, 0.5),
            reraise=True,
        )
        wanted = manifest.pod(self.name, self._image, self._policy, self._user)
        try:
            self._admitted = create(cluster.create, wanted)
        except UnreachableError:  # the cluster may still be working on the request
            sweeping.leave_to_the_sweep(cluster.address, self.name)
            raise
        self._cluster = cluster

    def _wait_until_it_runs(self, cluster: Cluster, is_given_up: Callable[[], bool]) -> None:
        patience = time.monotonic() + _SECONDS_FOR_A_NODE
        for state in sweep.looks(cluster, self.name, sweep.SECONDS_TO_START):
            if not state or state.loss:
                raise _lost_at_the_start((state and state.loss) or DELETED)
            if is_given_up():
                raise SandboxError("Nobody is waiting for the sandbox any more.")
            if state.is_running:
                return
            if cause := state.why_stuck:
                is_the_images = "Image" in cause.partition(":")[0]
                raise SandboxError(
                    f"Kubernetes could not start a sandbox from the image {self._image}: {cause}. "
                    + (remedies.IMAGE if is_the_images else _see_the_events(cluster))
                )
            if (cause := state.why_unscheduled) and time.monotonic() > patience:
                raise SandboxError(
                    f"No node had room for a sandbox within {_SECONDS_FOR_A_NODE} s: {cause}. "
                    + remedies.ROOM
                )
        raise SandboxError(
            f"The sandbox's pod did not start within {sweep.SECONDS_TO_START} s. Its node may "
            f"still be downloading the image, so try again. {_see_the_events(cluster)}"
        )


def _lost_at_the_start(loss: Loss) -> SandboxError:
    return SandboxError(
        f"A sandbox was lost as it started: {loss.cause}. Try again. "
        "If it stays so, check that `image` is this release's, and `runtime`."
    )


def _see_the_events(cluster: Cluster) -> str:
    return f"`kubectl get events --namespace {cluster.namespace}` may say more."
