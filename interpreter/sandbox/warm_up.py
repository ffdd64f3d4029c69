"""The steps that get a new sandbox ready. Each is short, so that a caller can cut in after it."""

from interpreter.core.limits import MIB
from interpreter.sandbox.policy import Policy
from interpreter.sandbox.protocol import Execute, Job, WarmUp

_SECONDS_A_STEP = 60
# What is loaded ahead counts toward the limits, even if the code has no use for it.
_MEMORY_FOR_LIBRARIES = 512 * MIB
_PIDS_FOR_NODE = 64


def steps_for(policy: Policy) -> list[Job]:
    steps: list[Job] = [Execute(code="print(0)", draw=False)]
    if policy.pids >= _PIDS_FOR_NODE:
        steps.append(Execute(code="console.log(0)", language="javascript", draw=False))
    if policy.memory >= _MEMORY_FOR_LIBRARIES:
        steps += [WarmUp(step=step) for step in ("tables", "plotting", "charts")]
    return [step.model_copy(update={"timeout": _SECONDS_A_STEP}) for step in steps]
