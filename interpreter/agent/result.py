"""Adds up what a question has brought and cost."""

from interpreter.agent import feedback
from interpreter.agent.parsing.reply import Reply
from interpreter.core.results import Execution, Result, StopReason, Usage, last_versions
from interpreter.core.turns import Step, Turn

_WHY_STOPPED: dict[StopReason, str] = {
    "max_steps": "There is no answer yet, and the limit on steps (max_steps) has been reached.",
    "repeated": "There is no answer: the model kept sending the same code.",
    "incomplete": "There is no answer: the model's replies were empty, cut off or of no use.",
    "declined": "The code was declined, so it was not run.",
    "cancelled": "Stopped on request.",
}


def result_of(
    turn: Turn, ending: Reply | StopReason, executions: list[Execution], usages: list[Usage]
) -> Result:
    totals = {name: sum(getattr(usage, name) for usage in usages) for name in Usage.model_fields}
    return Result(
        answer=ending.text if isinstance(ending, Reply) else _account(ending, turn.finished_steps),
        steps=executions,
        files=last_versions(executions),
        stop_reason="answered" if isinstance(ending, Reply) else ending,
        warnings=list(dict.fromkeys(turn.warnings)),
        usage=Usage(**totals),
    )


def _account(reason: StopReason, steps: list[Step]) -> str:
    """Why there is no answer, and what was found on the way."""
    why = _WHY_STOPPED[reason]
    if not steps or reason in ("declined", "cancelled"):
        return why
    if found := feedback.outputs_of(steps):
        return f"{why} The last output was:\n\n{found[-1]}"
    if steps[-1].status != "ok":
        return f"{why} The last error was:\n\n{feedback.output_of(steps[-1])}"
    return why
