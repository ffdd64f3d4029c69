"""The steps that get a new sandbox ready. Each is short, so that a caller can cut in after it."""

from interpreter.core.limits import MIB
from interpreter.sandbox.jobs import Job
from interpreter.sandbox.policy import Policy

_SECONDS_A_STEP = 60
# What is loaded ahead counts toward the limits, even if the code has no use for it.
_MEMORY_FOR_LIBRARIES = 512 * MIB
_PIDS_FOR_NODE = 64


def steps_for(policy: Policy) -> list[Job]:
    steps = [Job("print(0)", "python", _SECONDS_A_STEP, "replay")]
    if policy.pids >= _PIDS_FOR_NODE:
        steps.append(Job("console.log(0)", "javascript", _SECONDS_A_STEP, "replay"))
    if policy.memory >= _MEMORY_FOR_LIBRARIES:
        names = "tables", "plotting", "charts"
        steps += [Job(name, "python", _SECONDS_A_STEP, "warm_up") for name in names]
    return steps
