"""What several layers pick out of results."""

from collections.abc import Iterable

from interpreter.results import Attachment, Execution, File, TableCard


def error_line(execution: Execution) -> str:
    """The line of its error that says most. In JavaScript a stack follows it."""
    lines = [line for line in (execution.error or "").splitlines() if line[:1].strip()]
    return lines[-1][:200] if lines else ""


def last_versions(steps: Iterable[Execution]) -> list[File]:
    return list({file.name: file for step in steps for file in step.files}.values())


def tables_of(attachments: Iterable[Attachment]) -> list[TableCard]:
    return [table for attachment in attachments for table in attachment.tables]
