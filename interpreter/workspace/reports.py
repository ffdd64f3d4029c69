"""Reads what a kernel says of a block. It is untrusted, and may be missing."""

import threading

from pydantic import TypeAdapter, ValidationError

from interpreter.core.analysis import Effects, Outline, Preview, Statement
from interpreter.core.observations import Observations
from interpreter.core.turns import Step
from interpreter.sandbox.protocol import Parse
from interpreter.sandbox.sandbox import Outcome, Sandbox

_STATEMENTS = TypeAdapter(list[Statement], config={"defer_build": True})


class Report(Effects):
    completed: int
    is_random: bool
    previews: dict[str, Preview] = {}

    @property
    def effects(self) -> Effects:
        return Effects(reads=self.reads, changed=self.changed, seem_the_same=self.seem_the_same)


def report_in(outcome: Outcome) -> Report | None:
    try:
        return Report.model_validate_json(outcome.json["report"])
    except ValidationError:
        return None


def note(step: Step, outcome: Outcome, is_lost: bool) -> None:
    """Write into the step what its block has just done."""
    try:
        step.statements = _STATEMENTS.validate_json(outcome.json["outline"])
    except ValidationError:
        step.statements = []
    if report := None if is_lost else report_in(outcome):
        step.completed, step.effects = report.completed, report.effects
        step.previews = report.previews
    elif is_lost or outcome.execution.status not in ("ok", "error"):
        step.effects = Effects()


def observations_in(outcome: Outcome) -> Observations:
    try:
        seen = Observations.model_validate_json(outcome.json["observations"] or b"{}")
    except ValidationError:
        seen = Observations()
    return seen.model_copy(update={"opened": outcome.ending.opened})


def outline(step: Step, sandbox: Sandbox, cancel: threading.Event) -> Outline:
    """Without running it."""
    error = step.execution and step.execution.error
    is_typescript = step.language == "typescript"
    job = Parse(
        code=step.code, language=step.kernel, is_typescript=is_typescript, error=error or ""
    )
    try:
        found = Outline.model_validate_json(sandbox.run(job, cancel).json["report"])
    except ValidationError:
        return Outline()
    has_ended = step.status == "ok"
    return found.model_copy(update={"completed": len(found.statements)}) if has_ended else found
