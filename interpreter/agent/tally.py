"""Adds up what a question has brought and cost, into its result."""

from dataclasses import dataclass, field
from itertools import takewhile

from interpreter.agent import feedback
from interpreter.agent.parsing.reply import Reply
from interpreter.core.results import Execution, Result, StopReason, Usage, last_versions

_WHY_STOPPED: dict[StopReason, str] = {
    "max_steps": "There is no answer yet, and the limit on steps (max_steps) has been reached.",
    "repeated": "There is no answer: the model kept sending the same code.",
    "incomplete": "There is no answer: the model's replies were empty, cut off or of no use.",
    "declined": "The code was declined, so it was not run.",
    "cancelled": "Stopped on request.",
}


@dataclass
class Tally:
    steps: list[Execution] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    usages: list[Usage] = field(default_factory=list)
    sandbox_seconds: float = 0.0
    answer: Reply | None = None
    stop_reason: StopReason | None = None

    @property
    def failures_in_a_row(self) -> int:
        return len(list(takewhile(lambda step: step.status != "ok", reversed(self.steps))))

    def result(self) -> Result:
        reason = self.stop_reason or "cancelled"
        return Result(
            answer=self.answer.text if self.answer else self._account(reason),
            steps=self.steps,
            files=last_versions(self.steps),
            stop_reason=reason,
            warnings=list(dict.fromkeys(self.warnings)),
            usage=Usage(
                input_tokens=sum(usage.input_tokens for usage in self.usages),
                output_tokens=sum(usage.output_tokens for usage in self.usages),
                model_seconds=sum(usage.model_seconds for usage in self.usages),
                sandbox_seconds=self.sandbox_seconds,
            ),
        )

    def _account(self, reason: StopReason) -> str:
        """Why there is no answer, and what was found on the way."""
        why = _WHY_STOPPED[reason]
        if not self.steps or reason in ("declined", "cancelled"):
            return why
        if found := feedback.outputs_of(self.steps):
            return f"{why} The last output was:\n\n{found[-1]}"
        if self.failures_in_a_row:
            return f"{why} The last error was:\n\n{feedback.output_of(self.steps[-1])}"
        return why
