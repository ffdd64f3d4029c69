"""Adds up what a question has brought and cost."""

from typing import NamedTuple

from interpreter.agent import feedback
from interpreter.agent.parsing.reply import Reply
from interpreter.core.results import Account, Execution, Result, StopReason, Usage, last_versions
from interpreter.core.turns import Step, Turn

_LIMITS: dict[StopReason, str] = {
    "max_steps": "the limit on steps (max_steps) was reached",
    "out_of_time": "the time for a question (question_timeout) ran out",
}
_WHY_STOPPED: dict[StopReason, str] = {
    **{reason: f"There is no answer: {limit}." for reason, limit in _LIMITS.items()},
    "repeated": "There is no answer: the model kept sending the same code.",
    "incomplete": "There is no answer: the model's replies were empty, cut off or of no use.",
    "invalid_output": "There is no answer: the code computed no value of the type asked for.",
    "declined": "The code was declined, so it was not run.",
    "cancelled": "Stopped on request.",
}


class Ending(NamedTuple):
    reason: StopReason
    reply: Reply | None = None

    @property
    def is_at_a_limit(self) -> bool:
        return self.reason in _LIMITS

    @property
    def warning(self) -> str | None:
        limit = _LIMITS.get(self.reason) if self.reply else None
        return limit and f"The answer is partial, because {limit}. Ask the model to go on."


def result_of(
    turn: Turn,
    ending: Ending,
    executions: list[Execution],
    usages: list[Usage],
    account: Account | None,
    output: object,
) -> Result:
    answer = ending.reply.text if ending.reply else _why_not(ending.reason, turn.finished_steps)
    return Result(
        answer=f"Partial answer:\n\n{answer}" if ending.warning else answer,
        output=output,
        is_partial=bool(ending.warning),
        steps=executions,
        files=last_versions(executions),
        stop_reason=ending.reason,
        warnings=list(dict.fromkeys(turn.warnings)),
        account=account,
        usage=total_of(usages),
    )


def total_of(usages: list[Usage]) -> Usage:
    totals = {name: sum(getattr(usage, name) for usage in usages) for name in Usage.model_fields}
    return Usage(**totals)


def _why_not(reason: StopReason, steps: list[Step]) -> str:
    """Why there is no answer, and what was found on the way."""
    why = _WHY_STOPPED[reason]
    if not steps or reason in ("declined", "cancelled"):
        return why
    if found := feedback.outputs_of(steps):
        return f"{why} The last output was:\n\n{found[-1]}"
    if steps[-1].status != "ok":
        return f"{why} The last error was:\n\n{feedback.output_of(steps[-1])}"
    return why
